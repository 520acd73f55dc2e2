"""A hand as a cursor and a slider: a steady point, and how firmly thumb and index finger pinch."""

import math
from dataclasses import dataclass

from handcue.hand.axes import unproject
from handcue.hand.skeleton import INDEX_KNUCKLE, TIPS, Joints, palm_size

# Half the width and height, in focal lengths, of what spans the screen. The whole hand stays in view.
REACH = (0.35, 0.25)
# Fingertip gaps in palms. In SHREC'17's development pinches, nine in ten pass both.
CLOSED, OPEN = 0.4, 1.0
_RESTING_HZ = 1.0
_HZ_PER_SPEED = 8.0
_SPEED_HZ = 1.0


@dataclass(frozen=True, slots=True)
class Pointing:
    x: float
    """From 0 to 1, towards the performer's right."""
    y: float
    """From 0 to 1, downwards, as on a screen."""
    pinch: float
    """From 0 for open to 1 for closed."""


class Pointer:
    """Follows one hand's index knuckle, which stays put during a pinch as the fingertip does not."""

    def __init__(self, tilt_deg: float = 0.0) -> None:
        self.t = -math.inf
        self._cos, self._sin = math.cos(math.radians(tilt_deg)), math.sin(math.radians(tilt_deg))
        self._filters = [_OneEuro(), _OneEuro(), _OneEuro()]

    def update(self, t: float, image: Joints) -> Pointing:
        """Times must increase."""
        x, y, _ = image[INDEX_KNUCKLE].tolist()
        # Joints are levelled, but what a hand can reach is the middle of the tilted picture.
        depth = max(self._cos + y * self._sin, 1e-3)
        x, y = x / depth, (y * self._cos - self._sin) / depth
        raw = (0.5 + x / (2 * REACH[0]), 0.5 - y / (2 * REACH[1]), _pinch(image))
        step_s, self.t = t - self.t, t
        smooth = (each.update(value, step_s) for each, value in zip(self._filters, raw, strict=True))
        return Pointing(*(min(max(value, 0.0), 1.0) for value in smooth))


def _pinch(image: Joints) -> float:
    joints = unproject(image)
    gap = math.dist(joints[TIPS[0]].tolist(), joints[TIPS[1]].tolist()) / float(palm_size(joints))
    return (OPEN - gap) / (OPEN - CLOSED)


class _OneEuro:
    """Casiez, Roussel and Vogel's 1 euro filter: a low-pass whose cut-off rises with speed."""

    def __init__(self) -> None:
        self._value = self._speed = 0.0

    def update(self, value: float, step_s: float) -> float:
        self._speed += _share(_SPEED_HZ, step_s) * ((value - self._value) / step_s - self._speed)
        self._value += _share(_RESTING_HZ + _HZ_PER_SPEED * abs(self._speed), step_s) * (value - self._value)
        return self._value


def _share(cutoff_hz: float, step_s: float) -> float:
    """1 after an endless step, so that the first value passes as it is."""
    return 1 / (1 + 1 / (math.tau * cutoff_hz * step_s))
