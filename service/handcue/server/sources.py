"""Opens the live source that `--source` names."""

import re
from pathlib import Path

from handcue.errors import HandcueError
from handcue.settings import ServiceSettings, SourceSettings
from handcue.sources.live import LiveSource
from handcue.sources.replay import Replay


def open_source(choice: SourceSettings, settings: ServiceSettings) -> LiveSource | None:
    reading = settings.reading(settings.hand_models, settings.zone())
    camera = settings.camera(reading.camera)
    if choice.source == "none":
        return None
    if choice.source == "synthetic":
        from handcue.sources.synthetic import SyntheticSource

        return SyntheticSource()
    if named := re.fullmatch(r"realsense(?::(\w+))?", choice.source):
        from handcue.sources.realsense import open_realsense

        return open_realsense(named[1] or settings.serial, camera)
    if named := re.fullmatch(r"webcam(?::(\d{1,4}))?", choice.source):
        from handcue.sources.webcam import open_webcam

        return open_webcam(int(named[1] or 0), camera)
    if not Path(choice.source).exists():
        raise HandcueError(
            f"there is no source or file {choice.source!r}: "
            "give --source as realsense[:SERIAL], webcam[:N], synthetic, a path or none"
        )
    return Replay(Path(choice.source), reading, choice.speed)
