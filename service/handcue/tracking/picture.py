"""What a camera delivers. Axes are the RealSense's: x right, y down, z away, in metres."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Rgb = NDArray[np.uint8]
"""(rows, columns, 3): red, green, blue."""
Reals = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Pinhole:
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]

    def pixels(self, points_m: Reals) -> Reals:
        """(..., 2) columns and rows of (..., 3) points."""
        return np.asarray(points_m[..., :2] / points_m[..., 2:] * self.focal_px + self.centre_px)

    def rays(self, pixels: Reals) -> Reals:
        """(..., 3) points at z = 1 behind (..., 2) columns and rows."""
        plane = (pixels - self.centre_px) / self.focal_px
        return np.concatenate([plane, np.ones_like(plane[..., :1])], -1)


@dataclass(frozen=True, slots=True, eq=False)
class Depth:
    """A raw depth image, and where its camera sits beside the colour camera. By default they coincide."""

    image: NDArray[np.uint16]
    unit_m: float
    lens: Pinhole
    colour_lens: Pinhole
    rotation: Reals = field(default_factory=lambda: np.eye(3))
    """From the colour camera's axes to the depth camera's, for row vectors."""
    translation_m: Reals = field(default_factory=lambda: np.zeros(3))

    def from_colour(self, points_m: Reals) -> Reals:
        return points_m @ self.rotation + self.translation_m

    def to_colour(self, points_m: Reals) -> Reals:
        return (points_m - self.translation_m) @ self.rotation.T

    def measure(self, points_m: Reals, offsets_px: NDArray[np.integer] | int = 0) -> Reals:
        """The z of the surface that the depth camera sees where these colour-camera points are.

        0 where it sees none. `offsets_px` (..., 2) moves the samples, and broadcasts.
        """
        seen = self.from_colour(points_m)
        pixels = np.rint(self.lens.pixels(seen)).astype(np.intp) + offsets_px
        inside = pixels.clip(0, np.array(self.image.shape[::-1]) - 1)
        raw = self.image[inside[..., 1], inside[..., 0]]
        valid = (raw > 0) & (inside == pixels).all(-1)
        return np.where(valid, raw * self.unit_m + points_m[..., 2] - seen[..., 2], 0)


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    stamp_s: float
    """By the camera's or the file's own clock, which may jump, wrap or repeat."""
    rgb: Rgb
    depth: Depth | None = None
