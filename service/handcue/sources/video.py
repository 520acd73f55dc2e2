"""Video files and animated GIFs."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType

from handcue.hand.frame import Frame
from handcue.libraries import library
from handcue.limits import MAX_IMAGE_SIDE_PX, check_limit
from handcue.sources.footage import track_footage
from handcue.sources.live import CameraSettings
from handcue.tracking.picture import Picture


def read_video(path: Path, settings: CameraSettings) -> Iterator[Frame]:
    """A frame for every picture, timed by the file's own timestamps, from 0."""
    return track_footage(path, _pictures(path), settings)


def quiet_opencv() -> ModuleType:
    """OpenCV, without its own reports of a file or camera that will not open."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2 = library("cv2")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2


def _pictures(path: Path) -> Generator[Picture]:
    cv2 = quiet_opencv()
    # An absolute path cannot be mistaken for a URL.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        side_px = max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_limit(int(side_px), MAX_IMAGE_SIDE_PX, "pixels a side in a video", "scale it down")
        while (bgr := capture.read()[1]) is not None:
            yield Picture(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    finally:
        capture.release()
