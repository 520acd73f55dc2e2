"""Video files and animated GIFs."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.libraries import library
from handcue.limits import MAX_FRAMES, MAX_IMAGE_SIDE_PX, check_limit
from handcue.sources.containers import is_cut_short
from handcue.sources.footage import track_footage
from handcue.sources.live import CameraSettings
from handcue.tracking.picture import Picture

# AVI and Matroska state their length. MP4 also counts the pictures that a trim hides, and others guess.
_STATES_ITS_LENGTH = (b"RIFF", b"\x1aE\xdf\xa3")
# The length takes in the sound, which may run on after the last picture.
_MAX_MISSING_S, _MAX_MISSING_SHARE = 1.0, 0.1
# A file with no steady rate reports its clock's, and a count to match.
_MAX_BELIEVED_FPS = 240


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
    if is_cut_short(path):
        raise InputError("the video is cut short: copy or export it again")
    cv2 = quiet_opencv()
    # An absolute path cannot be mistaken for a URL.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        side_px = max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_limit(int(side_px), MAX_IMAGE_SIDE_PX, "pixels a side in a video", "scale it down")
        count, fps = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
        if count > path.stat().st_size:
            count = 0  # A file that was written to a pipe has a placeholder.
        if fps <= _MAX_BELIEVED_FPS:
            check_limit(int(count), MAX_FRAMES, "frames in a file")
        last_s = None
        while (bgr := capture.read()[1]) is not None:
            last_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield Picture(last_s, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        if last_s is not None and fps > 0:
            _check_all_played(path, last_s + 1 / fps, count / fps)
    finally:
        capture.release()


def _check_all_played(path: Path, played_s: float, stated_s: float) -> None:
    with path.open("rb") as file:
        is_reliable = file.read(4) in _STATES_ITS_LENGTH
    if is_reliable and stated_s - played_s > max(_MAX_MISSING_S, _MAX_MISSING_SHARE * stated_s):
        raise InputError(
            f"the video is damaged, at {played_s:.1f} of {stated_s:.1f} s: copy or export it again"
        )
