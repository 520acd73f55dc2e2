"""What the networks see. Lengths are in palms, so no feature depends on the camera or the hand's size.

Changing a feature changes the meaning of every stored bundle: add a new one under a new name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import (
    INDEX_KNUCKLE,
    JOINT_COUNT,
    KNUCKLES,
    LEAST_SIZE,
    LITTLE_KNUCKLE,
    PALM,
    PARENTS,
    TIPS,
    WRIST,
    Floats,
    Joints,
    norm,
    palm_size,
)
from handcue.hand.trace import Signal, Trace
from handcue.recognition.papers.streams import STREAMS

TICK_HZ = 15
"""The spotter's own rate. Frames at any rate are resampled to it."""
LAGS = np.array([4, 8, 16, 32])
"""Ticks. Where the hand was that long ago tells a return stroke from a new gesture."""
WINDOW_FRAMES = 32

_MARKERS = np.array([WRIST, INDEX_KNUCKLE, LITTLE_KNUCKLE, *TIPS])
_PATHS = np.array([PALM, TIPS[1], TIPS[2]])
_GAPS = np.array([[*TIPS, *TIPS[1:], *TIPS[1:-1]], [*[WRIST] * 5, *[TIPS[0]] * 4, *TIPS[2:]]])
_PAIRS = np.triu_indices(JOINT_COUNT, 1)


def _flat(points: Floats) -> Floats:
    return points.reshape((*points.shape[:-2], -1))


def _join(*parts: NDArray[Any]) -> Floats:
    return np.concatenate(parts, -1, dtype=np.float32)


def _linear_parts(joints: Joints) -> Floats:
    """All that `describe` needs and that is linear in the joints."""
    shape = joints - joints[..., :1, :]
    sides = _flat(np.concatenate([shape[:, KNUCKLES], shape[:, _GAPS[0]] - shape[:, _GAPS[1]]], 1))
    index, little = shape[:, INDEX_KNUCKLE], shape[:, LITTLE_KNUCKLE]
    markers = joints[:, _MARKERS]
    spokes = markers[..., :2] - markers[..., :2].mean(1, keepdims=True)
    return _join(
        *(sides, index[:, [1, 2, 0, 2, 0, 1]]),
        *(sides, little[:, [2, 0, 1, 1, 2, 0]]),
        *(_flat(shape[:, 2:]), _flat(markers), _flat(spokes), _flat(joints[:, _PATHS, :2])),
    )


# A live hand is described one tick at a time, and then each NumPy call costs more than its arithmetic.
# So one matrix gathers the parts, and another sums their products to 16 squared lengths and a cross product.
_LINEAR = _linear_parts(np.eye(3 * JOINT_COUNT, dtype=np.float32).reshape(-1, JOINT_COUNT, 3))
_FACTORS, _COFACTORS, _SHAPE, _PLACES = slice(0, 54), slice(54, 108), slice(108, 168), slice(168, None)
_SUMS = np.zeros((54, 19), np.float32)
_SUMS[:48, :16], _SUMS[48:, 16:] = np.eye(16).repeat(3, 0), np.vstack([np.eye(3), -np.eye(3)])
_MEAN_OF_KNUCKLES = np.full((4, 1), 0.25, np.float32)

# The parts of a description. The pose is the joints about the wrist, the palm's normal, and the gaps.
_POSE, _GAP, _MARKER, _SPOKE = slice(0, 75), slice(63, 75), slice(75, 99), slice(99, 115)
TRAIL, _LOG_SIZE, _SIZE = slice(115, 122), slice(121, 122), slice(122, 123)
"""The trail is where the palm and two tips are in the picture, and then the log of the palm's size."""
_GAINS = np.array([4] * 24 + [5] * 12 + [8, 15], np.float32)
_ADD_SPOKES = np.ones((len(_MARKERS), 1), np.complex64)


def describe(joints: Joints) -> Floats:
    """What the features need of each frame, apart from any other."""
    parts = _flat(joints).astype(np.float32, copy=False) @ _LINEAR
    sums = (parts[..., _FACTORS] * parts[..., _COFACTORS]) @ _SUMS
    lengths = np.sqrt(sums[..., :16])
    size = lengths[..., :4] @ _MEAN_OF_KNUCKLES + LEAST_SIZE
    gaps = lengths[..., 4:] - size
    described = _join(
        parts[..., _SHAPE], sums[..., 16:] / size, gaps, parts[..., _PLACES], np.log(size), size
    )
    described[..., _POSE] /= size
    return described


def _pose_and_step(now: Floats, before: Floats) -> tuple[Floats, Floats]:
    """The pose in some descriptions, and its change since others."""
    change = now - before
    turn = (before[..., _SPOKE].view(np.complex64).conj() * now[..., _SPOKE].view(np.complex64)) @ _ADD_SPOKES
    step = _join(
        change[..., _MARKER] / now[..., _SIZE],
        change[..., _GAP],
        np.arctan2(turn.imag, turn.real),
        change[..., _LOG_SIZE],
    )
    return now[..., _POSE], np.arcsinh(step * _GAINS)


def features_of_tick(now: Floats, before: Floats, trail: Floats, unseen: Any) -> Floats:
    """(..., TICK_FEATURES) from the descriptions of a tick and the one before it.

    `trail` is the `TRAIL` of those `LAGS` ago. `unseen` is (..., 2): if the hand was lost now, and before.
    """
    change = now[..., None, TRAIL] - trail
    moved = np.arcsinh(change[..., :-1] / now[..., None, _SIZE])
    return _join(*_pose_and_step(now, before), _flat(moved), 3 * change[..., -1], unseen)


def tick_features(
    image: Joints, seen: NDArray[np.bool_], ticks: NDArray[np.intp], age: NDArray[np.intp]
) -> Floats:
    """(len(ticks), TICK_FEATURES) for those indices of a run of ticks; `age` counts each one's past."""
    described, before = describe(image), ticks - np.minimum(age, 1)
    trail = described[ticks[:, None] - np.minimum(age[:, None], LAGS), TRAIL]
    unseen = ~np.stack([seen[ticks], seen[before]], -1)
    return features_of_tick(described[ticks], described[before], trail, unseen)


TICK_FEATURES = 143

_PREVIOUS = np.maximum(np.arange(WINDOW_FRAMES) - 1, 0)


@dataclass(frozen=True, slots=True)
class Window:
    """A span of time resampled to 32 frames. Leading axes are the batch."""

    duration_s: Floats
    signals: dict[Signal, NDArray[Any]]
    source: tuple[Trace, float, float] | None = None
    """The trace, start and end of a single window, for the papers' inputs, which choose their own frames."""


def _travel(joints: Joints, duration_s: Floats) -> Floats:
    """Where the hand is within the window, how large it looks, and how long the window lasts."""
    size = palm_size(joints)[..., None]
    usual = size.mean(-2, keepdims=True)
    paths = _flat(joints[..., _PATHS, :])
    paths = (paths - paths.mean(-2, keepdims=True)) / usual
    length = np.broadcast_to(np.log(duration_s + 0.1)[..., None, None], size.shape)
    outline = paths / (paths.std((-1, -2), keepdims=True) + 0.15)
    return _join(np.arcsinh(paths), outline / 2, 4 * np.log(size / usual), length)


def _travel_and_speed(joints: Joints, duration_s: Floats) -> tuple[Floats, Floats]:
    travel = _travel(joints, duration_s)
    return travel, np.arcsinh(6 * (travel - travel[..., _PREVIOUS, :])[..., :9])


def _about_wrist(joints: Joints) -> Joints:
    return (joints - joints[..., :1, :]) / palm_size(joints)[..., None, None]


def _unit(vectors: Floats) -> Floats:
    return vectors / (norm(vectors)[..., None] + 1e-3)


def _points_and_motion(joints: Joints, duration_s: Floats) -> Floats:
    """MLF-LSTM's normalised points (4.1.3) and motion (4.1.1), without its turn to the first frame's pose."""
    described = describe(joints)
    return _join(*_pose_and_step(described, described.take(_PREVIOUS, -2)), _travel(joints, duration_s))


def _skeleton_shape(joints: Joints, duration_s: Floats) -> Floats:
    """MLF-LSTM's skeleton shape (4.1.2): the lengths of its 231 displacements, and the bones' directions."""
    shape = _about_wrist(joints)
    inner = shape @ shape.swapaxes(-1, -2)
    squares = np.diagonal(inner, axis1=-2, axis2=-1)
    lengths = np.sqrt(np.abs(squares[..., _PAIRS[0]] + squares[..., _PAIRS[1]] - 2 * inner[..., *_PAIRS]))
    bones = shape[..., 2:, :] - shape[..., PARENTS[2:], :]
    return _join(2 * lengths - 1.5, _flat(_unit(bones)), *_travel_and_speed(joints, duration_s))


def _hand_frame(joints: Joints, duration_s: Floats) -> Floats:
    """The joints along the palm's own axes, and those axes: a turn of the wrist then moves no finger."""
    shape = _about_wrist(joints)
    along = _unit(shape[..., KNUCKLES, :].mean(-2))
    normal = _unit(np.cross(shape[..., INDEX_KNUCKLE, :], shape[..., LITTLE_KNUCKLE, :]))
    axes = np.stack([along, normal, np.cross(along, normal)], -1)
    fingers, attitude = _flat(shape[..., 2:, :] @ axes), _flat(axes)
    return _join(
        *(fingers, 3 * (fingers - fingers.mean(-2, keepdims=True))),
        *(attitude, 3 * (attitude - attitude.mean(-2, keepdims=True))),
        np.arcsinh(8 * (attitude - attitude[..., _PREVIOUS, :])),
        *_travel_and_speed(joints, duration_s),
    )


def _centre_path(joints: Joints, duration_s: Floats) -> Floats:
    """Where the depth crop was taken, which the crop alone hides."""
    centre = joints.mean(-2)
    centre = 10 * (centre - centre.mean(-2, keepdims=True))
    length = np.broadcast_to(np.log(duration_s + 0.1)[..., None, None], (*centre.shape[:-1], 1))
    return _join(centre, np.arcsinh(6 * (centre - centre[..., _PREVIOUS, :])), length)


FEATURES: dict[str, Callable[[Joints, Floats], Floats]] = {
    "points_and_motion": _points_and_motion,
    "skeleton_shape": _skeleton_shape,
    "hand_frame": _hand_frame,
    "centre_path": _centre_path,
}


def member_inputs(window: Window, features: str, signals: tuple[Signal, ...]) -> dict[str, NDArray[Any]]:
    """A member's inputs by name. One of `FEATURES` is computed on the first of its signals.

    Any other `features` are names of `STREAMS`, joined by "+".
    """
    if features not in FEATURES:
        assert window.source
        trace, start, end = window.source
        streams = {name: STREAMS[name] for name in features.split("+")}
        return {
            name: stream.compute(stream.sample(trace[stream.signal], stream.times(start, end, None))[None])
            for name, stream in streams.items()
        }
    inputs = {"features": FEATURES[features](window.signals[signals[0]], window.duration_s)}
    if "depth" in signals:
        inputs["crops"] = window.signals["depth"]
    return inputs
