"""All of a bundle's figures on some takes, as counts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from rich.progress import track

from handcue.recognition.bundle import Bundle
from handcue_training.datasets.take import Take
from handcue_training.evaluation.clips import MEMBER_SETS, classify_clips, clip_totals
from handcue_training.evaluation.conditions import with_noisy_depth
from handcue_training.evaluation.streams import Result, by_label, run_stream, scorable, totals, totals_by

_CONFIDENCE_BANDS = (0.0, 0.7, 0.9, 1.01)


def run_streams(bundle: Bundle, takes: Iterable[Take], condition: str = "recorded") -> list[Result]:
    return [run_stream(bundle, take, condition) for take in track(scorable(takes), f"streams ({condition})")]


def clip_report(bundle: Bundle, takes: Iterable[Take]) -> dict[str, Any]:
    """By data set: the DHG layouts by which members may vote, and recordings also with rendered depth."""
    takes, report = [take for take in scorable(takes) if take.is_clip], {}
    for data_set in sorted({take.data_set for take in takes}):
        chosen = [take for take in takes if take.data_set == data_set]
        for member_set in MEMBER_SETS if chosen[0].kind == "sequence" else ["all"]:
            if pairs := classify_clips(bundle, chosen, member_set):
                report[f"{data_set}, {member_set} members"] = clip_totals(pairs)
        if chosen[0].kind == "recording" and (pairs := classify_clips(bundle, map(with_noisy_depth, chosen))):
            report[f"{data_set}, with noisy depth"] = clip_totals(pairs)
    return report


def stream_report(results: Sequence[Result]) -> dict[str, Any]:
    data_sets = totals_by(results, lambda take: take.data_set)
    return {
        "data_sets": data_sets,
        "people": totals_by(
            [r for r in results if r.take.person], lambda take: f"{take.data_set}/{take.person}"
        ),
        "labels": {name: by_label([r for r in results if r.take.data_set == name]) for name in data_sets},
        "confidence": _reliability(results),
    }


def condition_report(bundle: Bundle, takes: Iterable[Take], conditions: Iterable[str]) -> dict[str, Any]:
    """All recordings pooled. The DHG layouts are left out, since they would outnumber them."""
    recordings = [take for take in takes if take.kind == "recording"]
    return {condition: totals(run_streams(bundle, recordings, condition)) for condition in conditions}


def judged_events(results: Sequence[Result]) -> list[tuple[float, bool]]:
    """The confidence of each event that was scored, and whether it was correct."""
    correct = [(event.confidence, True) for result in results for _, event in result.outcome.correct]
    return correct + [(event.confidence, False) for result in results for event in result.outcome.false]


def _reliability(results: Sequence[Result]) -> dict[str, Any]:
    events, bands = judged_events(results), {}
    for low, high in pairwise(_CONFIDENCE_BANDS):
        if band := [(confidence, right) for confidence, right in events if low <= confidence < high]:
            bands[f"{low} to {min(high, 1.0)}"] = {
                "events": len(band),
                "correct": sum(right for _, right in band),
                "mean_confidence": round(sum(confidence for confidence, _ in band) / len(band), 3),
            }
    return bands
