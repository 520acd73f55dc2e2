"""From a software RealSense's picture to a subscriber, with the server idle and then busy with uploads."""

import json
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from tests.benchmarks import recordings
from tests.benchmarks.measuring import Result, p99
from tests.conftest import start_service
from tests.server.talking import patched, until
from tests.sources.rig import scenes
from tests.sources.rig.software_camera import Rig
from websockets.sync.client import connect

from handcue.server.service import UPLOAD_THREADS

SECONDS, FRAME_PERIOD_MS = 12, 33
# With these two, a message's `t` is when its picture was handed to the SDK, by the clock that we read.
STAMPING = """
import time, software_camera
push = software_camera.SoftwareCamera.push
software_camera.SoftwareCamera.push = lambda self, n, _, *images: push(self, n, time.monotonic(), *images)
software_camera.install()
"""
KEEPING_STAMPS = patched(
    "from handcue.sources.timeline import Timeline", "Timeline.advance = lambda self, stamp_s, _: stamp_s"
)


def swiping_again_and_again(data, folder):
    """The hand waits, swipes, waits, and is then gone for longer than a track lasts."""
    rig, shown = Rig(folder), []
    for images in scenes.with_depth(data / "video/swipe_left.gif")[:2]:
        shown.append(np.concatenate([images[[0] * 4], images, images[[-1] * 3], 0 * images[[0] * 11]]))
    rig.show(*shown, scenes.GIF_FPS)
    rig.switch(plugged=True, playing=True, looping=True)
    return rig


@contextmanager
def repeating(request, threads, pause_s=0.0):
    """Gives a list that fills with the seconds that each request took."""
    times, over = [], threading.Event()

    def repeat():
        with httpx.Client(timeout=120) as client:
            while not over.wait(pause_s):
                began = time.monotonic()
                request(client).raise_for_status()
                times.append(time.monotonic() - began)

    with ThreadPoolExecutor() as pool:
        running = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield times
        finally:
            over.set()
    for each in running:
        each.result()


def watch(service, name, seconds):
    """A frame's message follows its gesture's, so the frames bound the rarer gestures too."""
    delays = {"frame": [], "gesture": []}
    with connect(f"{service.ws}/v1/events?types=frame,gesture") as socket:
        until(socket, type="frame", hands=1)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            message = json.loads(socket.recv(60))
            if message["type"] == "gesture" or message["hands"]:
                delays[message["type"]].append(time.monotonic() - message["t"])
    yield p99(f"{name}: a frame with a hand", delays["frame"], FRAME_PERIOD_MS)
    note = f"of {len(delays['gesture'])}"
    worst_ms = 1000 * max(delays["gesture"], default=float("nan"))
    yield Result(f"{name}: the slowest gesture", worst_ms, "ms", FRAME_PERIOD_MS, note=note)


def measure(bench):
    seconds = 60 if bench.long else SECONDS
    upload = "\n".join(recordings.lines(bench.data, 120))
    with tempfile.TemporaryDirectory() as folder:
        rig = swiping_again_and_again(bench.data, Path(folder))
        Path(folder, "sitecustomize.py").write_text(STAMPING)
        env = rig.env | {"PYTHONPATH": os.pathsep.join([folder, rig.env["PYTHONPATH"]])}
        service = start_service(rig.folder, "--device", "cpu", program=KEEPING_STAMPS, env=env)
        try:
            yield from watch(service, "idle", seconds)
            with (
                repeating(lambda http: http.post(f"{service.http}/v1/spot", content=upload), UPLOAD_THREADS),
                repeating(lambda http: http.get(f"{service.http}/healthz"), 1, 0.02) as probes,
            ):
                yield from watch(service, "during uploads", seconds)
            yield p99("during uploads: /healthz", probes, FRAME_PERIOD_MS)
        finally:
            service.stop()
