"""The child process that reads a camera and tracks its pictures. Only hands and statuses leave it."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Protocol

from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.sources.live import CameraSettings, Status
from handcue.tracking.picture import Picture
from handcue.tracking.tracker import HandTracker

_POLL_S = 0.5
_FIRST_PICTURE_S = 5.0
_STALL_S = 1.0
_STEADY_FRAMES = 10
"""After this many, earlier stalls are forgotten."""
_RESET_AFTER_STALLS, _RESTART_AFTER_STALLS = 2, 3

PATIENCE_S = 15.0
_CLOSE_PATIENCE_S = 2.0
_FETCH_PATIENCE_S = 900.0

LOADING = Status("waiting", "loading the hand models; the first time, pip fetches them (36 MB)")


class Feed(Protocol):
    """An open camera."""

    name: str
    description: str

    def read(self, timeout_s: float) -> Picture | None:
        """The newest picture not read before; None if there is none in time."""

    def reset(self) -> None:
        """The strongest cure for a stall that the camera offers."""

    def close(self) -> None: ...


Opener = Callable[[], Feed]
"""Raises HandcueError while the camera is absent or unusable. It is pickled for the child."""


@dataclass(frozen=True, slots=True)
class Report:
    item: Frame | Status
    """A frame's `t` is `time.monotonic`, which all processes share."""
    patience_s: float = PATIENCE_S
    """Silence for longer than this means that the worker hangs."""
    name: str | None = None
    stamp_s: float = 0.0
    """A frame's time by the camera's own clock."""


def work(pipe: Connection, opener: Opener, settings: CameraSettings) -> None:
    """The process's entry point. It returns when only a new process might help."""
    # Ctrl-C reaches the whole process group, and it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError), closing(_Worker(pipe, settings)) as worker:
        worker.run(opener)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _Worker:
    def __init__(self, pipe: Connection, settings: CameraSettings) -> None:
        self._pipe, self._settings = pipe, settings
        self._tracker: HandTracker | None = None
        self._stalls = 0

    def run(self, opener: Opener) -> None:
        while self._stalls < _RESTART_AFTER_STALLS:
            try:
                self._use(opener())
            except HandcueError as error:
                self._send(Report(Status("waiting", str(error))))
                time.sleep(_POLL_S)

    def close(self) -> None:
        if self._tracker:
            self._tracker.close()

    def _use(self, feed: Feed) -> None:
        """Until it stalls. Repeated stalls escalate from reopening, to a reset, to a new process."""
        stalled = Status("waiting", f"{feed.name} gives no pictures: check its cable, or plug it in again")
        with closing(feed):
            count = self._stream(feed, self._load_tracker())
            self._stalls = 1 if count >= _STEADY_FRAMES else self._stalls + 1
            self._send(Report(stalled, _CLOSE_PATIENCE_S))
            if self._stalls == _RESET_AFTER_STALLS:
                feed.reset()
        self._send(Report(stalled))

    def _load_tracker(self) -> HandTracker:
        """Not before there is a camera, so that a service without one fetches nothing."""
        if self._tracker is None:
            self._send(Report(LOADING, _FETCH_PATIENCE_S))
            try:
                self._tracker = HandTracker(self._settings)
            except HandcueError:
                self._stalls = _RESTART_AFTER_STALLS  # The parent backs off before the next try.
                raise
        return self._tracker

    def _stream(self, feed: Feed, tracker: HandTracker) -> int:
        """Until the camera stalls. Returns how many pictures it gave."""
        count = 0
        while picture := feed.read(_STALL_S if count else _FIRST_PICTURE_S):
            if not count:
                self._send(Report(Status("streaming", feed.description), name=feed.name))
            frame = tracker.update(time.monotonic(), picture.rgb, picture.depth)
            self._send(Report(frame, stamp_s=picture.stamp_s))
            count += 1
        return count

    def _send(self, report: Report) -> None:
        # Waiting for the receipt keeps stale frames from piling up in the pipe.
        self._pipe.send(report)
        self._pipe.recv_bytes()
