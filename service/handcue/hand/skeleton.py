"""The 22 joints: wrist, palm, then four for each finger from base to tip, thumb first."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Seconds = NDArray[np.float64]
type Joints = Floats
"""(..., 22, 3). Leading axes are free: frames, batches."""

JOINT_COUNT = 22
WRIST, PALM = 0, 1
FINGERS = np.arange(2, JOINT_COUNT).reshape(5, 4)
TIPS = FINGERS[:, 3]
KNUCKLES = FINGERS[1:, 0]
INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE = KNUCKLES.tolist()
PARENTS = np.array([WRIST, WRIST, *(j for finger in FINGERS for j in (WRIST, *finger[:3]))])
_WRIST_TWICE_AND_FINGERS = np.array([WRIST, WRIST, *range(-20, 0)])
_ADD_AXES, _MEAN_OF_KNUCKLES = np.ones(3, np.float32), np.full(4, 0.25, np.float32)
LEAST_SIZE = np.float32(1e-6)


def with_palm(joints: NDArray[np.floating]) -> Joints:
    """22 joints from 21 or 22. Trackers disagree about the palm, so it is always recomputed."""
    full: Joints = joints.take(_WRIST_TWICE_AND_FINGERS, -2).astype(np.float32, copy=False)
    palm = full[..., PALM, :]
    palm += full[..., MIDDLE_KNUCKLE, :]
    palm *= 0.5
    return full


def norm(vectors: Floats) -> Floats:
    """Length along the last axis."""
    length: Floats = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return length


def palm_size(joints: Joints) -> Floats:
    """(...): the mean distance from wrist to knuckles, about 9 cm. It is the unit of all features."""
    spokes = joints[..., 6::4, :] - joints[..., :1, :]
    size: Floats = np.sqrt((spokes * spokes) @ _ADD_AXES) @ _MEAN_OF_KNUCKLES + LEAST_SIZE
    return size


def palm_normal(shape: Joints) -> Floats:
    """(..., 3) out of a right hand's palm, for joints relative to the wrist. About 0.6 long, in palms."""
    index, little = shape[..., INDEX_KNUCKLE, :], shape[..., LITTLE_KNUCKLE, :]
    return index[..., [1, 2, 0]] * little[..., [2, 0, 1]] - index[..., [2, 0, 1]] * little[..., [1, 2, 0]]


def rightness(joints: Joints) -> Floats:
    """(...) from -1 for a left hand to 1 for a right one: fingers bend towards the palm's side."""
    shape = (joints - joints[..., :1, :]) / palm_size(joints)[..., None, None]
    bend = (palm_normal(shape) * shape[..., [TIPS[0] - 1, *TIPS], :].mean(-2)).sum(-1)
    return np.asarray(np.clip(10 * bend, -1, 1), np.float32)
