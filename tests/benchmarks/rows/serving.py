"""A real server with a software RealSense that loops a swipe: start to ready, frame rate and memory."""

import json
import os
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
from tests.benchmarks.measuring import Result, resident_mb
from tests.conftest import START_TIMEOUT_S, start_service
from tests.sources.rig import scenes
from tests.sources.rig.software_camera import FPS, Rig
from websockets.sync.client import connect

STARTS = 3
WATCH_S = 5


def started(rig, source):
    """The service once /readyz passes, and the seconds since its launch."""
    launch = time.monotonic()
    env = rig.env if source == "realsense" else None
    service = start_service(rig.folder, "--device", "cpu", "--source", source, env=env)
    while time.monotonic() - launch < START_TIMEOUT_S:
        with suppress(HTTPError), urlopen(f"{service.http}/readyz"):
            break
        time.sleep(0.02)
    return service, time.monotonic() - launch


def children_cpu_s():
    return os.times().children_user + os.times().children_system


def hands_per_s(service):
    with connect(f"{service.ws}/v1/events?types=hand") as socket:
        times = []
        while not times or times[-1] - times[0] < WATCH_S:
            if (message := json.loads(socket.recv(60)))["type"] == "hand":
                times.append(message["t"])
    return (len(set(times)) - 1) / (times[-1] - times[0])


def measure(bench):
    # Tracking the clip also stores the converted networks.
    colours, depths, _ = scenes.with_depth(bench.data / "video/swipe_left.gif")
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        # There and back, so that the hand never jumps.
        rig.show(
            *(np.concatenate([images[::2], images[::-2]]) for images in (colours, depths)), scenes.GIF_FPS
        )
        rig.switch(plugged=True, playing=True, looping=True)
        for source, name in ("none", "no camera"), ("realsense", "camera streaming"):
            times, cpu_before_s = [], children_cpu_s()
            for _ in range(STARTS):
                service, seconds = started(rig, source)
                service.stop()
                times.append(seconds)
            cpu_s = (children_cpu_s() - cpu_before_s) / STARTS
            note = f"median of {STARTS}; {cpu_s:.2f} s of CPU time, stopping included"
            yield Result(f"start to ready, {name}", statistics.median(times), "s", 2, note=note)
        service, _ = started(rig, "realsense")
        try:
            yield Result("hands that reach a subscriber", hands_per_s(service), "fps", at_least=FPS - 1)
            note = "all processes, the software camera's pictures included"
            yield Result("resident memory", resident_mb(service.process.pid), "MB", 500, note=note)
        finally:
            service.stop()
