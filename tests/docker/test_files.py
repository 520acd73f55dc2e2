"""What ties the image, the compose file and the unit to the code. No container is built here."""

import pkgutil
import re
import tomllib
from pathlib import PurePosixPath

from handcue.limits import MAX_BODY_BYTES, MB
from handcue.settings import Settings

from .conftest import CHECKOUT


def read(name):
    return (CHECKOUT / name).read_text()


def test_the_build_context_holds_all_that_the_wheel_is_made_from():
    project = tomllib.loads(read("pyproject.toml"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    admitted = re.findall(r"^!(.+)", read(".dockerignore"), re.MULTILINE)
    for needed in [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]:
        assert any(PurePosixPath(needed).is_relative_to(path) for path in admitted), needed


def test_the_function_that_prepares_the_hand_models_exists():
    module, name = re.search(r"from (handcue\S+) import (\w+)", read("docker/Dockerfile")).groups()
    assert callable(pkgutil.resolve_name(f"{module}:{name}"))


def test_every_variable_is_a_setting():
    text = read("compose.yaml") + read("docker/Dockerfile") + read("docs/deploy.md")
    used = {name.lower() for name in re.findall(r"HANDCUE_([A-Z_]+)", text)}
    assert used - Settings.known_names() == {"home"}


def test_no_container_is_privileged_or_published_beyond_loopback(compose):
    for name, service in compose.items():
        assert not service.get("privileged") and service["user"] == "10001:10001", name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert ("/dev:/dev" in service["volumes"]) == (name in ("camera", "gpu")), name


def test_each_profile_publishes_the_service_once(compose):
    serving = [service for service in compose.values() if ":8722" in str(service.get("ports"))]
    profiles = sorted(profile for service in serving for profile in service["profiles"])
    assert profiles == ["", "camera", "gpu", "no-devices", "replicas"]


def test_the_proxy_takes_as_large_an_upload_as_the_service():
    assert f"client_max_body_size {MAX_BODY_BYTES // MB}m;" in read("docker/replicas/nginx.conf")
