"""The commands that prepare and check a machine."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from handcue.cli.errors import printable
from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.settings import HandModelSettings, ModelSettings, RealSenseSettings
from handcue.sources.live import CameraSettings, LiveSource, Status
from handcue.tracking import weights

START_TIMEOUT_S = 20.0
WATCH_S = 5.0
# Below this a quick swipe is only two or three frames.
MIN_FPS = 10


def fetch_models(
    settings: HandModelSettings,
    folder: Annotated[Path | None, typer.Argument(help="By default the cache.", show_default=False)] = None,
) -> None:
    """Fetch Google's hand tracking models now, to prepare a machine for use offline."""
    typer.echo(printable(f"The hand models are in {weights.fetch_models(folder or settings.hand_models)}"))


def doctor(settings: ModelSettings, realsense: RealSenseSettings) -> None:
    """Check the models, the GPU and the camera. Hold a hand in front of the camera while it runs."""
    camera = realsense.camera(CameraSettings(hand_models=settings.hand_models))
    passed = [
        _check("Gesture models", lambda: _gesture_models(settings)),
        _check("Hand tracker", lambda: _hand_tracker(camera)),
        _check("RealSense", _attached),
    ]
    if not (all(passed) and _check("Live view", lambda: _live_view(realsense.serial, camera))):
        raise typer.Exit(1)


def _check(name: str, find: Callable[[], str]) -> bool:
    try:
        passed, finding = True, find()
    except HandcueError as error:
        passed, finding = False, str(error)
    mark = typer.style("ok  ", fg="green") if passed else typer.style("FAIL", fg="red", bold=True)
    typer.echo(f"{mark} {name}: {printable(finding)}")
    return passed


def _gesture_models(settings: ModelSettings) -> str:
    bundle = settings.load_bundle()
    fell_back = settings.device == "auto" and bundle.device == "cpu"
    gpu = " (no GPU is in use; --device cuda says why)" if fell_back else ""
    return f"{len(bundle.labels)} gestures, {len(bundle.members)} networks on {bundle.device.upper()}{gpu}"


def _hand_tracker(camera: CameraSettings) -> str:
    from handcue.tracking.tracker import HandTracker

    with closing(HandTracker(camera)) as tracker:
        tracker.update(0.0, np.zeros((480, 640, 3), np.uint8))
    return f"runs, with the models in {weights.find_models(camera.hand_models)}"


def _attached() -> str:
    from handcue.sources.realsense import list_devices

    if devices := list_devices():
        return "; ".join(map(str, devices))
    raise HandcueError("none is attached: plug one into a USB 3 port, or use `handcue serve --source webcam`")


def _live_view(serial: str | None, camera: CameraSettings) -> str:
    from handcue.sources.realsense import open_realsense

    typer.echo(f"     Hold a hand half a metre from the camera for {WATCH_S:.0f} seconds.")
    source = open_realsense(serial, camera)
    try:
        return judge_view(watch(source, WATCH_S))
    finally:
        source.stop()


def watch(source: LiveSource, duration_s: float) -> list[Frame]:
    """The frames of this long, counted from the first."""
    frames: list[Frame] = []
    problem = "the camera gives no frames: plug it in again"
    deadline = time.monotonic() + START_TIMEOUT_S
    while (left_s := deadline - time.monotonic()) > 0:
        item = source.recv(left_s)
        if isinstance(item, Status) and item.state != "streaming":
            problem = item.message
        elif isinstance(item, Frame):
            deadline = deadline if frames else time.monotonic() + duration_s
            frames.append(item)
    if len(frames) < 2:
        raise HandcueError(problem)
    return frames


def judge_view(frames: list[Frame]) -> str:
    fps = (len(frames) - 1) / (frames[-1].t - frames[0].t)
    seen = [frame.hands for frame in frames if frame.hands]
    with_depth = sum(any(hand.metric is not None for hand in hands) for hands in seen)
    finding = f"{fps:.0f} fps, a hand in {len(seen)} of {len(frames)} frames, with depth in {with_depth}"
    if fps < MIN_FPS:
        raise HandcueError(f"{finding}: use a USB 3 port, add light, or give a smaller --profile")
    if not seen:
        raise HandcueError(f"{finding}: hold an open hand in view, in good light")
    if with_depth < len(seen) / 2:
        raise HandcueError(f"{finding}: hold the hand farther from the camera, out of direct sunlight")
    return finding
