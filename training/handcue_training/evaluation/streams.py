"""Live recognition on labelled takes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Tuning, spot
from handcue_training.datasets.take import Take
from handcue_training.evaluation.conditions import stream_of
from handcue_training.evaluation.scoring import Outcome, score

# A clip in which the tracker mostly lost the hand measures the tracker.
_MIN_SEEN_SHARE = 0.75


@dataclass(frozen=True)
class Result:
    take: Take
    events: list[Gesture]
    outcome: Outcome


def scorable(takes: Iterable[Take]) -> list[Take]:
    return [take for take in takes if not take.is_clip or take.seen_share >= _MIN_SEEN_SHARE]


def run_stream(
    bundle: Bundle, take: Take, condition: str = "recorded", tuning: Tuning | None = None
) -> Result:
    events = [
        event for event in spot(bundle, stream_of(take, condition), tuning) if isinstance(event, Gesture)
    ]
    return Result(
        take, events, score(take.annotations, events, bundle.labels, (take.times[0], take.times[-1]))
    )


def totals(results: Sequence[Result]) -> dict[str, Any]:
    """Counts, from which every rate follows."""
    gestures = [result for result in results if result.outcome.correct or result.outcome.missed]
    quiet = [r for r in results if not (r.outcome.correct or r.outcome.missed) and r.outcome.idle_s > 0]
    delays = [
        event.t - truth.end for r in results if not r.take.is_clip for truth, event in r.outcome.correct
    ]
    return {
        "gestures": sum(len(r.outcome.correct) + len(r.outcome.missed) for r in gestures),
        "correct": sum(len(result.outcome.correct) for result in results),
        "false": sum(len(result.outcome.false) for result in results),
        "minutes": round(sum(float(r.take.times[-1] - r.take.times[0]) for r in results) / 60, 2),
        "idle_false": sum(result.outcome.idle_false for result in results),
        "idle_minutes": round(sum(float(result.outcome.idle_s) for result in results) / 60, 2),
        "quiet_takes": len(quiet),
        "quiet_takes_fired": sum(bool(result.outcome.false) for result in quiet),
        "median_delay_s": round(float(np.median(delays)), 3) if delays else None,
    }


def totals_by(results: Sequence[Result], key: Callable[[Take], str]) -> dict[str, dict[str, Any]]:
    groups = sorted({key(result.take) for result in results})
    return {group: totals([result for result in results if key(result.take) == group]) for group in groups}


def by_label(results: Sequence[Result]) -> dict[str, dict[str, int]]:
    correct = Counter(truth.label for result in results for truth, _ in result.outcome.correct)
    missed = Counter(truth.label for result in results for truth in result.outcome.missed)
    false = Counter(event.label for result in results for event in result.outcome.false)
    return {
        label: {"gestures": correct[label] + missed[label], "correct": correct[label], "false": false[label]}
        for label in sorted(correct + missed + false)
    }
