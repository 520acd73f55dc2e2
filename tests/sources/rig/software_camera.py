"""A RealSense with no hardware: the real SDK's software device, showing a scene.

A live one is worked through files in its folder, since it runs in another process.
"""

import itertools
import os
import signal
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

SERIAL = "0123"
FPS = 30
# Like a D435: the depth camera sees wider, from 15 mm aside. Its unit is deliberately not 1 mm.
COLOUR_FOCAL_PX, DEPTH_FOCAL_PX = 512.0, 385.0
BASELINE_M = 0.015
UNIT_M = 0.00025


class SoftwareCamera:
    def __init__(self, width, height, colour_format="rgb8", usb=None):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.name, "Software camera")
        self.device.register_info(rs.camera_info.serial_number, SERIAL)
        if usb:
            self.device.register_info(rs.camera_info.usb_type_descriptor, usb)
        self.depth = self.device.add_sensor("Depth")
        self.colour = self.device.add_sensor("Color")
        self.depth.add_read_only_option(rs.option.depth_units, UNIT_M)
        for option, high, default in (
            (rs.option.exposure, 10000, 166),
            (rs.option.enable_auto_exposure, 1, 1),
            (rs.option.auto_exposure_priority, 1, 1),
        ):
            limits = rs.option_range()
            limits.min, limits.max, limits.step, limits.default = 0, high, 1, default
            self.colour.add_option(option, limits)
        colour_format = getattr(rs.format, colour_format)
        self.profiles = (
            add_stream(self.depth, rs.stream.depth, rs.format.z16, 2, width, height, DEPTH_FOCAL_PX),
            add_stream(self.colour, rs.stream.color, colour_format, 3, width, height, COLOUR_FOCAL_PX),
        )
        extrinsics = rs.extrinsics()
        extrinsics.rotation = np.eye(3).ravel().tolist()
        extrinsics.translation = [BASELINE_M, 0, 0]
        self.profiles[0].register_extrinsics_to(self.profiles[1], extrinsics)
        self.device.create_matcher(rs.matchers.default)

    def push(self, number, stamp_s, colour, depth, colour_clock="hardware_clock"):
        """Either image may be None, for a frame that the camera skips."""
        sensors = self.depth, self.colour
        for sensor, profile, pixels in zip(sensors, self.profiles, (depth, colour), strict=True):
            if pixels is None:
                continue
            frame = rs.software_video_frame()
            frame.stride, frame.bpp = pixels.strides[:2]
            frame.pixels = pixels
            clock = colour_clock if sensor is self.colour else "hardware_clock"
            frame.timestamp, frame.domain = 1000 * stamp_s, getattr(rs.timestamp_domain, clock)
            frame.frame_number, frame.depth_units = number, UNIT_M
            frame.profile = profile.as_video_stream_profile()
            sensor.set_metadata(rs.frame_metadata_value.actual_fps, FPS * 1000)
            sensor.on_video_frame(frame)


def add_stream(sensor, kind, pixel_format, bytes_per_pixel, width, height, focal_px, uid=None):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy = width, height, focal_px, focal_px
    lens.ppx, lens.ppy = (width - 1) / 2, (height - 1) / 2
    stream = rs.video_stream()
    stream.type, stream.uid, stream.fmt, stream.bpp = kind, uid or int(kind), pixel_format, bytes_per_pixel
    stream.width, stream.height, stream.fps, stream.intrinsics = width, height, FPS, lens
    return sensor.add_video_stream(stream, True)


def record(path, shots, colour_format="rgb8", streams=("depth", "colour")):
    """Write a .db3 of (stamp_s, colour, depth) shots."""
    height, width = shots[0][2].shape
    camera = SoftwareCamera(width, height, colour_format)
    recorder = rs.recorder(str(path), camera.device)
    sensors = [
        sensor for name, sensor in zip(("depth", "colour"), recorder.sensors, strict=True) if name in streams
    ]
    for sensor in sensors:
        sensor.open(sensor.profiles[0])
        sensor.start(lambda _: None)
    for number, (stamp_s, colour, depth) in enumerate(shots, 1):
        camera.push(number, stamp_s, colour if "colour" in streams else None, depth)
        time.sleep(1 / FPS)  # The recorder drops what it cannot write in time.
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    return path


@dataclass
class Rig:
    """The switches of a live camera, which appears in any Python process started with `env`.

    - plugged: the camera is attached
    - announcing: the SDK hears of its removal, as it does of a real one's
    - blind: its depth is all zero
    - erratic: its timestamps jump, wrap and repeat
    - stalled: it gives no frames
    - hanging: the pipeline's `stop` never returns
    - finished: the scene shows its last picture
    - playing: the scene moves on from its first picture, and rests on its last (or loops, with `looping`)
    """

    folder: Path
    env: dict = field(init=False)

    def __post_init__(self):
        self.env = {"PYTHONPATH": str(Path(__file__).parent), "SOFTWARE_CAMERA": str(self.folder)}

    def show(self, colours, depths, scene_fps):
        np.savez(self.folder / "scene.npz", colours=colours, depths=depths, fps=scene_fps)

    def switch(self, **switches):
        for name, on in switches.items():
            if on:
                (self.folder / name).touch()
            else:
                (self.folder / name).unlink(missing_ok=True)

    def on(self, name):
        return (self.folder / name).exists()

    def note(self, call):
        with (self.folder / "calls").open("a") as file:
            file.write(f"{call} ")

    def calls(self):
        """What has been done to the camera, in order: process (a new one), stop or reset."""
        return (self.folder / "calls").read_text().split()


def install():
    """Make `rs.context()` hold the rig's camera. A software device lives in only one context."""
    rig = Rig(Path(os.environ["SOFTWARE_CAMERA"]))
    new_context, stop, is_connected = rs.context, rs.pipeline.stop, rs.device.is_connected

    def context_with_camera():
        rig.note("process")
        context, ready = new_context(), threading.Event()
        threading.Thread(target=run, args=(rig, context, ready), daemon=True).start()
        ready.wait()
        return context

    def stop_or_hang(pipeline):
        rig.note("stop")
        if rig.on("hanging"):
            os.kill(os.getpid(), signal.SIGSTOP)
        stop(pipeline)

    rs.context, rs.pipeline.stop = context_with_camera, stop_or_hang
    rs.device.hardware_reset = lambda _: rig.note("reset")
    rs.device.is_connected = lambda device: (
        rig.on("plugged") if rig.on("announcing") else is_connected(device)
    )


def erratic(number):
    """Every 30 frames: a leap of an hour, a fall to zero, and a time that is given twice."""
    step = number % 30
    return (step - (step == 25)) / FPS + 3600 * (10 <= step < 20)


def run(rig, context, ready):
    with np.load(rig.folder / "scene.npz") as scene:
        colours, depths, scene_fps = scene["colours"], scene["depths"], float(scene["fps"])
    camera, played, started = None, 0, time.monotonic()
    blank = np.zeros_like(depths[0])
    held = []  # The context holds its devices only weakly.
    context.set_devices_changed_callback(lambda change: held.append(change.get_new_devices()))
    for number in itertools.count(1):
        if not rig.on("plugged"):
            camera = None
            held.clear()
        elif camera is None:
            camera = SoftwareCamera(*depths[0].shape[::-1])
            camera.device.add_to(context)
        ready.set()
        if camera and not rig.on("stalled"):
            played += rig.on("playing")
            index = int(played * scene_fps / FPS)
            index = index % len(colours) if rig.on("looping") else min(index, len(colours) - 1)
            index = -1 if rig.on("finished") else index
            stamp_s = erratic(number) if rig.on("erratic") else number / FPS
            camera.push(number, stamp_s, colours[index], blank if rig.on("blind") else depths[index])
        time.sleep(max(started + number / FPS - time.monotonic(), 0))
