"""From the numbers in a file or message to hands, refusing numbers that do not fit their layout."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from handcue.errors import InputError
from handcue.hand import axes
from handcue.hand.frame import Hand, Side
from handcue.hand.skeleton import FINGERS, JOINT_COUNT, PALM, WRIST, Floats, Joints, palm_size, with_palm
from handcue.hand.zone import Zone

Layout = Literal["mediapipe", "camera", "dhg"]

PALM_M = 0.08
"""From wrist to knuckles. Hands differ far less than units do, so this tells m from cm from mm."""
MIN_DISTANCE_M = 0.01
MAX_DISTANCE_M = 20.0
# Landmarks run from 0 to 1, and a hand that leaves the picture overshoots.
MAX_OVERSHOOT = 1.0
# Finger bones measure about a third of the palm; in random numbers they measure the same.
# Real clips run from 0.14 to 0.62.
MIN_BONE_PER_PALM, MAX_BONE_PER_PALM = 0.07, 0.7
# x/z and y/z. Every SHREC'17 hand lies up and right of the first point, and most of the second,
# which in a RealSense's axes is near the corner of the picture.
DHG_EDGE, DHG_MIDDLE = (0.1, -0.05), (0.45, -0.3)
SAMPLE_HANDS = 30
"""The layout is judged on this many hands together, since one alone may be badly tracked."""

_MIN_PALM = 1e-5
# For each power of ten that a palm may measure, from under a metre's to over a millimetre's.
_UNIT_BOUNDS = (PALM_M * 10 ** np.arange(-0.5, 4)).astype(np.float32)
_UNITS_M = np.array([np.nan, 1, np.nan, 0.01, 0.001, np.nan], np.float32)[:, None, None]
_NEAR_CORNER_M = np.array([-MAX_DISTANCE_M, -MAX_DISTANCE_M, MIN_DISTANCE_M], np.float32)

NO_HAND = "every hand is empty, NaN or zero: check that the tracker saw a hand"


def option(name: str) -> str:
    """How a message names an option, to users of the command line and of REST alike."""
    return f"--{name} (over REST, ?{name}=)"


class HandReader:
    """Turns one source's joints into hands. One that is lost, broken or outside the rectangle is None."""

    def __init__(
        self, layout: Layout, size: tuple[int, int] | None, view: axes.View, zone: Zone | None = None
    ) -> None:
        if layout == "mediapipe" and size is None:
            raise InputError(f"mediapipe landmarks need the picture's size, as WxH: give {option('size')}")
        self._layout, self._size, self._view, self._zone = layout, size, view, zone
        self._to_upright = replace(view, tilt_deg=0).to_performer[:2, :2] * (1, -1)
        self._sample: list[Joints] = []
        self._fits: bool | None = None
        self._listed = self._found = False

    def read(self, numbers: NDArray[np.floating], sides: list[Side | None]) -> list[Hand | None]:
        """One entry for each row of `numbers`, which is (hands, 21 or 22, 3)."""
        with np.errstate(all="ignore"):
            joints = with_palm(numbers)
            palm = palm_size(joints)
            present = palm > _MIN_PALM
            if not self._fits:
                sound = joints[present & np.isfinite(palm) & np.isfinite(joints).all((1, 2))]
                self._sample.extend(sound[:: max(1, len(sound) // SAMPLE_HANDS)])
                if len(self._sample) >= SAMPLE_HANDS:
                    self._judge()
                # A stream goes on after its refusal, and must yield no hands until a sample passes.
                present &= self._fits is not False
            metric = None
            # NaN and infinity fail these bounds too.
            if self._layout == "mediapipe" and self._size:
                image = axes.from_mediapipe(joints, *self._size, self._view)
                usable = present & _in_picture(joints)
                if self._view.tilt_deg:
                    usable &= np.isfinite(image).all((1, 2))
            else:
                scaled = _in_metres(joints, palm)
                metric = axes.from_dhg(scaled) if self._layout == "dhg" else scaled @ self._view.to_performer
                image = axes.project(metric)
                usable = present & _in_front(metric)
        flags = usable.tolist()
        self._listed |= bool(flags)
        self._found |= any(flags)
        return [
            Hand(image[i], None if metric is None else metric[i], side=side)
            if ok and self._in_rectangle(joints[i])
            else None
            for i, (ok, side) in enumerate(zip(flags, sides, strict=True))
        ]

    def finish(self) -> None:
        """At the end of a file: refuse it if its hands were no hands."""
        if self._sample:
            self._judge()
        if self._listed and not self._found:
            raise InputError(NO_HAND)

    def _in_rectangle(self, joints: Joints) -> bool:
        """Metric layouts do not say where their picture ends."""
        if self._layout != "mediapipe" or self._zone is None or self._zone.rectangle == Zone.rectangle:
            return True
        return self._zone.covers(*((joints[PALM, :2] - 0.5) @ self._to_upright + 0.5).tolist())

    def _judge(self) -> None:
        sample, self._sample = np.array(self._sample), []
        with np.errstate(all="ignore"):
            fault = _fault(sample, self._layout)
        self._fits = fault is None
        if fault:
            raise InputError(
                f"these numbers are not {self._layout} joints, as {fault}: "
                f"correct the header's layout, or for a table {option('layout')}"
            )


def _fault(joints: Joints, layout: Layout) -> str | None:
    """Why most of these (hands, 22, 3) cannot be hands in this layout."""
    bones = np.linalg.norm(np.diff(joints[:, FINGERS], axis=2), axis=-1).mean((1, 2)) / palm_size(joints)
    if not _most((bones > MIN_BONE_PER_PALM) & (bones < MAX_BONE_PER_PALM)):
        return "they do not have the shape of a hand (x, y, z of the wrist, then of each finger, thumb first)"
    if layout == "mediapipe":
        if not _most(np.abs(joints[:, WRIST, 2]) < palm_size(joints) / 2):
            return "z is not measured from the wrist"
        if _most((joints[..., :2].min(1) <= 0).all(1)):
            return "they are centred on the hand, which hides where it moves"
        return None if _most(_in_picture(joints)) else "x and y do not run from 0 to 1"
    metric = _in_metres(joints, palm_size(joints))
    if not _most(np.isfinite(metric).all((1, 2))):
        return "they do not have the size of a hand in metres, centimetres or millimetres"
    if not _most(_in_front(metric)):
        return "the hand is not in front of the camera (z is the distance from it)"
    if layout == "dhg" and not _most(_up_and_right(metric, DHG_EDGE)):
        return "the hand lies outside DHG's picture (x is positive there, and y negative)"
    return None


def looks_like_dhg(numbers: NDArray[np.floating]) -> bool:
    """Whether (hands, joints, 3) keep to where DHG's shear puts the middle of the picture."""
    with np.errstate(all="ignore"):
        joints = with_palm(numbers)
        sheared = _up_and_right(joints[palm_size(joints) > _MIN_PALM], DHG_MIDDLE)
    return numbers.shape[1] == JOINT_COUNT and len(sheared) > 0 and _most(sheared)


def _up_and_right(joints: Joints, of: tuple[float, float]) -> NDArray[np.bool_]:
    x, y, z = joints.mean(1).T
    return np.asarray((x / z > of[0]) & (y / z < of[1]))


def _most(flags: NDArray[np.bool_] | np.bool_) -> bool:
    return bool(flags.mean() >= 0.5)


def _in_metres(joints: Joints, palm: Floats) -> Joints:
    """NaN where no unit gives the size of a hand."""
    scaled: Joints = joints * _UNITS_M[_UNIT_BOUNDS.searchsorted(palm)]
    return scaled


def _in_front(metric: Joints) -> NDArray[np.bool_]:
    return np.asarray(((metric > _NEAR_CORNER_M) & (metric < MAX_DISTANCE_M)).all((1, 2)))


def _in_picture(landmarks: Joints) -> NDArray[np.bool_]:
    return np.asarray(np.abs(landmarks - axes.MIDDLE_OF_PICTURE).max((1, 2)) < 0.5 + MAX_OVERSHOOT)
