"""A file, played at its own pace as if it were a camera."""

import itertools
import threading
import time
from pathlib import Path

from handcue.errors import HandcueError, InputError
from handcue.hand.frame import Frame
from handcue.sources.files import ReadOptions, read_frames
from handcue.sources.live import Status


class Replay:
    """A `LiveSource` that starts with the first `recv`. If it falls behind it skips nothing."""

    def __init__(self, path: Path, options: ReadOptions, speed: float = 1.0) -> None:
        self.name = f"replay:{path.name}"
        frames = read_frames(path, options)
        # Read now, so that a file that cannot be played is the caller's error.
        first = next(frames, None)
        if first is None:
            raise InputError(f"{path} has no frames: give a recording or a video")
        self._frames = itertools.chain([first], frames)
        self._first_t = first.t
        self._speed = speed
        self._started_at: float | None = None
        self._next: Frame | None = None
        self._stopped = threading.Event()

    def recv(self, timeout_s: float) -> Frame | Status | None:
        if self._stopped.is_set():
            time.sleep(timeout_s)
            return None
        if self._started_at is None:
            self._started_at = time.monotonic()
            return Status("streaming", "replaying a file")
        try:
            frame = self._next = self._next or next(self._frames)
        except StopIteration:
            return self._end("the file has been played to its end")
        except HandcueError as error:
            return self._end(str(error))
        wait_s = self._started_at + (frame.t - self._first_t) / self._speed - time.monotonic()
        if self._stopped.wait(min(wait_s, timeout_s)) or wait_s > timeout_s:
            return None
        self._next = None
        return frame

    def stop(self) -> None:
        self._stopped.set()

    def _end(self, message: str) -> Status:
        self.stop()
        return Status("ended", message)
