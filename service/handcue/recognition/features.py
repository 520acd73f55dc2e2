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
    LITTLE_KNUCKLE,
    PALM,
    PARENTS,
    TIPS,
    WRIST,
    Floats,
    Joints,
    norm,
    palm_normal,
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
    return points.reshape(*points.shape[:-2], -1)


def _join(*parts: NDArray[Any]) -> Floats:
    return np.concatenate(parts, -1, dtype=np.float32)


def _shape(joints: Joints) -> tuple[Joints, Floats]:
    """Joints about the wrist in palms, and the palm's size as (..., 1)."""
    size = palm_size(joints)[..., None]
    return (joints - joints[..., :1, :]) / size[..., None], size


def _pose_and_step(joints: Joints, now: Any, before: Any) -> tuple[Floats, Floats]:
    """The pose at the frames `now` and its change since the frames `before`; and every frame's size."""
    shape, size = _shape(joints)
    gaps = norm(shape[..., _GAPS[0], :] - shape[..., _GAPS[1], :])
    markers = joints[..., _MARKERS, :]
    step = _flat(markers[..., now, :, :] - markers[..., before, :, :]) / size[..., now, :]
    spokes = shape[..., _MARKERS, :2]
    spokes = spokes - spokes.mean(-2, keepdims=True)
    old, new = spokes[..., before, :, :], spokes[..., now, :, :]
    turn = np.arctan2(
        (old[..., 0] * new[..., 1] - old[..., 1] * new[..., 0]).sum(-1), (old * new).sum((-1, -2))
    )
    shape = shape[..., now, :, :]
    features = _join(
        _flat(shape[..., 2:, :]),
        palm_normal(shape),
        gaps[..., now, :] - 1,
        np.arcsinh(4 * step),
        np.arcsinh(5 * (gaps[..., now, :] - gaps[..., before, :])),
        np.arcsinh(8 * turn[..., None]),
        np.arcsinh(15 * np.log(size[..., now, :] / size[..., before, :])),
    )
    return features, size


def tick_features(
    image: Joints, seen: NDArray[np.bool_], ticks: NDArray[np.intp], age: NDArray[np.intp]
) -> Floats:
    """(len(ticks), TICK_FEATURES) for those indices of a run of ticks; `age` counts each one's past."""
    before = ticks - np.minimum(age, 1)
    pose, size = _pose_and_step(image, ticks, before)
    earlier = ticks[:, None] - np.minimum(age[:, None], LAGS)
    paths = _flat(image[:, _PATHS, :2])
    moved = (paths[ticks, None] - paths[earlier]) / size[ticks, None]
    grown = np.log(size[ticks, None] / size[earlier])
    return _join(pose, _flat(np.arcsinh(moved)), _flat(3 * grown), ~seen[ticks, None], ~seen[before, None])


TICK_FEATURES = 143

_FRAMES = np.arange(WINDOW_FRAMES)
_PREVIOUS = np.maximum(_FRAMES - 1, 0)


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


def _points_and_motion(joints: Joints, duration_s: Floats) -> Floats:
    """MLF-LSTM's normalised points (4.1.3) and motion (4.1.1), without its turn to the first frame's pose."""
    return _join(_pose_and_step(joints, _FRAMES, _PREVIOUS)[0], _travel(joints, duration_s))


def _skeleton_shape(joints: Joints, duration_s: Floats) -> Floats:
    """MLF-LSTM's skeleton shape (4.1.2): the lengths of its 231 displacements, and the bones' directions."""
    shape, _ = _shape(joints)
    inner = shape @ shape.swapaxes(-1, -2)
    squares = np.diagonal(inner, axis1=-2, axis2=-1)
    lengths = np.sqrt(np.abs(squares[..., _PAIRS[0]] + squares[..., _PAIRS[1]] - 2 * inner[..., *_PAIRS]))
    bones = shape[..., 2:, :] - shape[..., PARENTS[2:], :]
    travel = _travel(joints, duration_s)
    speed = np.arcsinh(6 * (travel - travel[..., _PREVIOUS, :])[..., :9])
    return _join(2 * lengths - 1.5, _flat(bones / (norm(bones)[..., None] + 1e-3)), travel, speed)


def _centre_path(joints: Joints, duration_s: Floats) -> Floats:
    """Where the depth crop was taken, which the crop alone hides."""
    centre = joints.mean(-2)
    centre = 10 * (centre - centre.mean(-2, keepdims=True))
    length = np.broadcast_to(np.log(duration_s + 0.1)[..., None, None], (*centre.shape[:-1], 1))
    return _join(centre, np.arcsinh(6 * (centre - centre[..., _PREVIOUS, :])), length)


FEATURES: dict[str, Callable[[Joints, Floats], Floats]] = {
    "points_and_motion": _points_and_motion,
    "skeleton_shape": _skeleton_shape,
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
