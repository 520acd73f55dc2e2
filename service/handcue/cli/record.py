"""The command that captures labelled recordings."""

import re
import shlex
import signal
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from handcue.cli.errors import printable
from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.settings import (
    HandModelSettings,
    Listed,
    Options,
    PerCameraSettings,
    RealSenseSettings,
    ViewOptions,
    ZoneOptions,
)
from handcue.sources.labels import MOTIONS, NO_GESTURE, UNCLEAR, spelt_alike
from handcue.sources.live import CameraSettings, Status, TrackerName
from handcue.sources.preview import Preview
from handcue.sources.prompts import Performance, Prompt, Spoilt, attempt, script
from handcue.sources.takes import save_take

if TYPE_CHECKING:
    from handcue.sources.camera import Camera

_FINGERS = {"one": ", with one finger", "whole": ", with the whole hand", None: ""}


def _gesture_name(name: str) -> str:
    """It becomes a file's name and a spreadsheet's cell."""
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", name) or name.lower() in (NO_GESTURE, UNCLEAR):
        raise PydanticCustomError(
            "name", "give names of up to 40 letters, digits, _ and -, other than none and unclear"
        )
    return name


class RecordOptions(Options):
    gestures: Listed[Annotated[str, AfterValidator(_gesture_name)]] = Field(default=[])
    """The gestures to ask for, separated by commas. Names may be your own. By default the built-in 14."""
    rounds: int = Field(default=5, ge=1, le=1000)
    """How many times each is asked for. Training needs at least five."""
    seconds: float = Field(default=2.0, ge=0.5, le=10)
    """The time allowed for one gesture."""
    fingers: Literal["one", "whole"] | None = None
    """Ask for the gestures with one finger or the whole hand, and label them so."""
    subject: str | None = None
    """Who performs. It is stored in each recording."""
    pictures: bool = False
    """Also store small colour pictures, to check the labels by. Training does not use them."""


class RecordSettings(PerCameraSettings, HandModelSettings, RealSenseSettings, ZoneOptions, ViewOptions):
    source: Listed[str] = Field(default=["realsense"], min_length=1)
    """realsense[:SERIAL] or webcam[:N]."""
    tracker: TrackerName = CameraSettings.tracker
    """What finds hands in pictures."""

    def tracking(self) -> CameraSettings:
        base = CameraSettings(
            view=self.view(), zone=self.zone(), hand_models=self.hand_models, tracker=self.tracker
        )
        return self.camera(base)

    def open(self, source: str) -> Camera:
        from handcue.sources.opening import open_camera

        own = self.for_source(source)
        if camera := open_camera(source, own.tracking(), own.serial):
            return camera
        raise HandcueError(f"{source!r} is no camera: give --source as realsense[:SERIAL] or webcam[:N]")


def record(
    folder: Annotated[Path, typer.Argument(help="Where the recordings are added.", show_default=False)],
    options: RecordOptions,
    settings: RecordSettings,
) -> None:
    """Prompt for gestures and for other motion, and save labelled recordings for handcue-train."""
    labels = list(dict.fromkeys(spelt_alike(options.gestures or MOTIONS)))
    prompts = script(labels, options.rounds, options.seconds)
    for stop in signal.SIGINT, signal.SIGTERM:  # A shell's background job starts with SIGINT ignored.
        signal.signal(stop, signal.default_int_handler)
    camera, saved = _open(settings), 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # Fails before anyone has performed in vain.
        typer.echo("Hold one hand in view to start each prompt. Ctrl-C stops, and keeps what is saved.")
        pictures: dict[float, Preview] = {}
        with suppress(KeyboardInterrupt):
            for number, prompt in enumerate(prompts, 1):
                fingers = "" if prompt.label == NO_GESTURE else _FINGERS[options.fingers]
                name = "no gesture" if prompt.label == NO_GESTURE else prompt.label
                typer.secho(f"\n{number}/{len(prompts)} {name}: {prompt.motion}{fingers}", bold=True)
                performance = _perform(prompt, _watch(camera, pictures if options.pictures else None))
                path = save_take(folder, performance, options.subject, options.fingers, pictures.values())
                saved += 1
                pictures.clear()
                _say(f"Saved {path}")
    finally:
        camera.stop()
    next_step = f" Next: handcue-train prepare {shlex.quote(str(folder))}" if saved else ""
    typer.echo("\n" + printable(f"Saved {saved} of {len(prompts)} recordings.{next_step}"))


def _open(settings: RecordSettings) -> Camera:
    source, *others = settings.source
    if others:
        raise HandcueError(f"record uses one camera: choose it, as with --source {source}")
    return settings.open(source)


def _perform(prompt: Prompt, items: Iterator[Frame | Status]) -> Performance:
    while True:
        try:
            return attempt(prompt, items, _say)
        except Spoilt as fault:
            _say(f"Not saved, as {fault}. Once more.")


def _watch(camera: Camera, pictures: dict[float, Preview] | None) -> Iterator[Frame | Status]:
    """What the camera gives. `pictures` is kept filled with those of the last half minute or so."""
    while True:
        item = camera.recv(0.5)
        if isinstance(item, Status):
            _say(f"{camera.name} is {item.state}: {item.message}")
        if pictures is not None and (picture := camera.preview("colour")):
            pictures[picture.t] = picture
            if next(iter(pictures)) < picture.t - 30:
                del pictures[next(iter(pictures))]
        if item:
            yield item


def _say(words: str) -> None:
    typer.echo(f"  {printable(words)}")
