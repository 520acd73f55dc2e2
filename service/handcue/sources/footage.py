"""Tracks every picture of a file."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.sources.live import CameraSettings
from handcue.sources.timeline import Timeline
from handcue.tracking.picture import Picture
from handcue.tracking.tracker import HandTracker

_USUAL_PERIOD_S = 1 / 30


def track_footage(path: Path, pictures: Generator[Picture], settings: CameraSettings) -> Iterator[Frame]:
    if not path.is_file():
        raise InputError(f"{path} is not a file: check the path")
    with closing(pictures):
        first = next(pictures, None)
        if first is None:
            raise InputError("the file holds no pictures that can be read: record or export it again")
        timeline = Timeline()
        with closing(HandTracker(settings)) as tracker:
            for picture in chain([first], pictures):
                t = timeline.advance(picture.stamp_s, _USUAL_PERIOD_S)
                yield tracker.update(t, picture.rgb, picture.depth)
