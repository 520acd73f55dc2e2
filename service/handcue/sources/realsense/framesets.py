"""Turns the SDK's framesets into pictures."""

import time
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
    """Reads a started pipeline."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self._last_colour: tuple[int, float] | None = None

    def read(self, timeout_s: float) -> Picture | None:
        """The next new colour picture. When one stream skips a frame, the SDK repeats the other's last."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            arrived, frames = self._pipeline.try_wait_for_frames(int(1000 * left_s) + 1)
            if arrived and (colour := frames.get_color_frame()):
                identity = colour.get_frame_number(), colour.get_timestamp()
                if identity != self._last_colour:
                    self._last_colour = identity
                    depth = frames.get_depth_frame()
                    stamp_s = colour.get_timestamp() / 1000
                    return Picture(stamp_s, _rgb(colour), _depth(depth, colour) if depth else None)
        return None


def _rgb(colour: Any) -> Rgb:
    # Copied, because the SDK stops when its few buffers are all held.
    pixels = np.array(colour.get_data()).view(np.uint8).reshape(colour.get_height(), colour.get_width(), -1)
    if conversion := COLOUR_FORMATS[colour.get_profile().format().name]:
        cv2 = library("cv2")
        return np.asarray(cv2.cvtColor(pixels, getattr(cv2, conversion)))
    return pixels


def _depth(depth: Any, colour: Any) -> Depth:
    image = np.array(depth.get_data(), np.uint16)
    skew_periods = abs(depth.get_timestamp() - colour.get_timestamp()) / 1000 * depth.get_profile().fps()
    same_clock = depth.get_frame_timestamp_domain() == colour.get_frame_timestamp_domain()
    if same_clock and skew_periods > _MAX_SKEW_PERIODS:
        image.fill(0)  # Depth of another moment would put a moving hand on the wall behind it.
    extrinsics = colour.get_profile().get_extrinsics_to(depth.get_profile())
    # The SDK's matrix is column-major, which read row by row suits row vectors.
    rotation = np.reshape(extrinsics.rotation, (3, 3))
    translation_m = np.array(extrinsics.translation)
    return Depth(image, depth.get_units(), _lens(depth), _lens(colour), rotation, translation_m)


def _lens(frame: Any) -> Pinhole:
    intrinsics = frame.get_profile().as_video_stream_profile().get_intrinsics()
    return Pinhole((intrinsics.fx, intrinsics.fy), (intrinsics.ppx, intrinsics.ppy))
