"""Turns the SDK's framesets into pictures."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from handcue.libraries import library
from handcue.tracking.picture import Depth, Picture, Pinhole, Rgb

COLOUR_FORMATS = {
    "rgb8": None,
    "bgr8": "COLOR_BGR2RGB",
    "rgba8": "COLOR_RGBA2RGB",
    "bgra8": "COLOR_BGRA2RGB",
    "yuyv": "COLOR_YUV2RGB_YUYV",
}
"""The SDK's name, and OpenCV's conversion. The best comes first."""
_MAX_SKEW_PERIODS = 0.75


class FramesetReader:
    def __init__(self, wait: Callable[[int], tuple[bool, Any]]) -> None:
        """`wait` takes a timeout in ms, and gives whether a frameset arrived, and the frameset."""
        self._wait = wait
        self._last_colour: tuple[int, float] | None = None
        self._last_depth: tuple[int, float] | None = None
        self._depth_repeats = 0

    def read(self, timeout_s: float) -> Picture | None:
        """The next new colour picture. When one stream skips a frame, the SDK repeats the other's last."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            arrived, frames = self._wait(int(1000 * left_s) + 1)
            if not (arrived and frames.is_frameset()):
                continue
            colour, depth = frames.as_frameset().get_color_frame(), frames.as_frameset().get_depth_frame()
            if colour and _identity(colour) != self._last_colour:
                self._last_colour = _identity(colour)
                stamp_s = colour.get_timestamp() / 1000
                paired = _depth(depth, colour, self._is_current(depth, colour)) if depth else None
                return Picture(stamp_s, _rgb(colour), paired)
        return None

    def _is_current(self, depth: Any, colour: Any) -> bool:
        self._depth_repeats = self._depth_repeats + 1 if _identity(depth) == self._last_depth else 0
        self._last_depth = _identity(depth)
        if depth.get_frame_timestamp_domain() == colour.get_frame_timestamp_domain():
            skew_s = abs(depth.get_timestamp() - colour.get_timestamp()) / 1000
        else:
            # Without the kernel's metadata, one stream may be on the computer's clock and one on its own.
            skew_s = self._depth_repeats / colour.get_profile().fps()
        return bool(skew_s * depth.get_profile().fps() <= _MAX_SKEW_PERIODS)


def _identity(frame: Any) -> tuple[int, float]:
    return frame.get_frame_number(), frame.get_timestamp()


def _rgb(colour: Any) -> Rgb:
    # Copied, because the SDK stops when its few buffers are all held.
    pixels = np.array(colour.get_data()).view(np.uint8).reshape(colour.get_height(), colour.get_width(), -1)
    if conversion := COLOUR_FORMATS[colour.get_profile().format().name]:
        cv2 = library("cv2")
        return np.asarray(cv2.cvtColor(pixels, getattr(cv2, conversion)))
    return pixels


def _depth(depth: Any, colour: Any, is_current: bool) -> Depth:
    image = np.array(depth.get_data(), np.uint16)
    if not is_current:
        image.fill(0)  # Depth of another moment would put a moving hand on the wall behind it.
    extrinsics = colour.get_profile().get_extrinsics_to(depth.get_profile())
    # The SDK's matrix is column-major, which read row by row suits row vectors.
    rotation = np.reshape(extrinsics.rotation, (3, 3))
    translation_m = np.array(extrinsics.translation)
    return Depth(image, depth.get_units(), _lens(depth), _lens(colour), rotation, translation_m)


def _lens(frame: Any) -> Pinhole:
    intrinsics = frame.get_profile().as_video_stream_profile().get_intrinsics()
    return Pinhole((intrinsics.fx, intrinsics.fy), (intrinsics.ppx, intrinsics.ppy))
