"""The commands that prepare and check a machine."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from handcue.cli.errors import printable
from handcue.cli.record import RecordSettings
from handcue.errors import HandcueError
from handcue.settings import HandModelSettings, Options, SpotSettings
from handcue.sources.live import CameraSettings
from handcue.tracking import weights


class DoctorOptions(Options):
    gpu: bool = False
    """Check the speed and the results on CUDA, in place of the camera."""


class DoctorSettings(SpotSettings, RecordSettings):
    def tracking(self) -> CameraSettings:
        return replace(super().tracking(), device=self.device)


def fetch_models(
    settings: HandModelSettings,
    folder: Annotated[Path | None, typer.Argument(help="By default the cache.", show_default=False)] = None,
) -> None:
    """Fetch Google's hand tracking models now, to prepare a machine for use offline."""
    typer.echo(printable(f"The hand models are in {weights.fetch_models(folder or settings.hand_models)}"))


def doctor(options: DoctorOptions, settings: DoctorSettings) -> None:
    """Check the models and the camera in under a minute. It asks for a hand, and then for a swipe."""
    if not (_check_gpu(settings) if options.gpu else _check_cameras(settings)):
        raise typer.Exit(1)


def _check_cameras(settings: DoctorSettings) -> bool:
    passed = [
        _check("Gesture models", lambda: _gesture_models(settings)),
        _check("Hand tracker", lambda: _hand_tracker(settings.tracking())),
    ]
    if any(source.startswith("realsense") for source in settings.source):
        passed.append(_check("RealSense", _attached))
    return all(passed) and all(_check_view(source, settings.for_source(source)) for source in settings.source)


def _check_view(name: str, settings: DoctorSettings) -> bool:
    from handcue.checks import camera
    from handcue.recognition.recognizer import Recognizer

    recognizer = Recognizer(settings.load_bundle(), settings.tuning())
    source = settings.open(name)
    try:
        typer.echo(printable(f"     Hold your right hand open and still, half a metre from {name}."))
        has_depth = name.startswith("realsense")
        if not _check("Live view", lambda: camera.judge_view(camera.watch(source), has_depth)):
            return False
        typer.echo("     Now swipe it to your left.")
        return _check("Gesture", lambda: camera.await_swipe(source, recognizer))
    finally:
        source.stop()


def _check_gpu(settings: DoctorSettings) -> bool:
    from handcue.checks.gpu import Comparison

    comparison = Comparison(settings.model, settings.hand_models, "cuda")
    if not _check("CUDA", comparison.loads):
        return False
    passed = [_check(name, partial(find, comparison)) for name, find in Comparison.TARGETS.items()]
    return all(passed)


def _check(name: str, find: Callable[[], str]) -> bool:
    try:
        passed, finding = True, find()
    except HandcueError as error:
        passed, finding = False, str(error)
    mark = typer.style("ok  ", fg="green") if passed else typer.style("FAIL", fg="red", bold=True)
    typer.echo(f"{mark} {name}: {printable(finding)}")
    return passed


def _gesture_models(settings: DoctorSettings) -> str:
    bundle = settings.load_bundle()
    fell_back = settings.device == "auto" and bundle.device == "cpu"
    gpu = " (no GPU is in use; --gpu says why)" if fell_back else ""
    return f"{len(bundle.labels)} gestures, {len(bundle.members)} networks on {bundle.device.upper()}{gpu}"


def _hand_tracker(camera: CameraSettings) -> str:
    from handcue.tracking.tracker import HandTracker

    with closing(HandTracker(camera)) as tracker:
        tracker.update(0.0, np.zeros((480, 640, 3), np.uint8))
    return f"{camera.tracker} runs, with the models in {weights.find_models(camera.hand_models)}"


def _attached() -> str:
    from handcue.sources.realsense import list_devices

    devices = list_devices()
    if not devices:
        raise HandcueError("none is attached: plug one into a USB 3 port, or give --source webcam")
    slow = any(device.usb.startswith("2") for device in devices)
    return "; ".join(map(str, devices)) + ("; a USB 3 port and cable would give a better picture" * slow)
