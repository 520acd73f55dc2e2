from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import httpx
import pytest

from .conftest import ENTRYPOINT


@pytest.fixture
def entrypoint(handcue, tmp_path):
    return lambda *arguments, **env: handcue(
        *arguments, program=ENTRYPOINT, env={"HANDCUE_HOME": str(tmp_path), **env}
    )


def test_containers_that_start_together_or_later_share_one_private_token(entrypoint, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        urls = {result.stdout for result in pool.map(entrypoint, ["url"] * 4)}
    [stored] = tmp_path.iterdir()
    assert urls == {entrypoint("url").stdout} == {f"http://localhost:8722/?token={stored.read_text()}"}
    assert stored.stat().st_mode & 0o077 == 0

    stored.unlink()
    assert entrypoint("url").stdout not in urls


@pytest.mark.parametrize("given", ["", "a b&c#d"])
def test_the_printed_url_opens_the_page_and_the_probe_follows_the_service(entrypoint, serve, tmp_path, given):
    env = {"HANDCUE_HOME": str(tmp_path), "HANDCUE_TOKEN": given}
    service = serve("--source", "none", program=ENTRYPOINT, env=env)
    env["HANDCUE_PORT"] = str(service.port)
    url = entrypoint("url", **env).stdout.strip()

    assert httpx.get(service.http).status_code == 401
    assert httpx.get(url).status_code == 200
    assert (tmp_path / "token").exists() == (not given)
    assert httpx.URL(url).params["token"] not in service.log.read_text()
    assert entrypoint("health", **env).returncode == 0

    service.stop()
    assert service.process.returncode == 0
    probe = entrypoint("health", **env)
    assert probe.returncode == 1 and "nothing answers" in probe.stderr


@pytest.mark.parametrize("content", [b"\n", b"\xff", None])
def test_it_does_not_serve_with_a_damaged_token(entrypoint, tmp_path, content):
    path = tmp_path / "token"
    path.mkdir() if content is None else path.write_bytes(content)
    result = entrypoint("serve")
    assert result.returncode == 1 and str(path) in result.stderr and "delete" in result.stderr


def test_other_commands_pass_through_and_store_nothing(entrypoint, tmp_path):
    assert entrypoint("--version").stdout == f"handcue {version('handcue')}\n"
    assert not list(tmp_path.iterdir())
