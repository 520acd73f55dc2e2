"""A live RealSense."""

import time
from contextlib import nullcontext, suppress
from functools import cache, partial
from typing import Any

from handcue.errors import HandcueError
from handcue.libraries import library
from handcue.sources.camera import Camera
from handcue.sources.live import CameraSettings, Profile
from handcue.sources.realsense.devices import Device, attached, camera_errors
from handcue.sources.realsense.framesets import COLOUR_FORMATS, FramesetReader
from handcue.sources.realsense.profiles import choose_profiles
from handcue.tracking.picture import Picture

_UNPLUG_CHECK_S = 0.25


def open_realsense(serial: str | None, settings: CameraSettings) -> Camera:
    """The camera with this serial, or else the first. It need not be attached yet."""
    library("pyrealsense2")  # A missing library is the caller's error, not something to wait for.
    name = f"realsense:{serial}" if serial else "realsense"
    return Camera(name, partial(RealSenseFeed, serial, settings), settings)


class RealSenseFeed:
    """Framesets come through a queue of one, so a slow reader gets the newest.

    The pipeline's own `try_wait_for_frames` answers an unplugged camera by restarting itself, which
    blocks for 15 s and hides the break.
    """

    def __init__(self, serial: str | None, settings: CameraSettings) -> None:
        rs = library("pyrealsense2")
        with camera_errors():
            device, self._handle = _find(serial)
            colours, depths = self._streams("color", list(COLOUR_FORMATS)), self._streams("depth", ["z16"])
            if not (colours and depths):
                raise HandcueError(f"{device} lacks colour or depth: use a D405, D415, D435 or D455")
            colour, depth = choose_profiles(colours, depths, settings.profile, device.usb.startswith("2"))
            config = rs.config()
            config.enable_device(device.serial)
            for profile, (_, stream) in (colour, colours[colour]), (depth, depths[depth]):
                config.enable_stream(
                    stream.stream_type(), profile.width, profile.height, stream.format(), profile.fps
                )
            _expose(colours[colour][0], settings.exposure_ms)
            self._pipeline = rs.pipeline(_context())
            # Without this, `start` waits 15 s for a camera that has just gone.
            config.resolve(rs.pipeline_wrapper(self._pipeline))
            queue = rs.frame_queue(1)
            self._pipeline.start(config, queue)
        self._reader = FramesetReader(queue.try_wait_for_frame)
        self.name = f"realsense:{device.serial}"
        self.description = f"{device}: colour {colour}, depth {depth}"

    def read(self, timeout_s: float) -> Picture | None:
        deadline = time.monotonic() + timeout_s
        with camera_errors():
            while (left_s := deadline - time.monotonic()) > 0:
                if picture := self._reader.read(min(left_s, _UNPLUG_CHECK_S)):
                    return picture
                if not self._handle.is_connected():
                    raise HandcueError(f"{self.name} has been unplugged: plug it in again")
        return None

    def reset(self) -> None:
        with suppress(RuntimeError):  # The next cure is a new process.
            self._handle.hardware_reset()

    def close(self) -> None:
        with suppress(RuntimeError):  # An unplugged camera cannot be told to stop.
            self._pipeline.stop()
        # The SDK keeps a device for as long as anything refers to it.
        del self._reader, self._pipeline, self._handle

    def _streams(self, kind: str, formats: list[str]) -> dict[Profile, tuple[Any, Any]]:
        """The sensor and stream for each profile, in the first of the formats that it comes in."""
        offered = [
            (sensor, stream.as_video_stream_profile())
            for sensor in self._handle.sensors
            for stream in sensor.profiles
            if stream.stream_type().name == kind and stream.format().name in formats
        ]
        offered.sort(key=lambda offer: -formats.index(offer[1].format().name))
        return {Profile(s.width(), s.height(), s.fps()): (sensor, s) for sensor, s in offered}


@cache
def _context() -> Any:
    """One for the process: each starts its own threads to watch for devices."""
    rs = library("pyrealsense2")
    rs.log_to_console(rs.log_severity.none)
    return rs.context()


def _find(serial: str | None) -> tuple[Device, Any]:
    devices = attached(_context())
    for device, handle in devices:
        if serial in (None, "", device.serial):
            return device, handle
    if devices:
        others = " or ".join(f"realsense:{device.serial}" for device, _ in devices)
        raise HandcueError(f"no RealSense with serial {serial}: plug it in, or give --source {others}")
    raise HandcueError("no RealSense camera found: plug one into a USB 3 port, or give --source webcam")


def _expose(sensor: Any, exposure_ms: float | None) -> None:
    option = library("pyrealsense2").option
    # With this priority on, dim light lowers the frame rate.
    values = {option.auto_exposure_priority: 0.0, option.enable_auto_exposure: float(exposure_ms is None)}
    if exposure_ms is not None:
        # A colour sensor counts in 0.1 ms. A D405 takes colour from its depth sensor, which counts in µs.
        values[option.exposure] = round(exposure_ms * (1000 if sensor.is_depth_sensor() else 10))
    for setting, value in values.items():
        if sensor.supports(setting):
            # Only an exposure that was asked for is worth going without the camera.
            with suppress(RuntimeError) if exposure_ms is None else nullcontext():
                limits = sensor.get_option_range(setting)
                sensor.set_option(setting, min(max(value, limits.min), limits.max))
