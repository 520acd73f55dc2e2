"""The commands that read files."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handcue.cli.errors import complain, printable
from handcue.errors import HandcueError
from handcue.server.messages import GestureMessage, Model, Verdict, report_gestures
from handcue.settings import InputOptions, ModelSettings, PoseOptions, SpotSettings, ZoneOptions
from handcue.sources.files import read_frames

if TYPE_CHECKING:
    from handcue.recognition.bundle import Bundle
    from handcue.teaching.library import Library

# Typer's own check of a path would stop at the first bad one.
Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH", help="Files or sequence folders.", readable=False, show_default=False),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


class ClassifySettings(ModelSettings, PoseOptions):
    pass


def classify(
    paths: Paths,
    options: InputOptions,
    within: ZoneOptions,
    settings: ClassifySettings,
    as_json: AsJson = False,
) -> None:
    """Name the one gesture in each table, sequence folder, zip, recording or video."""
    from handcue.teaching import clips

    reading = options.reading(settings.hand_models, within.zone(), settings.device)
    bundle = settings.load_bundle()
    taught = open_library(bundle)

    def show(path: Path) -> None:
        verdict = Verdict(
            **asdict(clips.classify(bundle, read_frames(path, reading), taught, settings.poses))
        )
        words = _named(verdict) if verdict.gesture else f"no gesture; the nearest is {_named(verdict)}"
        _print(path, verdict if as_json else words)

    _for_each(paths, show)


def spot(paths: Paths, options: InputOptions, settings: SpotSettings, as_json: AsJson = False) -> None:
    """Find every gesture in recordings, videos, .bag or .db3 files, as the live path would."""
    from handcue.recognition import recognizer

    tuning = settings.tuning()
    reading = options.reading(settings.hand_models, tuning.zone, settings.device)
    bundle = settings.load_bundle()
    taught = open_library(bundle)
    recognizer.Recognizer(bundle, tuning, taught)  # Refuses an unknown label once, and not for each file.

    def show(path: Path) -> None:
        gesture = None
        for gesture in report_gestures(
            recognizer.spot(bundle, read_frames(path, reading), tuning, taught), path.name
        ):
            words = f"{gesture.start:.2f} to {gesture.end:.2f} s, {gesture.hand} hand: {_named(gesture)}"
            _print(path, gesture if as_json else words)
        if gesture is None and not as_json:
            _print(path, "no gesture")

    _for_each(paths, show)


def open_library(bundle: Bundle) -> Library:
    """It logs each damaged file, which `logging` prints on standard error."""
    from handcue.teaching.library import Library

    return Library(bundle)


def _for_each(paths: list[Path], show: Callable[[Path], None]) -> None:
    """Goes on past a bad path, and fails at the end."""
    failed = False
    for path in paths:
        try:
            show(path)
        except HandcueError as error:
            complain(f"{path}: {error}")
            failed = True
    if failed:
        raise typer.Exit(1)


def _named(found: Verdict | GestureMessage) -> str:
    fingers = {"one": "one finger, ", "whole": "whole hand, ", None: ""}[found.fingers]
    return f"{found.label} ({fingers}{found.confidence:.0%})"


def _print(path: Path, result: Model | str) -> None:
    if isinstance(result, Model):
        typer.echo(json.dumps({"file": str(path), **result.model_dump()}))
    else:
        typer.echo(printable(f"{path}: {result}"))
