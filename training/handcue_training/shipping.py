"""From a run to a finished bundle, and the whole recipe of the shipped one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from handcue.compute import Device
from handcue.recognition.bundle import Bundle
from handcue.recognition.manifest import Calibration
from handcue_training.calibration import calibrate
from handcue_training.datasets.split import ALL, DEVELOPMENT, SCORE_FOLDS
from handcue_training.evaluation.conditions import CONDITIONS
from handcue_training.evaluation.report import clip_report, condition_report, run_streams, stream_report
from handcue_training.export import export, write_manifest
from handcue_training.fitting import fit
from handcue_training.run import Run


def finish(run: Run, folder: Path, calibration: Calibration | None = None) -> Bundle:
    """Export a trained run. Only the development fold has takes that may be used to calibrate it."""
    export(run, folder, calibration)
    if run.fold == DEVELOPMENT and run.judged:
        bundle = Bundle.load(folder, "cpu")
        write_manifest(
            folder, bundle.manifest.model_copy(update={"calibration": calibrate(bundle, run.judged)})
        )
    return Bundle.load(folder, "cpu")


def ship(run: Run, folder: Path, device: Device) -> None:
    """Calibrate on the development fold, score each score fold, then train on everything."""

    def train(fold: str, into: Path, calibration: Calibration | None = None) -> tuple[Run, Bundle]:
        folded = replace(run, fold=fold)
        for name in folded.networks:
            fit(folded, name, device)
        return folded, finish(folded, into, calibration)

    calibration = train(DEVELOPMENT, run.work / DEVELOPMENT)[1].manifest.calibration
    scores: dict[str, Any] = {}
    for fold in SCORE_FOLDS:
        folded, bundle = train(fold, run.work / fold, calibration)
        scores[fold] = {
            "clips": clip_report(bundle, [take for take in folded.judged if take.kind == "recording"]),
            "streams": stream_report(run_streams(bundle, folded.judged)),
            "conditions": condition_report(bundle, folded.judged, CONDITIONS),
        }
    folded, bundle = train(ALL, folder, calibration)
    scores[ALL] = {
        "clips": clip_report(bundle, folded.judged),
        "streams": stream_report(run_streams(bundle, folded.judged)),
    }
    write_manifest(folder, bundle.manifest.model_copy(update={"scores": scores}))
