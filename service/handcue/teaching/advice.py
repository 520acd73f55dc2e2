"""What is wrong with a gesture that has just been taught."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import spot
from handcue.teaching.examples import Example, Taught
from handcue.teaching.poses import held_state, pose_points, same_fingers
from handcue.teaching.repertoire import Repertoire, movement_of

ENOUGH_EXAMPLES = 3
# Two examples agree above the first total, and never below the second. Between those they must be within
# the shortfall of the best pair. Those of a pose must have the same fingers, or else pass both tests.
_AGREEING, _UNLIKE, _SHORTFALL = 1.0, -5.0, 7.0
# Where the best pair is very alike, a total this far below it disagrees, however high it is.
_FAR_SHORT = 13.0


@dataclass(frozen=True, slots=True)
class Advice:
    kind: Literal["few", "disagree", "alike"]
    message: str
    examples: tuple[int, ...] = ()
    """Those that are unlike the others, counted from 1."""
    like: str | None = None
    """The gesture that it is too like."""


def advise(gesture: Taught, bundle: Bundle, others: Repertoire) -> list[Advice]:
    advice, count = [], len(gesture.examples)
    if count < ENOUGH_EXAMPLES:
        advice.append(
            Advice("few", f"it will often be missed with {count} of {ENOUGH_EXAMPLES} examples: give more")
        )
    if odd := odd_ones(gesture):
        which = (
            "the examples disagree with each other"
            if len(odd) == count
            else f"the other examples disagree with number {' and '.join(map(str, odd))}"
        )
        advice.append(
            Advice("disagree", f"{which}: perform it the same way each time, and teach it again", odd)
        )
    # One example in three may be read as something else by chance.
    found = Counter(label for each in gesture.examples for label in _read_as(each, bundle, others))
    return advice + [
        Advice(
            "alike", f"it is too like {label}, and one may be taken for the other: make it differ", like=label
        )
        for label, times in found.most_common()
        if 2 * times > count
    ]


def built_in_found(gesture: Taught, bundle: Bundle) -> tuple[str, ...]:
    return tuple(
        sorted({label for each in gesture.examples for label in _read_as(each, bundle, Repertoire())})
    )


def odd_ones(gesture: Taught) -> tuple[int, ...]:
    totals = movement_of(gesture, gesture.examples[0].side).agreement
    pairs = (totals + totals.T) / 2
    best = pairs.max(where=~np.eye(len(pairs), dtype=np.bool_), initial=-np.inf)
    agree = pairs > max(np.clip(best - _SHORTFALL, _UNLIKE, _AGREEING), best - _FAR_SHORT)
    if gesture.kind == "pose":
        points = np.array([pose_points(held_state(example)) for example in gesture.examples])
        agree = (pairs > max(_AGREEING, best - _SHORTFALL)) | same_fingers(points[:, None], points)
    np.fill_diagonal(agree, False)
    return tuple((np.flatnonzero(~agree.any(1)) + 1).tolist()) if len(agree) > 1 else ()


def _read_as(example: Example, bundle: Bundle, others: Repertoire) -> set[str]:
    return {
        event.label for event in spot(bundle, example.frames(), None, others) if isinstance(event, Gesture)
    }
