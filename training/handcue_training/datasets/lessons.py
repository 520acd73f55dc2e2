"""A take as training sees it: canonical labels, strokes, and the spans that teach nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from handcue.hand.trace import Series, Trace
from handcue.recognition.events import Fingers
from handcue_training.datasets.split import is_look_alike, is_reserved
from handcue_training.datasets.strokes import find_movements, find_stroke, is_one_stroke
from handcue_training.datasets.take import Take
from handcue_training.labels import mirror

AFTERMATH_S = 2.0
"""How long after a gesture the hand may still be returning from it."""
# A clip's gesture may well have happened while the hand was lost.
_MIN_SEEN_SHARE = 0.55
_LONG_CLIP_S, _LEAVING_S = 1.8, 0.35


@dataclass(frozen=True, slots=True)
class Mark:
    label: int
    fingers: Fingers | None
    start: float
    end: float
    exact: bool
    """False if the gesture lies somewhere within these times."""


@dataclass(frozen=True, eq=False)
class Lesson:
    take: Take
    marks: tuple[Mark, ...]
    unknown: tuple[tuple[float, float], ...]
    """Spans that are neither a gesture to learn nor known to be none."""

    @property
    def trace(self) -> Trace:
        return self.take.trace

    @property
    def span(self) -> tuple[float, float]:
        times = self.trace["image"].t
        return float(times[0]), float(times[-1])

    @cached_property
    def idle_strokes(self) -> list[tuple[float, float]]:
        """The movements that are surely no gesture."""
        return [span for span in find_movements(self.trace) if self.is_quiet(*span)]

    def is_quiet(self, start: float, end: float) -> bool:
        """Whether the span surely holds no gesture and no return from one."""
        busy = [*self.unknown, *((mark.start, mark.end + AFTERMATH_S) for mark in self.marks)]
        return all(end <= first or start >= last for first, last in busy)


def _before_leaving(take: Take) -> Trace:
    """A long recorded clip ends with the hand on its way back, which can outdo the gesture itself."""
    image = take.trace["image"]
    if take.kind != "recording" or not take.is_clip or image.t[-1] - image.t[0] < _LONG_CLIP_S:
        return take.trace
    kept = image.t < image.t[-1] - _LEAVING_S
    return take.trace | {"image": Series(image.t[kept], image.values[kept])}


def lesson_of(take: Take, labels: Sequence[str]) -> Lesson | None:
    """None if nothing can be learned from the take."""
    if not take.trace or len(take.trace["image"].t) < 5:
        return None
    marks, unknown = [], []
    for annotation in take.annotations:
        label = mirror(annotation.label) if take.side == "left" else annotation.label
        span: tuple[float, float] | None = (annotation.start, annotation.end)
        if label not in labels:
            if is_look_alike(label) or is_reserved(label):
                unknown.append((annotation.start - 0.5, annotation.end + 1.2))
            continue
        stroke = None
        if is_one_stroke(label) and take.kind != "synthetic":
            stroke = find_stroke(_before_leaving(take), label, annotation.start, annotation.end)
            # A recording whose swipe does not show has a missed cue or lost frames.
            span = stroke or (None if take.kind == "recording" and label.startswith("swipe") else span)
        if span is None or (take.is_clip and take.seen_share < _MIN_SEEN_SHARE):
            unknown.append((annotation.start - 0.5, annotation.end + AFTERMATH_S))
        else:
            exact = stroke is not None or take.kind == "synthetic"
            marks.append(Mark(labels.index(label), annotation.fingers, *span, exact))
    return None if take.is_clip and unknown else Lesson(take, tuple(marks), tuple(unknown))
