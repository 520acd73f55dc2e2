"""Training, scoring and exporting the rows of the papers' tables."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from handcue.errors import InputError
from handcue.hand.regions import Mask
from handcue.recognition.papers.streams import STREAMS
from handcue_training.papers.clips import classes_of
from handcue_training.papers.figures import plot_confusions, plot_masks, plot_pixel_errors
from handcue_training.papers.preset import Preset
from handcue_training.papers.rows import EXPERIMENTS, PUBLISHED_IOU, TABLES, Row
from handcue_training.papers.scoring import clip_scores, decide, search_weight
from handcue_training.papers.serving import export_row, export_segmenter, time_per_gesture_ms
from handcue_training.papers.study import Study, with_depth
from handcue_training.segmentation.examples import Examples, rendered, skeleton_labelled
from handcue_training.segmentation.scores import mean_iou, pixel_error_curve

_SCORED_CROPS = 1000
_SHOWN_CROPS = 12


def tables_of(preset: Preset) -> dict[str, list[Row]]:
    """The rows whose networks the preset has. A network that no table names is a row of its own."""
    networks = [*preset.classifiers, *preset.fusions]
    published = {name for rows in TABLES.values() for row in rows for name in (row.name, *row.members)}
    singles = [Row(name, (name,)) for name in networks if name not in published]
    return {
        title: [row for row in rows if set(row.members) <= set(networks)]
        for title, rows in (TABLES | {"Experiments": singles + EXPERIMENTS}).items()
    }


def choose(preset: Preset, only: Collection[str], depth: bool) -> tuple[list[str], list[Row]]:
    """The segmenters and rows to run: those asked for, or all that the data has signals for."""
    rows = {row.name: row for rows in tables_of(preset).values() for row in rows}
    names = [*preset.segmenters] * depth + [
        name
        for name, row in rows.items()
        if depth
        or not any(spec.segmenter for member in row.members for spec in preset.classifiers_in(member))
    ]
    if unknown := set(only) - set(names):
        raise InputError(
            f"there is no row {min(unknown)!r} for this preset and data: choose from {', '.join(names)}"
        )
    names = [name for name in names if name in only or not only]
    return [name for name in names if name in preset.segmenters], [
        rows[name] for name in names if name in rows
    ]


def reproduce(
    studies: Sequence[Study], segmenters: Sequence[str], rows: Sequence[Row], out: Path
) -> dict[str, Any]:
    """Figures are pooled over the studies, one a fold. The bundles have the first one's networks."""
    out.mkdir(parents=True, exist_ok=True)
    return {
        "segmenters": _score_segmenters(studies, segmenters, out) if segmenters else {},
        "rows": {row.name: _score_row(studies, row, out) for row in rows},
    }


def _score_row(studies: Sequence[Study], row: Row, out: Path) -> dict[str, Any]:
    if row.known_subjects:
        studies = [replace(studies[0], fold=studies[0].fold.with_known_subjects())]
    weights = [_weights(study, row) for study in studies]
    fused = [
        np.average([study.probabilities(name) for name in row.members], 0, shares)
        for study, shares in zip(studies, weights, strict=True)
    ]
    truth = np.concatenate([classes_of(study.fold.test) for study in studies])
    scores = clip_scores(truth, decide(np.concatenate(fused)))
    plot_confusions(row.name, scores, out / f"{row.name}.png")
    export_row(studies[0], row, weights[0], out / row.name)
    takes = with_depth(studies[0].fold.test) or studies[0].fold.test
    time_ms = time_per_gesture_ms(out / row.name, takes, studies[0].device)
    return {"scores": scores, "published": row.published, "weights": weights, "time_ms": time_ms}


def _weights(study: Study, row: Row) -> list[float]:
    if not row.search_weight:
        return [1 / len(row.members)] * len(row.members)
    tuning = replace(study, fold=study.fold.for_tuning())
    first, second = map(tuning.probabilities, row.members)
    weight = search_weight(first, second, classes_of(tuning.fold.test))
    return [weight, round(1 - weight, 3)]


def _score_segmenters(studies: Sequence[Study], names: Sequence[str], out: Path) -> dict[str, Any]:
    sets = [_scored_crops(study) for study in studies]
    report: dict[str, Any] = {
        name: {"published": PUBLISHED_IOU.get(name), "mean_iou": {}, "pixel_errors": {}} for name in names
    }
    for kind in sets[0]:
        shown = {}
        for name in names:
            pairs = [_segment(study, name, crops[kind]) for study, crops in zip(studies, sets, strict=True)]
            truth, predicted = (np.concatenate(column) for column in zip(*pairs, strict=True))
            report[name]["mean_iou"][kind] = mean_iou(truth, predicted)
            report[name]["pixel_errors"][kind] = pixel_error_curve(truth, predicted).tolist()
            shown[name] = predicted[:_SHOWN_CROPS]
        first = sets[0][kind]
        plot_masks(first.crops[:_SHOWN_CROPS], {"labels": first.masks} | shown, out / f"masks-{kind}.png")
    plot_pixel_errors({name: report[name]["pixel_errors"] for name in names}, out / "pixel-errors.png")
    for name in names:
        export_segmenter(studies[0], name, out / name)
    return report


def _scored_crops(study: Study) -> dict[str, Examples]:
    if study.part_labels:
        return {"folder": study.part_labels[1]}
    takes, rng = with_depth(study.fold.parts[1]), np.random.default_rng(0)
    return {
        "rendered": rendered(takes, _SCORED_CROPS, rng),
        "real": skeleton_labelled(takes, _SCORED_CROPS, rng),
    }


def _segment(study: Study, name: str, examples: Examples) -> tuple[Mask, Mask]:
    examples = examples.through(STREAMS[study.preset.segmenters[name].normalisation].compute)
    return examples.masks, study.over_crops(
        study.segmenter(name), examples.crops, lambda x: x.argmax(1).byte()
    )
