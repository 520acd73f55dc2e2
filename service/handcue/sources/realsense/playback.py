"""RealSense recordings: `.bag` and `.db3`."""

import shutil
import tempfile
import time
from collections.abc import Generator, Iterator
from pathlib import Path

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.libraries import library
from handcue.limits import MAX_IMAGE_SIDE_PX, check_limit
from handcue.sources.footage import track_footage
from handcue.sources.live import CameraSettings
from handcue.sources.realsense.framesets import COLOUR_FORMATS, FramesetReader
from handcue.tracking.picture import Picture

_END_CHECK_S = 0.1
_STUCK_S = 10.0


def read_playback(path: Path, settings: CameraSettings) -> Iterator[Frame]:
    """A frame for every colour picture, as fast as they are taken, timed from 0."""
    return track_footage(path, _pictures(path), settings)


def _pictures(path: Path) -> Generator[Picture]:
    with path.open("rb") as file:
        misnamed = file.read(6) == b"SQLite" and path.suffix != ".db3"
    if misnamed:
        # The SDK picks its reader by the name, and an upload has none.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield from _play(shutil.copyfile(path, Path(folder, "recording.db3")))
    else:
        yield from _play(path)


def _play(path: Path) -> Generator[Picture]:
    rs = library("pyrealsense2")
    rs.log_to_console(rs.log_severity.none)
    try:
        pipeline, config = rs.pipeline(), rs.config()
        config.enable_device_from_file(str(path), repeat_playback=False)
        # The resolved profile must stay referenced, or `start` opens the file anew, in real time.
        resolved = config.resolve(rs.pipeline_wrapper(pipeline))
        playback = resolved.get_device().as_playback()
        playback.set_real_time(False)
        formats = {stream.stream_type(): stream.format().name for stream in resolved.get_streams()}
        if formats.get(rs.stream.color) not in COLOUR_FORMATS:
            raise InputError("the recording has no colour stream to find hands in: record colour as RGB8")
        videos = [s.as_video_stream_profile() for s in resolved.get_streams() if s.is_video_stream_profile()]
        side_px = max(max(video.width(), video.height()) for video in videos)
        check_limit(side_px, MAX_IMAGE_SIDE_PX, "pixels a side in a recording", "record a smaller profile")
        pipeline.start(config)
        try:
            reader, progress_at = FramesetReader(pipeline.try_wait_for_frames), time.monotonic()
            while time.monotonic() < progress_at + _STUCK_S:
                # Asked before the read, so that a last picture in between is not missed.
                ended = playback.current_status() == rs.playback_status.stopped
                if picture := reader.read(_END_CHECK_S):
                    yield picture
                    progress_at = time.monotonic()
                elif ended:
                    return
            raise InputError("the recording stops before its end: record it again")
        finally:
            pipeline.stop()
    except RuntimeError as error:
        cause = " ".join(str(error).rpartition(": ")[2].split())
        raise InputError(f"the RealSense recording cannot be played ({cause}): record it again") from error
