"""Opens the live sources that `--source` names."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from handcue.errors import HandcueError
from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.server.pump import Feed
from handcue.server.step import Stepper
from handcue.settings import ServiceSettings, SourceSettings
from handcue.sources.camera import Camera
from handcue.sources.live import LiveSource, Profile
from handcue.sources.opening import open_camera
from handcue.sources.replay import Replay
from handcue.sources.synthetic import SyntheticSource
from handcue.teaching.repertoire import Teacher

log = logging.getLogger(__name__)

DEFAULT_FPS = 30


@contextmanager
def open_feeds(
    choice: SourceSettings, settings: ServiceSettings, bundle: Bundle, taught: Teacher | None = None
) -> Iterator[list[Feed]]:
    Recognizer(bundle, settings.tuning(), taught)  # Refuses a wrong label even with no source.
    for unused in settings.cameras.keys() - choice.source:
        log.warning("The settings for the camera %r are not used: it is not among the sources", unused)
    with ExitStack() as stack:
        feeds = []
        for name in [name for name in choice.source if name != "none"]:
            own = settings.for_source(name)
            stepper = Stepper(Recognizer(bundle, own.tuning(), taught), own.tilt_deg)
            source = open_source(name, own, choice.speed)
            stack.callback(source.stop)
            fps = Profile.parse(own.profile).fps if own.profile else DEFAULT_FPS
            feeds.append(Feed(source, stepper, fps if isinstance(source, Camera) else None))
        _check_distinct([feed.source.name for feed in feeds])
        yield feeds


def _check_distinct(names: list[str]) -> None:
    if "realsense" in names and sum(name.partition(":")[0] == "realsense" for name in names) > 1:
        raise HandcueError("with several RealSense cameras, give each --source as realsense:SERIAL")
    for name in names:
        if names.count(name) > 1:
            raise HandcueError(f"two sources would both be {name!r}: give each --source once")


def open_source(name: str, settings: ServiceSettings, speed: float) -> LiveSource:
    reading = settings.reading(settings.hand_models, settings.zone(), settings.device)
    if name == "synthetic":
        return SyntheticSource()
    if camera := open_camera(name, settings.camera(reading.camera), settings.serial):
        return camera
    if not os.path.lexists(name):
        raise HandcueError(
            f"there is no source or file {name!r}: "
            "give --source as realsense[:SERIAL], webcam[:N], synthetic, a path or none"
        )
    return Replay(Path(name), reading, speed)
