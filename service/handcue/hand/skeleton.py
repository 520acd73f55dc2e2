"""The 22 joints: wrist, palm, then four for each finger from base to tip, thumb first."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Seconds = NDArray[np.float64]
Joints = Floats
"""(..., 22, 3). Leading axes are free: frames, batches."""

JOINT_COUNT = 22
WRIST, PALM = 0, 1
FINGERS = np.arange(2, JOINT_COUNT).reshape(5, 4)
TIPS = FINGERS[:, 3]
KNUCKLES = FINGERS[1:, 0]
INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE = KNUCKLES.tolist()
PARENTS = np.array([WRIST, WRIST, *(j for finger in FINGERS for j in (WRIST, *finger[:3]))])
BONES = [(int(parent), joint) for joint, parent in enumerate(PARENTS) if joint != WRIST]


def with_palm(joints: NDArray[np.floating]) -> Joints:
    """22 joints from 21 or 22. Trackers disagree about the palm, so it is always recomputed."""
    full = np.empty((*joints.shape[:-2], JOINT_COUNT, 3), np.float32)
    full[..., WRIST, :] = joints[..., WRIST, :]
    full[..., 2:, :] = joints[..., -20:, :]
    full[..., PALM, :] = (full[..., WRIST, :] + full[..., MIDDLE_KNUCKLE, :]) / 2
    return full
