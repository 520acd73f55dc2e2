"""What a camera delivers. Axes are the RealSense's: x right, y down, z away, in metres."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

type Rgb = NDArray[np.uint8]
"""(rows, columns, 3): red, green, blue."""
type Reals = NDArray[np.floating]
_NO_OFFSET = np.zeros(2, np.intp)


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
        return np.asarray(points_m @ self.rotation + self.translation_m)

    def colour_pixels(self, distances_m: Reals, stride: int) -> tuple[Reals, Reals]:
        """The colour picture's columns and rows, for the distances at every `stride`-th depth pixel."""
        across, down = (
            (np.arange(count, dtype=np.float32) * stride - centre) / focal
            for count, centre, focal in zip(
                distances_m.shape[::-1], self.lens.centre_px, self.lens.focal_px, strict=True
            )
        )
        # Plane by plane: numpy is slow along a last axis of 3.
        x, y, z = (
            (a * across + (b * down + c)[:, None]) * distances_m - shift
            for (a, b, c), shift in zip(
                self.rotation.tolist(), (self.rotation @ self.translation_m).tolist(), strict=True
            )
        )
        z = np.maximum(z, 1e-3)
        (focal_x, focal_y), (centre_x, centre_y) = self.colour_lens.focal_px, self.colour_lens.centre_px
        return x / z * focal_x + centre_x, y / z * focal_y + centre_y

    def measure(self, points_m: Reals, offsets_px: NDArray[np.integer] = _NO_OFFSET) -> Reals:
        """The z of the surface that the depth camera sees where these colour-camera points are.

        0 where it sees none. `offsets_px` (..., 2) moves the samples, and broadcasts.
        """
        seen = self.rotation.T @ points_m.reshape(-1, 3).T + self.translation_m[:, None]
        x, y, z = seen.reshape(3, *points_m.shape[:-1])
        (focal_x, focal_y), (centre_x, centre_y) = self.lens.focal_px, self.lens.centre_px
        columns = np.rint(x / z * focal_x + centre_x).astype(np.intp) + offsets_px[..., 0]
        rows = np.rint(y / z * focal_y + centre_y).astype(np.intp) + offsets_px[..., 1]
        height, width = self.image.shape
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        raw = self.image[rows * inside, columns * inside]
        return np.asarray((raw * self.unit_m + (points_m[..., 2] - z)) * (inside & (raw > 0)))


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    stamp_s: float
    """By the camera's or the file's own clock, which may jump, wrap or repeat."""
    rgb: Rgb
    depth: Depth | None = None
