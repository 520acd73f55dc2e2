"""Does the whole pipeline keep up with a 640x480 RealSense at 30 fps? Needs HANDCUE_DATA.

A software camera loops a swipe, with one hand in view and two allowed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.conftest import start_service
from tests.sources.rig import scenes, software_camera
from tests.sources.rig.software_camera import FPS, Rig

from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.sources.live import CameraSettings
from handcue.tracking.picture import Depth, Pinhole
from handcue.tracking.tracker import HandTracker

MIN_FPS = 29


def stage_times(colours, depths, device, count):
    """(count, 2 stages, 2) milliseconds: CPU time over all threads, and time on the clock."""
    centre = tuple((np.array(scenes.SIZE) - 1) / 2)
    lenses = [
        Pinhole((f, f), centre) for f in (software_camera.DEPTH_FOCAL_PX, software_camera.COLOUR_FOCAL_PX)
    ]
    aside = np.array([-software_camera.BASELINE_M, 0, 0])
    recognizer, marks = Recognizer(Bundle.load(device=device)), []
    with closing(HandTracker(CameraSettings())) as tracker:
        for number in range(count):
            index = number * scenes.GIF_FPS // FPS % len(colours)
            depth = Depth(depths[index], software_camera.UNIT_M, *lenses, translation_m=aside)
            start = now()
            frame = tracker.update(number / FPS, colours[index], depth)
            tracked = now()
            recognizer.update(frame)
            marks.append((start, tracked, now()))
    return 1000 * np.diff(marks, axis=1)


def now():
    return time.process_time(), time.perf_counter()


def served_fps(colours, depths, device, seconds):
    """The rate at which a subscriber of a real server gets the hand."""
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        rig.show(colours, depths, scenes.GIF_FPS)
        rig.switch(plugged=True, playing=True, looping=True)
        service = start_service(rig.folder, "--device", device, env=rig.env)
        try:
            with connect(f"{service.ws}/v1/events?types=hand") as socket:
                times = []
                while not times or times[-1] - times[0] < seconds:
                    if (message := json.loads(socket.recv(60)))["type"] == "hand":
                        times.append(message["t"])
        finally:
            service.stop()
    return (len(set(times)) - 1) / (times[-1] - times[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    gif = Path(os.environ.get("HANDCUE_DATA", ""), "video/swipe_left.gif")
    if not gif.is_file():
        sys.exit("set HANDCUE_DATA to the folder of real data")
    colours, depths, _ = scenes.with_depth(gif)
    # There and back, so that the hand never jumps.
    colours, depths = (np.concatenate([images, images[::-1]]) for images in (colours, depths))

    times = stage_times(colours, depths, options.device, options.seconds * FPS)
    print(f"{'ms per frame':<20}{'CPU':>8}{'median':>8}{'p99':>8}")
    for name, stage in (
        ("tracking and depth", times[:, 0]),
        ("recognition", times[:, 1]),
        ("both", times.sum(1)),
    ):
        median, p99 = np.percentile(stage[:, 1], [50, 99])
        print(f"{name:<20}{stage[:, 0].mean():8.2f}{median:8.2f}{p99:8.2f}")
    fps = served_fps(colours, depths, options.device, options.seconds)
    print(f"SDK to WebSocket subscriber: {fps:.1f} of {FPS} fps")
    if fps < MIN_FPS:
        sys.exit("the pipeline does not keep up")


if __name__ == "__main__":
    main()
