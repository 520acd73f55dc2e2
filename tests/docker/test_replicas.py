"""The replicas profile as real processes: its own files and commands, with loopback addresses put in."""

import getpass
import json
import os
import queue
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from websockets.sync.client import connect

from handcue.limits import MB

from ..conftest import installed, start_service
from ..server.talking import END, eventually, labels, lines_of, until
from .conftest import CHECKOUT, ENTRYPOINT


@dataclass
class Cluster:
    port: int
    broker_port: int
    token: str
    replicas: list
    folder: Path

    def url(self, path, scheme="http"):
        return f"{scheme}://127.0.0.1:{self.port}{path}?token={self.token}"

    def answers(self):
        try:
            return httpx.get(self.url("/healthz")).is_success
        except httpx.TransportError:
            return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@contextmanager
def running(name, compose, folder, env):
    places = {"/replicas": f"{folder}/replicas", "/tmp": str(folder)}
    command = [
        next((word.replace(old, new, 1) for old, new in places.items() if word.startswith(old)), word)
        for word in compose[name]["entrypoint"]
    ]
    with (folder / f"{name}.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        process.wait(30)


@pytest.fixture(scope="module")
def cluster(compose, tmp_path_factory):
    folder, port, broker_port = tmp_path_factory.mktemp("cluster"), free_port(), free_port()
    files = shutil.copytree(CHECKOUT / "docker/replicas", folder / "replicas")
    programs = [str(Path(installed(name)).parent) for name in ("nginx", "mosquitto")]
    env = os.environ | {
        "PATH": os.pathsep.join([os.environ["PATH"], *programs]),
        "HANDCUE_HOME": str(folder),
        "HANDCUE_SOURCE": compose["replica"]["environment"]["HANDCUE_SOURCE"],
        "HANDCUE_MQTT": compose["replica"]["environment"]["HANDCUE_MQTT"].replace(
            "@broker", f"@127.0.0.1:{broker_port}"
        ),
        "HANDCUE_MQTT_NAME": "docker",
    }
    subprocess.run([*ENTRYPOINT, *compose["token"]["command"]], env=env, check=True)
    cluster = Cluster(port, broker_port, (folder / "token").read_text().strip(), [], folder)

    with ExitStack() as stack:
        listener = f"user {getpass.getuser()}\nlistener {broker_port} 127.0.0.1"
        replace_in(files / "mosquitto.conf", "listener 1883", listener)
        stack.enter_context(running("broker", compose, folder, env))
        for _ in range(2):
            replica = start_service(tmp_path_factory.mktemp("replica"), program=ENTRYPOINT, env=env)
            stack.callback(replica.stop)
            cluster.replicas.append(replica)
            eventually(lambda log=replica.log: "Publishing to MQTT" in log.read_text())

        replace_in(files / "nginx.conf", "listen 8722;", f"listen 127.0.0.1:{port};")
        servers = [f"server 127.0.0.1:{replica.port};\n" for replica in cluster.replicas]
        (files / "servers.conf").write_text("".join(servers))
        stack.enter_context(running("proxy", compose, folder, env))
        eventually(cluster.answers)
        yield cluster


@contextmanager
def subscribed(cluster, password):
    """Gives the broker's answer to the login, and then each gesture."""
    heard = queue.SimpleQueue()
    client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
    if password:
        client.username_pw_set("handcue", password)
    client.on_connect = lambda _client, _data, _flags, reason, _properties: (
        heard.put("refused") if reason.is_failure else client.subscribe("handcue/docker/gesture")
    )
    client.on_subscribe = lambda *_: heard.put("subscribed")
    client.on_message = lambda _client, _data, message: heard.put(json.loads(message.payload))
    client.connect("127.0.0.1", cluster.broker_port)
    client.loop_start()
    try:
        yield lambda: heard.get(timeout=60)
    finally:
        client.disconnect()
        client.loop_stop()


def perform(stream, recording):
    for line in [*lines_of(recording, publish=True), END]:
        stream.send(line)
    return labels(until(stream, type="done"))


def test_streams_spread_over_the_replicas_and_each_gesture_reaches_the_broker_once(
    cluster, one_swipe, two_swipes
):
    url = cluster.url("/v1/stream", "ws")
    with subscribed(cluster, cluster.token) as hear, connect(url) as first, connect(url) as second:
        assert hear() == "subscribed"
        assert perform(first, one_swipe) == ["swipe_left"]
        assert hear()["label"] == "swipe_left"
        assert perform(second, two_swipes) == ["swipe_left", "swipe_up"]
        assert [hear()["label"], hear()["label"]] == ["swipe_left", "swipe_up"]
    for replica in cluster.replicas:
        metrics = httpx.get(f"{replica.http}/metrics", params={"token": cluster.token}).text
        assert 'handcue_gestures_total{label="swipe_left"} 1.0' in metrics


def test_the_page_works_through_the_proxy_by_its_cookie(cluster):
    origin = f"http://127.0.0.1:{cluster.port}"
    with httpx.Client(base_url=origin, headers={"Origin": origin}) as browser:
        assert browser.get("/openapi.json").status_code == 401
        assert browser.get(cluster.url("/")).status_code == 200
        assert [browser.get("/openapi.json").status_code for _ in cluster.replicas] == [200, 200]
        assert browser.get("/metrics").status_code == 404


def test_an_upload_past_the_usual_limit_of_nginx_is_classified(cluster, one_swipe):
    padded = "\n".join(line + " " * (MB // 16) for line in lines_of(one_swipe))
    assert len(padded) > 2 * MB
    assert httpx.post(cluster.url("/v1/classify"), content=padded, timeout=60).json()["label"] == "swipe_left"


def test_a_gesture_taught_through_the_proxy_is_known_to_every_replica(cluster, one_swipe):
    params = {"token": cluster.token}
    taught = httpx.post(
        cluster.url("/v1/gestures"),
        params=params | {"name": "brush"},
        content=one_swipe.read_bytes(),
        timeout=60,
    )
    assert taught.status_code == 201, taught.text
    for replica in cluster.replicas:
        assert "brush" in httpx.get(f"{replica.http}/v1/gestures", params=params).text
    assert httpx.delete(cluster.url("/v1/gestures/brush")).status_code == 204
    for replica in cluster.replicas:
        eventually(
            lambda url=replica.http: "brush" not in httpx.get(f"{url}/v1/gestures", params=params).text
        )


@pytest.mark.parametrize("password", [None, "wrong"])
def test_the_broker_wants_the_token(cluster, password):
    with subscribed(cluster, password) as hear:
        assert hear() == "refused"


def test_with_a_replica_dead_the_other_serves_and_no_log_has_the_token(cluster, one_swipe):
    """Last, because the replica stays dead."""
    cluster.replicas[0].process.kill()
    cluster.replicas[0].process.wait()
    with subscribed(cluster, cluster.token) as hear:
        assert hear() == "subscribed"
        for _ in cluster.replicas:
            with connect(cluster.url("/v1/stream", "ws")) as stream:
                assert perform(stream, one_swipe) == ["swipe_left"]
            assert hear()["label"] == "swipe_left"
    eventually(lambda: "502, 101" in (cluster.folder / "proxy.log").read_text())
    for log in [*cluster.folder.glob("*.log"), *(replica.log for replica in cluster.replicas)]:
        assert cluster.token not in log.read_text()
