"""Every conversion into the performer's axes: x to their right, y up, z towards them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import WRIST, Floats, Joints, with_palm

Turn = Literal[0, 90, 180, 270]

# A common webcam (65 degrees across). Features are scaled by the hand, so a rough guess will do.
FOCAL_PER_LONG_SIDE = 0.8
# DHG's "world" puts the principal point at pixel (0, 0): column = fx x/z, row = -fy y/z.
DHG_FOCAL_PX = (440.44, 461.04)
DHG_SHEAR = (0.7265, -0.5206)
MIDDLE_OF_PICTURE = np.array([0.5, 0.5, 0], np.float32)


@dataclass(frozen=True)
class View:
    """How the camera looks at the performer."""

    mirrored: bool = False
    """A selfie view: the upright picture is flipped left to right."""
    turn: Turn = 0
    """Degrees that the picture must be turned clockwise to stand upright."""
    tilt_deg: float = 0.0
    """How far the camera points above the horizontal; negative if it looks down."""

    @cached_property
    def to_performer(self) -> Floats:
        """(3, 3), for row vectors in the picture's axes (x right, y down, z away)."""
        cos, sin = round(np.cos(np.radians(self.turn))), round(np.sin(np.radians(self.turn)))
        upright = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        facing = np.diag([1 if self.mirrored else -1, -1, 1])
        tilt = np.radians(self.tilt_deg)
        level = np.array([[1, 0, 0], [0, np.cos(tilt), -np.sin(tilt)], [0, np.sin(tilt), np.cos(tilt)]])
        return np.asarray(upright @ facing @ level, np.float32)

    def as_in_a_mirror[Pixel: np.generic](self, picture: NDArray[Pixel]) -> NDArray[Pixel]:
        """The picture (rows, columns, ...) upright, with the performer's right on the right."""
        upright = np.rot90(picture, -self.turn // 90)
        return upright if self.mirrored else upright[:, ::-1]


def from_camera(joints_m: NDArray[np.floating], view: View) -> Joints:
    """Metric joints from (..., 21 or 22, 3) in RealSense axes."""
    metric: Joints = with_palm(joints_m) @ view.to_performer
    return metric


def from_dhg(joints_m: NDArray[np.floating]) -> Joints:
    """Metric joints from (..., 21 or 22, 3) as DHG stores them: mirrored and sheared."""
    metric = with_palm(joints_m)
    metric[..., :2] -= metric[..., 2:] * DHG_SHEAR
    return metric


def dhg_pixels(metric: Floats) -> Floats:
    """(..., 2) columns and rows in DHG's depth images, of (..., 3) points that `from_dhg` gave."""
    sheared = metric[..., :2] / metric[..., 2:] + DHG_SHEAR
    return np.asarray(sheared * DHG_FOCAL_PX * (1, -1), np.float32)


def from_mediapipe(landmarks: NDArray[np.floating], width: int, height: int, view: View) -> Joints:
    """Image-plane joints from (..., 21, 3) normalised landmarks of a picture of this size."""
    image = with_palm(landmarks)
    image -= MIDDLE_OF_PICTURE
    image *= _focal_lengths_per_side(width, height)
    if view.tilt_deg:
        return project(unproject(image) @ view.to_performer)
    # A turn about the optical axis moves no joint nearer, so it needs no detour through space.
    image[..., 2] -= image[..., :1, 2]
    turned: Joints = image @ view.to_performer
    return turned


@lru_cache
def _focal_lengths_per_side(width: int, height: int) -> Floats:
    return np.array([width, height, width], np.float32) / (FOCAL_PER_LONG_SIDE * max(width, height))


def project(metric: Joints) -> Joints:
    """Image-plane joints from metric ones."""
    distance = metric[..., 2:]
    image = metric / distance
    image[..., 2:] = distance / distance[..., WRIST : WRIST + 1, :] - 1
    return image


def unproject(image: Joints) -> Joints:
    """The hand in space that projects to these joints, with its wrist at a distance of 1."""
    distance = 1 + image[..., 2:] - image[..., WRIST : WRIST + 1, 2:]
    points = image * distance
    points[..., 2:] = distance
    return points


def reflect(joints: Joints) -> Joints:
    """The mirror image: a left hand becomes a right hand."""
    return joints * np.array([-1, 1, 1], np.float32)
