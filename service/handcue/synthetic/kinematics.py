"""Joints of a right hand from a few angles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Joints, with_palm

Pose = NDArray[np.float64]
"""(..., POSE_SIZE), indexed by the names below. Angles are in degrees, the wrist's position in metres."""

X, Y, Z = 0, 1, 2
ROLL, YAW, PITCH, TWIST = 3, 4, 5, 6
"""All zero is fingers up, palm to the camera. Roll is anticlockwise as the performer sees it; pitch
points the fingers at the camera; yaw swings them from there to the left; twist turns the palm left."""
KNUCKLE = np.arange(7, 11)
CURL = np.arange(11, 15)
SPREAD, THUMB_TUCK, THUMB_PINCH = 15, 16, 17
POSE_SIZE = 18
PLACE = np.arange(3)
ATTITUDE = np.arange(3, 7)
FINGERING = np.arange(7, POSE_SIZE)

# In palms, for a flat hand: index to little finger.
_KNUCKLES = np.array([[-0.26, 0.98, -0.02], [-0.02, 1.0, 0.0], [0.2, 0.94, -0.02], [0.39, 0.83, -0.06]])
_PHALANGES = np.array([[0.41, 0.24, 0.22], [0.45, 0.28, 0.23], [0.42, 0.26, 0.23], [0.33, 0.2, 0.2]])
_FAN_DEG = np.array([-11.0, 0.0, 10.0, 24.0])
_THUMB_CLOSED = np.array([[-0.25, 0.2, -0.1], [-0.44, 0.5, -0.16], [-0.5, 0.8, -0.2], [-0.5, 1.05, -0.24]])
_THUMB_OPEN = np.array([[-0.28, 0.18, -0.1], [-0.56, 0.4, -0.17], [-0.77, 0.6, -0.22], [-0.98, 0.72, -0.27]])
_THUMB_TUCKED = np.array([[-0.24, 0.2, -0.12], [-0.38, 0.48, -0.3], [-0.24, 0.7, -0.46], [0.02, 0.74, -0.52]])


@dataclass(frozen=True)
class Build:
    palm_m: float = 0.09
    width: float = 1.0
    fingers: float = 1.0


def rotation(axis: int, degrees: NDArray[np.floating] | float) -> NDArray[np.float64]:
    """(..., 3, 3) for row vectors, anticlockwise about an axis that points at the viewer."""
    radians = np.radians(degrees)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(radians), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(radians)
    matrix[..., first, second] = np.sin(radians)
    matrix[..., second, first] = -np.sin(radians)
    return matrix


def joints_of(poses: Pose, build: Build) -> Joints:
    """Metric joints (frames, 22, 3) of (frames, POSE_SIZE) poses."""
    bend = np.radians(poses[:, KNUCKLE, None] + poses[:, CURL, None] * np.array([0.0, 1.0, 1.6]))
    fan = np.radians(_FAN_DEG * poses[:, SPREAD, None])[..., None]
    along = np.stack([np.sin(fan) * np.cos(bend), np.cos(fan) * np.cos(bend), -np.sin(bend)], -1)
    reach = np.cumsum(along * (build.fingers * _PHALANGES)[..., None], 2)
    fingers = (_KNUCKLES * (build.width, 1, 1))[:, None] + np.pad(reach, ((0, 0), (0, 0), (1, 0), (0, 0)))

    spread, tuck, pinch = (poses[:, index, None, None] for index in (SPREAD, THUMB_TUCK, THUMB_PINCH))
    thumb = _THUMB_CLOSED + spread * (_THUMB_OPEN - _THUMB_CLOSED)
    thumb += tuck * (_THUMB_TUCKED - thumb)
    thumb += (
        pinch * (fingers[:, 0, 3:] - (0, 0.08, 0) - thumb[:, 3:]) * np.array([0.05, 0.3, 0.65, 1])[:, None]
    )

    local = np.concatenate([np.zeros((len(poses), 1, 3)), thumb, fingers.reshape(-1, 16, 3)], 1)
    turned = (
        rotation(Y, poses[:, TWIST]) @ rotation(X, -poses[:, PITCH]) @ rotation(Y, poses[:, YAW])
    ) @ rotation(Z, poses[:, ROLL])
    return with_palm(build.palm_m * local @ turned + poses[:, None, PLACE])
