import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from websockets.sync.client import connect

from handcue.errors import HandcueError
from handcue.server import listening
from handcue.settings import ServiceSettings

from .talking import eventually, patched, receive, until


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(
    "host", ["127.0.0.1", pytest.param("[::1]", marks=pytest.mark.skipif(not has_ipv6(), reason="no IPv6"))]
)
def test_both_loopback_addresses_answer(service, host):
    assert httpx.get(f"http://{host}:{service.port}/readyz").json() == {"status": "ok"}


def test_a_taken_port_is_one_line(service, handcue):
    result = handcue("serve", "--port", service.port)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "--port" in line


def test_listening_beyond_loopback_needs_a_token(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it began to listen"))
    with (
        pytest.raises(HandcueError, match="HANDCUE_TOKEN"),
        listening.listen(ServiceSettings(host="0.0.0.0")),
    ):
        pass


def test_with_no_camera_it_says_so_and_serves_the_rest(serve, one_swipe):
    pytest.importorskip("pyrealsense2")
    service = serve("--source", "realsense:0000")
    with connect(f"{service.ws}/v1/events") as events:
        status = receive(events)["camera"]
        while "RealSense" not in status["message"]:
            status = receive(events)
    ready = httpx.get(f"{service.http}/readyz")
    assert (status["state"], ready.status_code, ready.json()["detail"]) == ("waiting", 503, status["message"])
    assert httpx.get(f"{service.http}/healthz").status_code == 200
    assert httpx.post(f"{service.http}/v1/classify", content=one_swipe.read_bytes()).status_code == 200


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_though_clients_hang_on(serve, stop):
    service = serve("--source", "synthetic")
    with ExitStack() as clients:
        until(
            clients.enter_context(connect(f"{service.ws}/v1/events?types=hand", max_queue=None)), type="hand"
        )
        clients.enter_context(connect(f"{service.ws}/v1/stream"))
        upload = clients.enter_context(socket.create_connection(("localhost", service.port)))
        upload.sendall(b"POST /v1/spot HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        assert httpx.get(f"{service.http}/readyz").status_code == 200
        service.process.send_signal(stop)
        assert service.process.wait(10) == 0


@pytest.mark.parametrize("stop", ["None", "time.sleep(600)"])
def test_it_exits_with_1_when_recognition_stops_for_good(stop):
    program = patched(
        "import time",
        "from handcue.sources.synthetic import SyntheticSource",
        "SyntheticSource.recv = lambda *_: 1 / 0",
        f"SyntheticSource.stop = lambda _: {stop}",
    )
    command = [*program, "serve", "--port", "0", "--source", "synthetic"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and "ZeroDivisionError" in result.stderr


def test_a_signal_ends_it_though_a_thread_is_stuck(serve, tmp_path):
    stuck = "ensemble.classify = lambda *_: print('stuck', flush=True) or time.sleep(600)"
    program = patched("import time", "from handcue.recognition import ensemble", stuck)
    service = serve("--source", "none", program=program, env={"TMPDIR": str(tmp_path)})
    with ThreadPoolExecutor(1) as client:
        client.submit(httpx.post, f"{service.http}/v1/classify", content=b"x", timeout=60)
        eventually(lambda: "stuck" in service.log.read_text())
        assert any(tmp_path.glob("handcue-*"))
        service.process.terminate()
        assert service.process.wait(10) == 0
    assert not any(tmp_path.glob("handcue-*"))
