"""What taught gestures are matched on, tick by tick. Lengths are in palms.

Changing `describe` or `inputs` changes the meaning of the embedding's weights: fit them again.
"""

from itertools import pairwise
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import (
    FINGERS,
    INDEX_KNUCKLE,
    JOINT_COUNT,
    KNUCKLES,
    LEAST_SIZE,
    LITTLE_KNUCKLE,
    MIDDLE_KNUCKLE,
    PALM,
    TIPS,
    WRIST,
    Floats,
    Joints,
)

# The parts of a state.
REACHES, GAPS, AXES, RAYS, PLACE = slice(0, 5), slice(5, 14), slice(14, 20), slice(20, 29), slice(29, 33)
"""Each tip from the wrist; between the tips; the palm's two axes; wrist to three tips; palm and tips."""
POSE, LOG_SIZE, STATE_SIZE = slice(0, 29), 33, 34
LAGS = np.array([1, 3, 6])
INPUT_SIZE = POSE.stop + len(LAGS) * STATE_SIZE + 1

_LENGTHS: list[tuple[SupportsIndex, SupportsIndex]] = [
    *((tip, WRIST) for tip in TIPS),
    *((TIPS[0], joint) for joint in (*TIPS[1:], FINGERS[1, 1], LITTLE_KNUCKLE)),
    *pairwise(TIPS[1:]),
    *((knuckle, WRIST) for knuckle in KNUCKLES),
]
_VECTORS: list[tuple[SupportsIndex, SupportsIndex]] = [
    (MIDDLE_KNUCKLE, WRIST),
    (INDEX_KNUCKLE, LITTLE_KNUCKLE),
    *((tip, WRIST) for tip in TIPS[:3]),
]
_JOINT = np.eye(JOINT_COUNT, dtype=np.float32)
_SPANS = np.array([_JOINT[a] - _JOINT[b] for a, b in _LENGTHS + _VECTORS])
_PLACES = np.array([_JOINT[PALM], _JOINT[TIPS[1:3]].mean(0)])
# One product with the flattened joints gives x, y and z of each span, and then x and y of each place.
_LINEAR = np.vstack([np.kron(_SPANS, np.eye(3)), np.kron(_PLACES, np.eye(2, 3))]).T.astype(np.float32, "C")
_ADD_AXES = np.eye(len(_LENGTHS), dtype=np.float32).repeat(3, 0)
_PALM_SIZE = np.array([0] * GAPS.stop + [1 / 4] * 4, np.float32)[:, None]
_GAINS = np.array(np.array([4] * LOG_SIZE + [12]) / np.sqrt(LAGS)[:, None], np.float32)
_DEPTH = 0.7  # A tracker knows z less well than x and y.
_SPEED_WEIGHTS = np.array(
    [0.3] * 14 + [0.9, 0.9, 0.9 * _DEPTH] * 2 + [0] * 9 + [1, 1, 0.7, 0.7, 2.4], np.float32
)
_SQUARED_SPEED_WEIGHTS = np.square(_SPEED_WEIGHTS)
SPEED_LAG = 3


def describe(joints: Joints) -> Floats:
    """(..., STATE_SIZE) states of (..., 22, 3) image-plane joints."""
    if joints.ndim > 3:
        return describe(joints.reshape(-1, JOINT_COUNT, 3)).reshape(*joints.shape[:-2], -1)
    # `dot` is quicker than `@` for one tick, but slow past two dimensions.
    parts = joints.reshape((*joints.shape[:-2], 3 * JOINT_COUNT)).dot(_LINEAR)
    lengths = np.sqrt(np.square(parts[..., : len(_ADD_AXES)]).dot(_ADD_AXES))
    size = lengths.dot(_PALM_SIZE) + LEAST_SIZE
    states: Floats = np.concatenate(
        [lengths[..., : GAPS.stop], parts[..., len(_ADD_AXES) :], np.log(size)], -1
    )
    states[..., POSE] /= size
    return states


def changes(states: Floats, earlier: Floats) -> Floats:
    """(..., lags, STATE_SIZE) since the (..., lags, STATE_SIZE) earlier states."""
    change = states[..., None, :] - earlier
    change[..., PLACE] *= np.exp(-states[..., None, LOG_SIZE:])
    return change


def changes_along(states: Floats) -> Floats:
    """`changes` for a run of (..., ticks, STATE_SIZE), before which the hand was still."""
    return changes(states, states[..., np.maximum(np.arange(states.shape[-2])[:, None] - LAGS, 0), :])


def inputs(states: Floats, change: Floats, seen: NDArray[np.bool_] | bool) -> Floats:
    """(..., INPUT_SIZE) for the embedding."""
    motion = np.arcsinh(change * _GAINS).reshape(*states.shape[:-1], -1)
    return np.concatenate([states[..., POSE], motion, ~np.asarray(seen)[..., None]], -1, dtype=np.float32)


def speeds(change: Floats) -> Floats:
    """(...) how far the hand has moved, turned or changed its shape in `SPEED_LAG` ticks, about in palms."""
    speed: Floats = np.sqrt(np.square(change[..., 1, :]).dot(_SQUARED_SPEED_WEIGHTS))
    return speed
