"""The turned square of a picture that the landmark network looks at. The rules are MediaPipe's."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handcue.libraries import library
from handcue.tracking.picture import Reals, Rgb

REGION_PX = 224
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
"""The landmarks that move least when fingers bend."""
_PALM_SCALE, _PALM_SHIFT = 2.6, 0.5
_HAND_SCALE, _HAND_SHIFT = 2.0, 0.1
_DEPTH_SCALE = 0.4


@dataclass(frozen=True, slots=True)
class Region:
    """Points are complex: column + row j, in pixels from the picture's corner."""

    centre: complex
    side_px: float
    right: complex
    """Of length 1, along the square's rows. The fingers point up the square."""
    flipped: bool = False
    """The network sees the square's mirror image."""

    @classmethod
    def around_palm(cls, centre: complex, side_px: float, fingers: complex, flipped: bool) -> Self:
        up = _unit(fingers)
        return cls(centre + _PALM_SHIFT * side_px * up, _PALM_SCALE * side_px, 1j * up, flipped)

    @classmethod
    def around_hand(cls, landmarks_px: Reals, flipped: bool) -> Self:
        """Where to look next for the hand with these (21, 3) landmarks."""
        points = landmarks_px[:, 0] + 1j * landmarks_px[:, 1]
        right = 1j * _unit(complex((points[5] + points[13]) / 4 + points[9] / 2 - points[0]))
        upright = points[_STEADY] / right
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (min, max))
        size = high - low
        centre = ((low + high) / 2 - 1j * _HAND_SHIFT * size.imag) * right
        return cls(centre, _HAND_SCALE * max(size.real, size.imag, 1), right, flipped)

    def moved(self, step: complex) -> Self:
        return replace(self, centre=self.centre + step)

    def gap(self, other: Self) -> float:
        """The distance between the centres, in sides of the larger."""
        return abs(self.centre - other.centre) / max(self.side_px, other.side_px)

    def cut(self, rgb: Rgb) -> Rgb:
        """(REGION_PX, REGION_PX, 3)."""
        cv2 = library("cv2")
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (REGION_PX, REGION_PX)
        matrix = self._matrix()
        matrix[0, 2] -= self.flipped  # A mirror image counts its pixels from their other edge.
        return np.asarray(cv2.warpAffine(rgb, matrix, size, None, flags, cv2.BORDER_REPLICATE))

    def to_picture(self, landmarks: Reals) -> Reals:
        """(21, 3) in the picture's pixels, of landmarks in the square's."""
        matrix = self._matrix()
        depth = landmarks[:, 2:] * (self.side_px / REGION_PX / _DEPTH_SCALE)
        return np.hstack([landmarks[:, :2] @ matrix[:, :2].T + matrix[:, 2], depth])

    def _matrix(self) -> Reals:
        step = self.right * self.side_px / REGION_PX
        across, down = -step if self.flipped else step, 1j * step
        corner = self.centre - (across + down) * REGION_PX / 2
        return np.array([[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]])


def _unit(vector: complex) -> complex:
    return vector / math.hypot(vector.real, vector.imag) if vector else -1j
