"""Whole-clip classification on labelled takes."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import classify_trace
from handcue.recognition.events import Classification
from handcue.recognition.manifest import Member
from handcue.sources.labels import Annotation
from handcue_training.datasets.take import Take

MEMBER_SETS: dict[str, Callable[[Member], bool]] = {
    "all": lambda member: True,
    "skeleton": lambda member: "depth" not in member.signals,
    "realsense_live": lambda member: member.live_weight > 0,
    "webcam": lambda member: member.confirms,
}


def classify_clips(
    bundle: Bundle, takes: Iterable[Take], member_set: str = "all"
) -> list[tuple[Annotation, Classification]]:
    """Of the takes that are a clip of one of the bundle's labels."""
    members = list(filter(MEMBER_SETS[member_set], bundle.manifest.members))
    return [
        (take.annotations[0], classify_trace(bundle, take.trace, take.side, members))
        for take in takes
        if take.is_clip and take.trace and take.annotations[0].label in bundle.labels
    ]


def clip_totals(pairs: list[tuple[Annotation, Classification]]) -> dict[str, Any]:
    confusions = Counter(
        f"{truth.label} as {found.label}" for truth, found in pairs if found.label != truth.label
    )
    right = [(truth, found) for truth, found in pairs if found.label == truth.label]
    return {
        "clips": len(pairs),
        "label_correct": len(right),
        "fingers_too": sum(found.fingers == truth.fingers for truth, found in right)
        if pairs[0][0].fingers
        else None,
        "called_no_gesture": sum(not found.gesture for _, found in pairs),
        "commonest_errors": dict(confusions.most_common(3)),
    }
