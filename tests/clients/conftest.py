import json
import os
import queue
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from ..conftest import installed, start_service

ROOT = Path(__file__).parents[2]
TOKEN = "open sesame"
sys.path.insert(0, str(ROOT / "clients/python"))


class Relay:
    """A network between a client and a service, which a test can cut or hold."""

    def __init__(self, port):
        self.port, self.attempts = port, 0
        self.flowing = threading.Event()
        self.flowing.set()
        self._open = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Until `port` is set again."""
        self.port = None
        while self._open:
            with suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                self.attempts += 1
                if (port := self.port) is None:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", port))
                self._open += [near, far]
                for ends in (near, far), (far, near):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target):
        with suppress(OSError):
            while chunk := source.recv(65536):
                self.flowing.wait()
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)


@pytest.fixture
def relay(service):
    relay = Relay(service.port)
    yield relay
    relay.close()


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    service = start_service(tmp_path_factory.mktemp("guarded"), "--source", "none", "--token", TOKEN)
    yield service
    service.stop()


@pytest.fixture(scope="module")
def synthetic_service(tmp_path_factory):
    service = start_service(tmp_path_factory.mktemp("synthetic"), "--source", "synthetic")
    yield service
    service.stop()


@pytest.fixture
def synthetic(synthetic_service):
    """A service whose synthetic hand is on its tour."""
    httpx.post(f"{synthetic_service.http}/v1/synthetic/tour", timeout=60).raise_for_status()
    return synthetic_service


@pytest.fixture(scope="session")
def node_project(tmp_path_factory):
    """A folder in which npm has installed the client, with no registry."""
    folder = tmp_path_factory.mktemp("node")
    (folder / "package.json").write_text("{}")
    install = [
        "install",
        "--offline",
        "--no-audit",
        "--no-update-notifier",
        "--install-links",
        "--engine-strict",
    ]
    subprocess.run([installed("npm"), *install, ROOT / "clients/js"], cwd=folder, check=True)
    return folder


@pytest.fixture
def launch(request):
    """Starts a Python or JavaScript program, and returns a function that gives its next line."""

    def start(script, *arguments):
        if script.suffix == ".py":
            command = [sys.executable, script]
        else:
            command = ["node", shutil.copy(script, request.getfixturevalue("node_project"))]
        env = os.environ | {"PYTHONPATH": str(ROOT / "clients/python")}
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=subprocess.PIPE, text=True, env=env
        )
        request.addfinalizer(lambda: (process.kill(), process.wait()))
        lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [*map(lines.put, process.stdout), lines.put("")], daemon=True).start()
        return lambda: lines.get(timeout=60).strip()

    return start


@pytest.fixture(params=["sync", "async", "node"])
def client(request, launch):
    """`client(url, "classify", ...)` makes that call with one of the libraries, and gives what it reports."""

    def start(url, call, token=None, **arguments):
        script = Path(__file__).with_name("driver.mjs" if request.param == "node" else "driver.py")
        order = {"style": request.param, "url": url, "token": token, "call": call, **arguments}
        line = launch(script, json.dumps(order, default=str))
        return lambda: json.loads(line() or "null")

    return start
