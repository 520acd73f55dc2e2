"""Finding the stroke itself within a label that is only a cue, or covers a whole clip.

These times are model-labelled. They are used for training, and never for scoring.
"""

from collections.abc import Callable

import numpy as np

from handcue.hand.skeleton import MIDDLE_KNUCKLE, TIPS, WRIST, Joints, norm, palm_size
from handcue.hand.trace import Trace

_Measure = np.typing.NDArray[np.floating]

_STEP_S = 1 / 30
# A performer who knows that a cue is coming starts before it, and one who does not lags it.
_EARLY_S, _LATE_S = 0.45, 0.5
# A stroke lasts for as long as it goes at this share of its top speed.
_PACE = 0.18
_LEAST_PUSH_M = 0.03
# A turn in the picture that is both smaller and briefer than this is the tracker's noise.
_CLEAR_TURN, _CLEAR_TURN_STEPS = 0.7, 10
# A movement goes this far in each coarse step, and this far in all.
_COARSE_STEP_S, _MOVING_PALMS, _FAR_PALMS, _MOST_STEPS = 0.1, 0.12, 0.6, 15


def _along(axis: int, sign: int) -> Callable[[Joints], _Measure]:
    return lambda image: (
        sign * image[:, [MIDDLE_KNUCKLE, *TIPS[1:3]], axis].mean(1) / np.median(palm_size(image))
    )


def _openness(image: Joints) -> _Measure:
    reach = (
        norm(image[:, TIPS[1:]] - image[:, [WRIST]]).mean(1) + norm(image[:, TIPS[1]] - image[:, TIPS[0]]) / 2
    )
    return np.asarray(reach / palm_size(image))


def _nearness(image: Joints) -> _Measure:
    """Smoothed, since a hand's apparent size is noisy."""
    nearness = np.log(palm_size(image)) - image[:, TIPS[1], 2] / 2
    return np.convolve(np.pad(nearness, 2, "edge"), np.ones(5, np.float32) / 5, "valid")


def _push(metric: Joints) -> _Measure:
    """Forwards and down: a tap from the wrist is not over until the fingertips have dipped."""
    return np.asarray(-metric[:, TIPS[1:3], 1:].mean(1).sum(-1))


def _anticlockwise(image: Joints) -> _Measure:
    spokes = image[..., 0] + 1j * image[..., 1]
    spokes -= spokes.mean(1, keepdims=True)
    return np.cumsum(np.r_[0, np.angle((spokes[1:] * spokes[:-1].conj()).sum(1))], dtype=np.float32)


# For each label, a measure that rises during its stroke, and the least rise that counts as one.
_PROGRESS: dict[str, tuple[Callable[[Joints], _Measure], float]] = {
    "swipe_right": (_along(0, 1), 0.45),
    "swipe_left": (_along(0, -1), 0.45),
    "swipe_up": (_along(1, 1), 0.4),
    "swipe_down": (_along(1, -1), 0.4),
    "tap": (_nearness, 0.13),
    "expand": (_openness, 0.3),
    "pinch": (lambda image: -_openness(image), 0.3),
    "grab": (lambda image: -_openness(image), 0.4),
    "rotate_ccw": (_anticlockwise, 0.45),
    "rotate_cw": (lambda image: -_anticlockwise(image), 0.45),
}


def is_one_stroke(label: str) -> bool:
    return label in _PROGRESS


def find_stroke(trace: Trace, label: str, start: float, end: float) -> tuple[float, float] | None:
    """When the hand makes this one-stroke gesture; None if it does not show."""
    image = trace["image"]
    times = np.arange(max(start - _EARLY_S, image.t[0]), min(end + _LATE_S, image.t[-1]), _STEP_S)
    if len(times) < 4:
        return None
    measure, least = _PROGRESS[label]
    if label == "tap" and "metric" in trace:
        image, measure, least = trace["metric"], _push, _LEAST_PUSH_M
    progress = np.convolve(np.pad(measure(image.at(times)), 1, "edge"), [0.25, 0.5, 0.25], "valid")
    top_speed = np.sort(np.diff(progress))[-3:].mean()
    surplus = progress - _PACE * max(top_speed, 0) * np.arange(len(times))
    last = int((surplus - np.minimum.accumulate(surplus)).argmax())
    first = int(surplus[: last + 1].argmin())
    if label.startswith("rotate") and last - first < _CLEAR_TURN_STEPS:
        least = _CLEAR_TURN
    if progress[last] - progress[first] < least or times[first] > end:
        return None
    return float(times[first]), float(times[last])


def find_movements(trace: Trace) -> list[tuple[float, float]]:
    """Every span of about a stroke's length in which the fingertips go far without a pause."""
    image = trace["image"]
    times = np.arange(image.t[0], image.t[-1], _COARSE_STEP_S)
    joints = image.at(times)
    steps = norm(np.diff(joints[:, TIPS, :2], axis=0)).mean(1) / palm_size(joints[1:])
    edges = np.flatnonzero(np.diff(np.r_[False, steps > _MOVING_PALMS, False])).reshape(-1, 2)
    return [(times[a], times[b]) for a, b in edges if steps[a:b].sum() > _FAR_PALMS and b - a < _MOST_STEPS]
