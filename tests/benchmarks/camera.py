"""How fast the service starts, recovers and stops with a software RealSense. Needs HANDCUE_DATA and Linux.

The times are on the wall clock, so run it on an idle machine.
"""

import json
import os
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.conftest import start_service
from tests.sources.rig import scenes
from tests.sources.rig.software_camera import Rig


def family(pid):
    children = (child for task in Path(f"/proc/{pid}/task").iterdir() for child in read(task / "children"))
    return [pid, *children]


def read(path):
    return path.read_text().split()


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def cpu_s(pid):
    return sum(map(int, read(Path(f"/proc/{pid}/stat"))[13:15])) / os.sysconf("SC_CLK_TCK")


def wait_for(socket, name):
    """Seconds until a message of this type or state."""
    began = time.monotonic()
    while name not in ((message := json.loads(socket.recv(60)))["type"], message.get("state")):
        pass
    return time.monotonic() - began


def main(folder):
    rig = Rig(folder)
    rig.show(*scenes.with_depth(Path(os.environ["HANDCUE_DATA"], "video/swipe_left.gif"))[:2], scenes.GIF_FPS)
    rig.switch(plugged=True, announcing=True)
    began = time.monotonic()
    service = start_service(folder, "--device", "cpu", env=rig.env)
    try:
        with connect(f"{service.ws}/v1/events?types=status,hand") as socket:
            wait_for(socket, "hand")
            used = [cpu_s(pid) for pid in family(service.process.pid)]
            print(f"start to the first hand: {time.monotonic() - began:.2f} s; CPU by process: {used}")
            for switch, fault in ("plugged", False), ("stalled", True):
                rig.switch(**{switch: fault})
                noticed_s = wait_for(socket, "waiting")
                time.sleep(1)
                rig.switch(**{switch: not fault})
                print(
                    f"{switch}={fault}: status in {noticed_s:.2f} s, a hand {wait_for(socket, 'hand'):.2f} s after"
                )
            print("resident MB by process:", [resident_mb(pid) for pid in family(service.process.pid)])
            rig.switch(hanging=True)
        began = time.monotonic()
        service.process.send_signal(signal.SIGINT)
        service.process.wait(30)
        print(f"Ctrl-C, with a stop() that hangs: {time.monotonic() - began:.2f} s")
    finally:
        service.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
