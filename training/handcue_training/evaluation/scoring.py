"""Matching a stream's events with its true gestures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from handcue.recognition.events import Gesture
from handcue.sources.labels import Annotation
from handcue_training.datasets.split import is_look_alike

GRACE_S = 1.0


@dataclass(frozen=True)
class Outcome:
    correct: list[tuple[Annotation, Gesture]]
    missed: list[Annotation]
    false: list[Gesture]
    idle_false: int
    """Those of the false events that are not during a true gesture or the second after it."""
    idle_s: float


def score(
    annotations: Sequence[Annotation],
    events: Sequence[Gesture],
    labels: Collection[str],
    span: tuple[float, float],
) -> Outcome:
    """An event is correct if it has an unmatched gesture's label, from its start to a second past its end.

    Every other event is false, except during a look-alike and the second after it.
    """
    gestures = [annotation for annotation in annotations if annotation.label in labels]
    excused = [a for a in annotations if a.label not in labels and is_look_alike(a.label)]
    missed, correct, false = list(gestures), [], []
    for event in events:
        if truth := next((a for a in missed if a.label == event.label and _during(a, event)), None):
            missed.remove(truth)
            correct.append((truth, event))
        elif not any(_during(annotation, event) for annotation in excused):
            false.append(event)
    idle_false = sum(not any(_during(gesture, event) for gesture in gestures) for event in false)
    idle_s, (reached, last) = 0.0, span
    for busy in sorted(gestures + excused, key=lambda annotation: annotation.start):
        idle_s += max(min(busy.start, last) - reached, 0)
        reached = max(reached, busy.end + GRACE_S)
    return Outcome(correct, missed, false, idle_false, idle_s + max(last - reached, 0))


def _during(annotation: Annotation, event: Gesture) -> bool:
    return annotation.start <= event.t <= annotation.end + GRACE_S
