"""How soon a real server reports a software RealSense's faults, recovers from them, and stops."""

import json
import signal
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measuring import Result
from tests.conftest import start_service
from tests.sources.rig import scenes
from tests.sources.rig.software_camera import Rig
from websockets.sync.client import connect

FAULTS = {"unplugging": ("plugged", False), "stall": ("stalled", True)}


def wait_for(socket, name):
    """Seconds until a message of this type or state."""
    began = time.monotonic()
    while name not in ((message := json.loads(socket.recv(60)))["type"], message.get("state")):
        pass
    return time.monotonic() - began


def faults(rig, service):
    with connect(f"{service.ws}/v1/events?types=status,hand") as socket:
        wait_for(socket, "hand")
        for fault, (switch, on) in FAULTS.items():
            rig.switch(**{switch: on})
            yield Result(f"{fault} to its status", wait_for(socket, "waiting"), "s")
            time.sleep(1)
            rig.switch(**{switch: not on})
            yield Result(f"end of the {fault} to the next hand", wait_for(socket, "hand"), "s", 2)
    rig.switch(hanging=True)
    began = time.monotonic()
    service.process.send_signal(signal.SIGINT)
    service.process.wait(30)
    yield Result("Ctrl-C to exit, with a stop() that hangs", time.monotonic() - began, "s", 2)


def measure(bench):
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        rig.show(*scenes.with_depth(bench.data / "video/swipe_left.gif")[:2], scenes.GIF_FPS)
        rig.switch(plugged=True, announcing=True)
        service = start_service(rig.folder, "--device", "cpu", env=rig.env)
        try:
            yield from faults(rig, service)
        finally:
            service.stop()
