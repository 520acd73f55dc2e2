import getpass
import queue
import socket
import subprocess

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from ..conftest import installed
from ..server.talking import eventually

USER, PASSWORD = "hand", "p@ss/word"


class Broker:
    """A real Mosquitto on a free loopback port, with a password."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://{USER}:p%40ss%2Fword@127.0.0.1:{self.port}"
        self._config, passwords = folder / "mosquitto.conf", folder / "passwords"
        subprocess.run([installed("mosquitto_passwd"), "-c", "-b", passwords, USER, PASSWORD], check=True)
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\npassword_file {passwords}\nuser {getpass.getuser()}\n"
        )
        self.listeners = []
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [installed("mosquitto"), "-c", self._config], stderr=subprocess.DEVNULL
        )
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()
        while self.listeners:
            self.listeners.pop().loop_stop()

    def listen(self, topic):
        """A function that gives the next message, retained ones first."""
        heard = queue.SimpleQueue()
        client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set(USER, PASSWORD)
        client.on_subscribe = lambda *_: heard.put(None)
        client.on_message = lambda _client, _data, message: heard.put(message)
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic)
        client.loop_start()
        self.listeners.append(client)
        assert heard.get(timeout=60) is None
        return lambda: heard.get(timeout=60)

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    yield broker
    broker.stop()


@pytest.fixture
def udp():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(60)
        yield receiver


@pytest.fixture
def gesture():
    from handcue.server.messages import GESTURE_EXAMPLE, GestureMessage

    return lambda **fields: GestureMessage(**GESTURE_EXAMPLE | fields)
