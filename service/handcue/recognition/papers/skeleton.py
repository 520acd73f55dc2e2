"""MLF-LSTM's handcrafted features (4.1), of (..., frames, 22, 3) joints."""

from itertools import combinations

import numpy as np

from handcue.hand.skeleton import JOINT_COUNT, PALM, TIPS, WRIST, Floats, Joints, norm, palm_normal

PAIRS = list(combinations(range(JOINT_COUNT), 2))
TRIPLES = list(combinations(range(JOINT_COUNT), 3))
_FROM, _TO = np.array(PAIRS).T
_PAIR_NUMBER = {pair: number for number, pair in enumerate(PAIRS)}
_FIRST_LEG, _SECOND_LEG = np.array([(_PAIR_NUMBER[i, j], _PAIR_NUMBER[j, k]) for i, j, k in TRIPLES]).T
# Far below any tracker's jitter. It gives a vector of no length no direction.
_TINY = np.float32(1e-6)


def direction(joints: Joints) -> Floats:
    """Eq. 19, (..., frames, 3). It is 0 in the first frame and for a still hand."""
    palm = joints[..., PALM, :]
    return _unit(np.diff(palm, axis=-2, prepend=palm[..., :1, :]))


def rotation(joints: Joints) -> Floats:
    """Eq. 21, (..., frames, 1): the cosine between the wrist's position and the palm's."""
    return np.asarray((_unit(joints[..., WRIST, :]) * _unit(joints[..., PALM, :])).sum(-1, keepdims=True))


def major_axes(joints: Joints) -> Floats:
    """Eq. 23 to 26, (..., 3 axes, 3), the longest first.

    The first points towards the fingertips, the last out of the palm, and the three are right-handed.
    """
    centred = joints - joints.mean(-2, keepdims=True)
    axes = np.linalg.eigh(centred.swapaxes(-1, -2) @ centred)[1]
    shape = joints - joints[..., :1, :]
    first = _towards(axes[..., 2], shape[..., TIPS, :].mean(-2))
    last = _towards(axes[..., 0], palm_normal(shape))
    return np.stack([first, np.cross(last, first), last], -2)


def motion(joints: Joints) -> Floats:
    """Eq. 18, (..., frames, 13)."""
    axes = major_axes(joints).reshape(*joints.shape[:-2], 9)
    return np.concatenate([direction(joints), rotation(joints), axes], -1, dtype=np.float32)


def skeleton_shape(joints: Joints) -> Floats:
    """Eq. 28 to 31, (..., frames, 2233): the displacements of `PAIRS`, then the cosines of `TRIPLES`."""
    # With the frames last, every look-up copies whole rows, which is several times faster.
    points = np.ascontiguousarray(joints.reshape(-1, JOINT_COUNT, 3).transpose(1, 2, 0))
    displacements = points[_TO] - points[_FROM]
    units = displacements / (np.sqrt((displacements**2).sum(1, keepdims=True)) + _TINY)
    cosines = np.einsum("acf,acf->af", units[_FIRST_LEG], units[_SECOND_LEG])
    rows = np.concatenate([displacements.reshape(3 * len(PAIRS), -1), cosines], dtype=np.float32)
    return rows.T.reshape(*joints.shape[:-2], -1)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(norm(vectors), _TINY)[..., None])


def _towards(axis: Floats, side: Floats) -> Floats:
    return np.where((axis * side).sum(-1, keepdims=True) < 0, -axis, axis)
