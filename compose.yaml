# docker compose up -d            a RealSense, on the CPU; or --profile gpu, no-devices or replicas
# docker compose run --rm url     prints the page's address, with its token
# Settings go in .env, as HANDCUE_* variables. See docs/deploy.md.
name: handcue

x-confined: &confined
  user: "10001:10001"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  logging: { driver: local }

x-environment: &environment
  HANDCUE_HOME: /data
  HANDCUE_HOST: 0.0.0.0
  HANDCUE_PORT: "8722"
  HANDCUE_TOKEN: ${HANDCUE_TOKEN:-}
  HANDCUE_SOURCE: ${HANDCUE_SOURCE:-}
  HANDCUE_MQTT_NAME: ${HANDCUE_MQTT_NAME:-docker}

x-handcue: &handcue
  <<: *confined
  build: { context: ., dockerfile: docker/Dockerfile, target: cpu }
  env_file: [{ path: .env, required: false }]
  environment: *environment
  volumes: ["home:/data"]

x-port: &port "127.0.0.1:${HANDCUE_PORT:-8722}:8722"

x-camera: &camera
  <<: *handcue
  ports: [*port]
  # All of /dev, because a camera gets new nodes each time it is plugged in. The rules say which may open.
  volumes: ["home:/data", "/dev:/dev"]
  device_cgroup_rules:
    - c 81:* rw # Video4Linux
    - c 189:* rw # USB
  group_add: ["${VIDEO_GID:-44}"]

services:
  camera:
    <<: *camera
    # The empty profile is on only while no other is, which leaves the port to that one.
    profiles: ["", camera]

  gpu:
    <<: *camera
    profiles: [gpu]
    build: { context: ., dockerfile: docker/Dockerfile, target: cuda }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  no-devices:
    <<: *handcue
    profiles: [no-devices]
    ports: [*port]
    environment:
      <<: *environment
      HANDCUE_SOURCE: ${HANDCUE_SOURCE:-none}

  url:
    <<: *handcue
    profiles: [url]
    command: [url]
    restart: "no"
    network_mode: none
    environment:
      <<: *environment
      HANDCUE_PORT: ${HANDCUE_PORT:-8722}

  token:
    <<: *handcue
    profiles: [replicas]
    command: [make-token]
    restart: "no"
    network_mode: none

  broker:
    <<: *confined
    profiles: [replicas]
    image: eclipse-mosquitto:2.0
    entrypoint: [sh, /replicas/start-broker, /replicas/mosquitto.conf]
    working_dir: /tmp
    environment: *environment
    volumes: ["home:/data:ro", "./docker/replicas:/replicas:ro,z"]
    ports: ["127.0.0.1:${BROKER_PORT:-1883}:1883"]
    depends_on:
      token: { condition: service_completed_successfully }

  replica:
    <<: *handcue
    profiles: [replicas]
    deploy: { replicas: "${REPLICAS:-2}" }
    environment:
      <<: *environment
      HANDCUE_SOURCE: none
      HANDCUE_MQTT: mqtt://handcue:{token}@broker
    depends_on: [broker]

  proxy:
    <<: *confined
    profiles: [replicas]
    image: nginx:1.28-alpine
    entrypoint: [nginx, -e, stderr, -p, /tmp, -c, /replicas/nginx.conf]
    volumes: ["./docker/replicas:/replicas:ro,z"]
    ports: [*port]
    depends_on:
      replica: { condition: service_healthy }

volumes:
  home:
