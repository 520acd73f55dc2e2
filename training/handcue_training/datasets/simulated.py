"""Takes of the synthetic hand, for the styles of gesture and the idle motion that the recordings lack."""

from collections.abc import Sequence

import numpy as np

from handcue.hand.axes import project
from handcue.hand.rendering import render_crop
from handcue.hand.skeleton import PALM, Joints, Seconds
from handcue.hand.trace import Series, Trace
from handcue.sources.labels import Annotation
from handcue.synthetic.errands import errand
from handcue.synthetic.gestures import GESTURES, follow_up, perform
from handcue.synthetic.idling import drift, enter, idle, leave
from handcue.synthetic.kinematics import (
    X,
    Y,
    rotation,
)
from handcue.synthetic.performer import Performer
from handcue_training.datasets.take import Take

_FPS = 20
_CROP_EVERY = 2
# These come in the most styles.
_OFTEN = ("swipe_left", "swipe_right", "swipe_up", "swipe_down", "rotate_cw", "rotate_ccw", "grab")
_MAY_END_OUTSIDE = ("swipe_left", "swipe_right", "swipe_up")


def simulate(seed: int, number: int, labels: Sequence[str], depth: bool) -> Take:
    """A hand that may enter, then idles or makes those of the labels that it knows, and may leave."""
    rng = np.random.default_rng([seed, number])
    p = Performer(rng)
    known = [label for label in (*GESTURES, *_OFTEN) if label in labels]
    enters, leaves = (p.chance(0.3), p.chance(0.3)) if not depth else (False, False)
    if enters:
        enter(p)
    for _ in range(1 if depth else p.pick(1, 1, 1, 2)):
        if known and not depth and p.chance(0.3):
            with errand(p):
                perform(p, p.pick(*known))
        elif known and (depth or p.chance(0.45)):
            perform(p, p.pick(*known))
            for _ in range(0 if depth else p.pick(0, 0, 0, 1, 1, 2)):
                if p.pick(True, True, False):
                    follow_up(p, labels)
                else:
                    drift(p)
        else:
            idle(p)
    if leaves:
        leave(p)
    times = np.arange(0, p.t, 1 / _FPS)
    metric = _seen_from_elsewhere(p, p.joints(times) + _sway(rng, times))
    seen = _in_view(p, times, metric)
    trace: Trace = {
        "image": Series(times[seen], project(metric[seen])),
        "metric": Series(times[seen], metric[seen]),
    }
    if depth:
        crops = {
            i: crop for i in range(0, len(times), _CROP_EVERY) if (crop := render_crop(metric[i])) is not None
        }
        trace["depth"] = Series(times[list(crops)], np.stack(list(crops.values())))
    annotations = tuple(Annotation(s.label, s.start, s.end, s.fingers) for s in p.strokes)
    return Take(f"synthetic/{number}", "synthetic", times, trace, "right", annotations)


def _sway(rng: np.random.Generator, times: Seconds) -> Joints:
    """A held hand drifts by millimetres and trembles by less."""
    hertz = np.array([0.2, 0.5, 1.1, 2.3, 5.0, 8.0])[:, None] * rng.uniform(0.7, 1.3, (6, 3))
    metres = np.array([5, 3, 1.2, 0.6, 0.7, 0.7])[:, None] * 1e-3 * rng.exponential(0.6, (6, 3)).clip(0, 2.5)
    waves = metres * np.sin(2 * np.pi * (hertz * times[:, None, None] + rng.random((6, 3))))
    return np.asarray(waves.sum(1)[:, None], np.float32)


def _seen_from_elsewhere(p: Performer, metric: Joints) -> Joints:
    """Nobody stands square to the camera, and few cameras are level."""
    turn = rotation(X, p.between(-22, 22)) @ rotation(Y, p.between(-18, 18))
    moved = np.asarray((metric - p.home) @ turn + p.home, np.float32)
    moved[..., 2] = np.maximum(moved[..., 2], 0.05)
    return moved


def _in_view(p: Performer, times: Seconds, metric: Joints) -> np.typing.NDArray[np.bool_]:
    """Some swipes end outside the picture. Not downward ones: that is a hand being lowered."""
    seen = np.ones(len(metric), np.bool_)
    stroke = p.strokes[-1] if p.strokes else None
    if stroke and stroke.label in _MAY_END_OUTSIDE and p.chance(0.25):
        first, last = times[:-1].searchsorted([stroke.start, stroke.end])
        travel = metric[last, PALM] - metric[first, PALM]
        if travel @ travel > 0.15**2:
            seen[first:] = (metric[first:, PALM] - metric[first, PALM]) @ travel < p.between(0.6, 0.95) * (
                travel @ travel
            )
    return seen
