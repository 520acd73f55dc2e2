"""Scores teaching on the live path, beside the baseline."""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handcue.hand.frame import Frame
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Tuning, spot
from handcue.teaching.advice import odd_ones
from handcue.teaching.examples import Taught
from handcue.teaching.library import Library
from handcue.teaching.poses import kind_of
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.stock import STOCK
from handcue_training.datasets.take import Take
from handcue_training.evaluation.conditions import stream_of
from handcue_training.evaluation.scoring import GRACE_S, score
from handcue_training.evaluation.streams import scorable
from handcue_training.teaching.baseline import Baseline, Distances
from handcue_training.teaching.trials import Part, judged, trials

_THRESHOLDS = np.geomspace(0.4, 6, 28).tolist()
_STOCK_NAMES = {
    "thumb_up": "thumb_up", "show_two": "victory", "two": "victory", "show_one": "pointing_up",
    "one": "thumb_up", "sign_iloveyou": "i_love_you", "menu": "open_palm",
}  # fmt: skip
"""The data's held poses by their stock names, model-labelled. SHREC'21 counts from the thumb."""
_QUIET_ROWS = {"signs": "recordings, signs taught", "nvgesture": "nvgesture, own built-in"}
"""Where the same taught gestures must stay silent."""
_TIMED_TAKES, _TIMINGS = 3, 3


def _gestures(
    bundle: Bundle, frames: Iterable[Frame], taught: Repertoire, stock: bool = False
) -> list[Gesture]:
    return [
        event for event in spot(bundle, frames, Tuning(poses=stock), taught) if isinstance(event, Gesture)
    ]


def tally(
    take: Take, events: Sequence[Gesture], taught: Collection[str], built_in: Collection[str]
) -> Counter[str]:
    """False are wrong events with a taught label, and any other event during a taught gesture."""
    outcome = score(take.annotations, events, [*taught, *built_in], (take.times[0], take.times[-1]))
    truths = [truth for truth in take.annotations if truth.label in taught]
    false = [
        event
        for event in outcome.false
        if event.label in taught or any(a.start <= event.t <= a.end + GRACE_S for a in truths)
    ]
    correct = sum(truth.label in taught for truth, _ in outcome.correct)
    return Counter(
        gestures=len(truths),
        correct=correct,
        false=len(false),
        false_built_in=sum(event.label not in taught for event in false),
        built_in=sum(truth.label in built_in for truth in take.annotations),
        built_in_found=len(outcome.correct) - correct,
        seconds=round(float(np.ptp(take.times))),
    )


def _errors(counts: Counter[str]) -> int:
    return counts["gestures"] - counts["correct"] + counts["false"]


@dataclass
class _Row:
    counts: Counter[str] = field(default_factory=Counter)
    confusions: Counter[str] = field(default_factory=Counter)
    baseline: list[tuple[Take, Distances, Collection[str]]] = field(default_factory=list)

    @cached_property
    def baseline_errors(self) -> NDArray[np.int64]:
        """At each of `_THRESHOLDS`. The baseline has no built-in gestures to contend with."""
        by_take = [
            [_errors(tally(take, each.events(limit), names, ())) for limit in _THRESHOLDS]
            for take, each, names in self.baseline
        ]
        return np.asarray(np.sum(by_take, 0), np.int64)

    @property
    def errors(self) -> int:
        lost = self.counts["built_in_found_untaught"] - self.counts["built_in_found"]
        return _errors(self.counts) + max(lost, 0)

    def report(self, quiet: _Row | None) -> dict[str, Any]:
        """The baseline gets the best threshold in hindsight: for this row alone, and for it with `quiet`."""
        report: dict[str, Any] = {**self.counts, "errors": self.errors}
        if self.counts["gestures"]:
            report["baseline_errors"] = int(self.baseline_errors.min())
        if quiet:
            report["errors_with_quiet"] = self.errors + quiet.errors
            report["baseline_errors_with_quiet"] = int((self.baseline_errors + quiet.baseline_errors).min())
        return report | {"commonest_errors": dict(self.confusions.most_common(10))}


def evaluate(bundle: Bundle, takes: Sequence[Take], part: Part, draws: int) -> dict[str, Any]:
    rows: dict[str, _Row] = defaultdict(_Row)
    teaching_s, warnings, largest = [], Counter[str](), Repertoire()

    @cache
    def found_untaught(take: Take) -> int:
        events = _gestures(bundle, stream_of(take, "recorded"), Repertoire())
        return tally(take, events, (), bundle.labels)["built_in_found"]

    for trial in trials(takes, part, draws):
        with tempfile.TemporaryDirectory() as folder:
            library = Library(bundle, Path(folder))
            for name, clips in trial.examples.items():
                start = time.process_time()
                summary = library.teach(name, clips)
                teaching_s.append(time.process_time() - start)
                warnings.update([summary.kind, *{advice.kind for advice in summary.warnings}])
            taught = library.current()
        warnings.update(_spoiled(taught.gestures))
        largest, baseline = max(largest, taught, key=lambda each: len(each.names)), Baseline(taught.gestures)
        for name, judges in trial.judges.items():
            row = rows[name]
            for take in judges:
                frames = stream_of(take, "recorded")
                events = _gestures(bundle, frames, taught)
                counts = tally(take, events, taught.names, bundle.labels)
                if counts["built_in"]:
                    counts["built_in_found_untaught"] = found_untaught(take)
                row.baseline.append((take, baseline.distances(frames, take.side), taught.names))
                if take.is_clip and _errors(counts):
                    row.confusions[f"{take.annotations[0].label}: {' '.join(e.label for e in events)}"] += 1
                row.counts.update(counts)
    return {
        "rows": {name: row.report(rows.get(_QUIET_ROWS.get(name, ""))) for name, row in rows.items()},
        "taught": dict(warnings),
        "teaching_cpu_s": {
            "median": round(float(np.median(teaching_s)), 2),
            "most": round(max(teaching_s), 2),
        },
        "cost": _cost(bundle, judged(takes, part), largest),
    }


def _spoiled(gestures: Sequence[Taught]) -> Counter[str]:
    """How often `disagree` names an example that was swapped for one of the next gesture's."""
    counts = Counter[str]()
    for gesture, other in pairwise(gestures):
        examples = (*gesture.examples[:-1], other.examples[0])
        odd = odd_ones(Taught(gesture.name, kind_of(examples), examples))
        counts.update(spoiled=1, spoiled_and_named=len(examples) in odd)
    return counts


def _cost(bundle: Bundle, takes: Sequence[Take], taught: Repertoire) -> dict[str, float]:
    """CPU milliseconds a frame on continuous streams, resampled by the recogniser from their own rate."""
    streams = [take for take in takes if not take.is_clip][:_TIMED_TAKES]
    runs = [take.frames()[:2000] for take in streams]

    def timed(repertoire: Repertoire) -> float:
        start = time.process_time()
        for frames in runs:
            _gestures(bundle, frames, repertoire)
        return 1000 * (time.process_time() - start) / sum(map(len, runs))

    without, with_them = np.min([[timed(Repertoire()), timed(taught)] for _ in range(_TIMINGS)], 0).tolist()
    return {"gestures": len(taught.names), "untaught_ms": round(without, 3), "taught_ms": round(with_them, 3)}


def evaluate_stock(bundle: Bundle, takes: Sequence[Take], part: Part) -> dict[str, dict[str, int]]:
    """For each pose in the data: how often it is there, is reported, and another stock pose is too."""
    signs = [
        take for take in takes if take.data_set == "signs" and take.person == "person_3" and part != "score"
    ]
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for take in scorable([*judged(takes, part), *signs]):
        labels = [a for a in take.annotations if a.label in _STOCK_NAMES]
        events = _gestures(bundle, stream_of(take, "recorded"), Repertoire(), True) if labels else []
        for truth in labels:
            found = [
                e.label for e in events if e.label in STOCK and truth.start <= e.t <= truth.end + GRACE_S
            ]
            right = _STOCK_NAMES[truth.label] in found
            rows[f"{take.data_set} {truth.label}"].update(poses=1, correct=right, false=len(found) - right)
    return {name: {key: int(count) for key, count in counts.items()} for name, counts in sorted(rows.items())}
