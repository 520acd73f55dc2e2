"""Our figures beside the papers', in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from handcue_training.evaluation.tables import print_table
from handcue_training.labels import BUILT_IN
from handcue_training.papers.rows import Row

_HEADLINES = ("skeleton_pyramids", "depth_shape", "all", "joint_fine_tuning")


def print_results(report: Mapping[str, Any], tables: Mapping[str, Sequence[Row]]) -> None:
    segmenters, results = report["segmenters"], report["rows"]
    kinds = list(next(iter(segmenters.values()))["mean_iou"]) if segmenters else []
    print_table(
        ("MLF-LSTM table 5", *(f"Mean IoU, {kind} crops" for kind in kinds), "Paper, on FingerPaint"),
        (
            (name, *(f"{100 * iou:.1f}" for iou in each["mean_iou"].values()), each["published"] or "")
            for name, each in segmenters.items()
        ),
    )
    for title, rows in tables.items():
        print_table(
            (title, "14 classes", "Paper", "28 classes", "Paper", "ms"),
            (_cells(row, results[row.name]) for row in rows if row.name in results),
        )
    if shown := [name for name in _HEADLINES if name in results] or list(results)[-len(_HEADLINES) :]:
        columns = [results[name]["scores"]["14"]["per_class"] for name in shown]
        print_table(
            ("Class", *shown),
            (
                (label, *("" if share is None else f"{100 * share:.1f}" for share in shares))
                for label, *shares in zip(BUILT_IN, *columns, strict=True)
            ),
        )


def _cells(row: Row, result: Mapping[str, Any]) -> list[str]:
    cells = [row.name]
    for score, published in zip(result["scores"].values(), row.published or (None, None), strict=True):
        cells += [
            f"{100 * score['right'] / score['clips']:.2f} ({score['right']})",
            f"{published:.2f}" if published else "",
        ]
    return [*cells, f"{result['time_ms']:.1f}"]
