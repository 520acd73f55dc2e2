"""Each input of the papers' networks, by name: which frames it takes, and what it makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.skeleton import PALM, Floats, Joints, Seconds
from handcue.hand.trace import Series, Signal
from handcue.recognition.papers.alignment import normalise_skeleton
from handcue.recognition.papers.depth import about_middle, about_mode
from handcue.recognition.papers.skeleton import motion, skeleton_shape

MLF_FRAMES, HSFE_FRAMES = 32, 75
_FPS = 30
# The share of a clip that training may lose at either end.
_MOST_CUT = 0.15
_USUAL_PLACE_M = np.array([0, 0, 0.5], np.float32)


def equal_steps(start: float, end: float, rng: Generator | None = None) -> Seconds:
    """MLF-LSTM 6.2: 32 times. Training draws the first one and the step."""
    cut = rng.uniform(0, _MOST_CUT, 2) * (end - start) if rng else (0, 0)
    return np.linspace(start + cut[0], end - cut[1], MLF_FRAMES)


def edge_padded(start: float, end: float, rng: Generator | None = None) -> Seconds:
    """HSFE 3.3: 75 times at the data set's rate. A short clip repeats its ends, a long one loses frames.

    Training draws which frames go and how the padding is shared; otherwise both are even.
    """
    count = round((end - start) * _FPS) + 1
    spare = HSFE_FRAMES - count
    if spare >= 0:
        frames = (np.arange(HSFE_FRAMES) - (rng.integers(spare + 1) if rng else spare // 2)).clip(
            0, count - 1
        )
    elif rng:
        frames = np.sort(rng.choice(count, HSFE_FRAMES, replace=False))
    else:
        frames = np.rint(np.linspace(0, count - 1, HSFE_FRAMES)).astype(np.int64)
    return np.asarray(start + frames / _FPS, np.float64)


@dataclass(frozen=True)
class Stream:
    signal: Signal
    times: Callable[[float, float, Generator | None], Seconds]
    compute: Callable[[NDArray[Any]], NDArray[Any]]
    """Of (batch, frames, ...) joints or crops. A crop is worked on by itself, whatever its neighbours."""
    steps: bool = False
    """Whether `compute` looks at the frame before, and so needs every one."""

    def sample(self, series: Series, times: Seconds) -> NDArray[Any]:
        return series.nearest(times) if self.signal == "depth" else series.at(times)


def _from_first_palm(joints: Joints) -> Joints:
    """In decimetres."""
    return 10 * (joints - joints[..., :1, PALM : PALM + 1, :])


def _in_world(joints: Joints) -> Joints:
    """In decimetres from a fixed point before the camera, where a hand usually is."""
    return 10 * (joints - _USUAL_PLACE_M)


def _centre(joints: Joints) -> Floats:
    """Where each crop was taken, in metres."""
    return np.asarray(joints.mean(-2))


def _path(joints: Joints) -> Floats:
    """Where each crop was taken, and the step to it. Neither paper gives its depth network this."""
    centre = _from_first_palm(joints).mean(-2)
    return np.concatenate([centre, np.diff(centre, axis=-2, prepend=centre[..., :1, :])], -1)


STREAMS = {
    "mlf_world_motion": Stream("metric", equal_steps, motion, steps=True),
    "mlf_world_shape": Stream("metric", equal_steps, lambda joints: skeleton_shape(_in_world(joints))),
    "mlf_world_points": Stream("metric", equal_steps, _in_world),
    "mlf_points": Stream("metric", equal_steps, normalise_skeleton),
    "mlf_depth": Stream("depth", equal_steps, about_mode),
    "mlf_centre": Stream("metric", equal_steps, _centre),
    "hsfe_skeleton": Stream("metric", edge_padded, _from_first_palm),
    "hsfe_depth": Stream("depth", edge_padded, about_middle),
    "hsfe_centre": Stream("metric", edge_padded, _centre),
    # The other reading of MLF-LSTM 4.1, in which every feature is of the normalised joints.
    "mlf_motion": Stream(
        "metric", equal_steps, lambda joints: motion(normalise_skeleton(joints)), steps=True
    ),
    "mlf_shape": Stream("metric", equal_steps, lambda joints: skeleton_shape(normalise_skeleton(joints))),
    # Neither paper has these. They are for experiments.
    "unturned_points": Stream("metric", equal_steps, lambda joints: normalise_skeleton(joints, turn=False)),
    "mlf_path": Stream("metric", equal_steps, _path, steps=True),
    "hsfe_path": Stream("metric", edge_padded, _path, steps=True),
}
