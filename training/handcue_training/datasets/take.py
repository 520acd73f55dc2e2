"""One labelled sequence or recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from handcue.hand.frame import Frame, Hand, Side
from handcue.hand.skeleton import Seconds
from handcue.hand.trace import Trace, mirror_image, trace_of, vote_side
from handcue.recognition.identity import main_hand
from handcue.sources.labels import Annotation

Kind = Literal["sequence", "recording", "synthetic"]
# Labels are written to the millisecond, and may stop at a frame's start or its end.
_WHOLE_S = 0.1


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    """Its path from the data folder's own name on, with no suffix."""
    kind: Kind
    times: Seconds
    """Of every frame, with or without a hand."""
    trace: Trace
    """Of the canonical right hand. Empty if no hand is ever seen."""
    side: Side
    annotations: tuple[Annotation, ...]
    """As the performer would name them, so mirrored against `trace` for a left hand."""
    official_test: bool = False

    @property
    def is_clip(self) -> bool:
        """Whether one label covers all of it, and so says nothing about when the gesture happens."""
        if len(self.annotations) != 1:
            return False
        only = self.annotations[0]
        return bool(only.start <= self.times[0] + _WHOLE_S and only.end >= self.times[-1] - _WHOLE_S)

    @property
    def seen_share(self) -> float:
        return len(self.trace["image"].t) / len(self.times) if self.trace else 0.0

    @property
    def data_set(self) -> str:
        """The nearest folder above it that is not a person's or part of the DHG layout."""
        layout = ("gesture_", "finger_", "subject_", "person_")
        return next((part for part in self.name.split("/")[-2::-1] if not part.startswith(layout)), "data")

    @property
    def person(self) -> str:
        return next((part for part in self.name.split("/") if part.startswith(("subject_", "person_"))), "")

    def frames(self) -> list[Frame]:
        """As its source gave them, for the one hand that was kept."""
        trace = mirror_image(self.trace) if self.side == "left" else self.trace
        at = {
            signal: dict(zip(series.t.tolist(), series.values, strict=True))
            for signal, series in trace.items()
        }
        image, metric, crops = at.get("image", {}), at.get("metric", {}), at.get("depth", {})
        return [
            Frame(t, (Hand(image[t], metric.get(t), crops.get(t), self.side),) if t in image else ())
            for t in self.times.tolist()
        ]


def take_of(name: str, kind: Kind, frames: Sequence[Frame], annotations: Sequence[Annotation]) -> Take:
    sightings = main_hand(frames)
    side = vote_side(hand for _, hand in sightings)
    return Take(
        name,
        kind,
        np.array([frame.t for frame in frames]),
        trace_of(sightings, side),
        side,
        tuple(annotations),
    )
