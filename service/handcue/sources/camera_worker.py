"""The child process that reads a camera and tracks its pictures. A picture leaves it only on request."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Protocol

from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.sources.live import CameraSettings, Status
from handcue.sources.preview import PREVIEW_PERIOD_S, PreviewKind, render
from handcue.tracking.picture import Picture
from handcue.tracking.tracker import HandTracker

_POLL_S = 0.5
_FIRST_PICTURE_S = 5.0
_STALL_S = 1.0
_STEADY_FRAMES = 10
"""After this many, earlier stalls are forgotten."""
_RESET_AFTER_STALLS, _RESTART_AFTER_STALLS = 2, 3

PATIENCE_S = 15.0
_FRAME_PATIENCE_S = 4.0
_CLOSE_PATIENCE_S = 2.0
_FETCH_PATIENCE_S = 900.0

LOADING = Status("waiting", "loading the hand models; the first time, pip fetches them (36 MB)")


class Feed(Protocol):
    """An open camera."""

    name: str
    description: str

    def read(self, timeout_s: float) -> Picture | None:
        """The newest picture not read before; None if there is none in time.

        Raises HandcueError if the camera knows why it has stopped.
        """

    def reset(self) -> None:
        """The strongest cure for a stall that the camera offers."""

    def close(self) -> None: ...


type Opener = Callable[[], Feed]
"""Raises HandcueError while the camera is absent or unusable. It is pickled for the child."""


@dataclass(frozen=True, slots=True)
class Report:
    item: Frame | Status | None
    """A frame's `t` is `time.monotonic`, which all processes share. None: the tracker is ready."""
    patience_s: float = PATIENCE_S
    """Silence for longer than this means that the worker hangs."""
    name: str | None = None
    stamp_s: float = 0.0
    """A frame's time by the camera's own clock."""
    tracking_s: float = 0.0
    jpegs: dict[PreviewKind, bytes] = field(default_factory=dict)


def work(pipe: Connection, opener: Opener, settings: CameraSettings, backoff_s: float) -> None:
    """The process's entry point. It returns when only a new process might help."""
    # Ctrl-C reaches the whole process group, and it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError), closing(_Worker(pipe, settings, backoff_s)) as worker:
        worker.run(opener)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _Worker:
    def __init__(self, pipe: Connection, settings: CameraSettings, backoff_s: float = 0.0) -> None:
        self._pipe, self._settings = pipe, settings
        self._first_picture_s = _FIRST_PICTURE_S + backoff_s
        self._wanted: list[PreviewKind] = []
        self._preview_at = 0.0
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
        with closing(feed):
            count, fault = self._stream(feed, self._load_tracker())
            self._stalls = 1 if count >= _STEADY_FRAMES else self._stalls + 1
            self._send(Report(Status("waiting", fault), _CLOSE_PATIENCE_S))
            if self._stalls == _RESET_AFTER_STALLS:
                feed.reset()
        self._send(Report(Status("waiting", fault)))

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

    def _stream(self, feed: Feed, tracker: HandTracker) -> tuple[int, str]:
        """Until the camera stalls. Returns how many pictures it gave, and what to tell the user."""
        count = 0
        self._send(Report(None, self._first_picture_s + PATIENCE_S))
        try:
            while picture := feed.read(_STALL_S if count else self._first_picture_s):
                if not count:
                    self._send(Report(Status("streaming", feed.description), name=feed.name))
                frame = tracker.update(time.monotonic(), picture.rgb, picture.depth)
                tracking_s = time.monotonic() - frame.t
                count += 1
                # A tracker's first pictures are its slowest.
                patience_s = _FRAME_PATIENCE_S if count >= _STEADY_FRAMES else PATIENCE_S
                jpegs = self._previews(picture)
                self._send(
                    Report(frame, patience_s, stamp_s=picture.stamp_s, tracking_s=tracking_s, jpegs=jpegs)
                )
        except HandcueError as error:
            return count, str(error)
        return count, f"{feed.name} gives no pictures: check its cable, or plug it in again"

    def _previews(self, picture: Picture) -> dict[PreviewKind, bytes]:
        if not self._wanted or time.monotonic() < self._preview_at:
            return {}
        self._preview_at = time.monotonic() + PREVIEW_PERIOD_S
        view, zone = self._settings.view, self._settings.zone
        return {kind: jpeg for kind in self._wanted if (jpeg := render(picture, kind, view, zone))}

    def _send(self, report: Report) -> None:
        # Waiting for the receipt keeps stale frames from piling up in the pipe. It lists the previews wanted.
        self._pipe.send(report)
        self._wanted = self._pipe.recv()
