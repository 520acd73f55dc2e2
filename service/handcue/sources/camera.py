"""A live camera, read in a child process because a camera's driver can hang or crash."""

import multiprocessing
import threading
import time

from handcue.hand.frame import Frame
from handcue.sources.camera_worker import LOADING, PATIENCE_S, Opener, Report, work
from handcue.sources.live import CameraSettings, Status
from handcue.sources.timeline import Timeline
from handcue.tracking.weights import read_models

_MAX_CLOCK_JUMP_S = 0.25
_MAX_BACKOFF_S = 30.0
_EXIT_S = 0.7
_STOP_CHECK_S = 0.1


class Camera:
    """A `LiveSource` that outlasts any fault of the camera. Frame times start at 0 and never go back."""

    def __init__(self, name: str, opener: Opener, settings: CameraSettings) -> None:
        if settings.hand_models:
            read_models(settings.hand_models)  # A wrong folder is the caller's error.
        self.name = name
        self._opener, self._settings = opener, settings
        self._timeline = Timeline(_MAX_CLOCK_JUMP_S)
        self._last_frame_at = self._restart_at = time.monotonic()
        self._backoff_s = 0.0
        self._status: Status | None = None
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._child: _Child | None = _Child(opener, settings)

    def recv(self, timeout_s: float) -> Frame | Status | None:
        deadline = time.monotonic() + timeout_s
        while not self._stopped.is_set():
            with self._lock:
                item = self._next(min(max(deadline - time.monotonic(), 0), _STOP_CHECK_S))
            if isinstance(item, Frame):
                return item
            if item and item != self._status:
                self._status = item
                return item
            if time.monotonic() >= deadline:
                break
        return None

    def stop(self) -> None:
        self._stopped.set()
        with self._lock:
            self._end_child()

    def _next(self, timeout_s: float) -> Frame | Status | None:
        if self._child is None:
            if not self._stopped.wait(timeout_s) and time.monotonic() >= self._restart_at:
                self._child = _Child(self._opener, self._settings)
            return None
        try:
            report = self._child.poll(timeout_s)
        except (EOFError, OSError):
            return self._restart_later()
        if report is None:
            return None
        self.name = report.name or self.name
        return self._retimed(report.item, report.stamp_s) if isinstance(report.item, Frame) else report.item

    def _retimed(self, frame: Frame, stamp_s: float) -> Frame:
        t = self._timeline.advance(stamp_s, frame.t - self._last_frame_at)
        self._last_frame_at, self._backoff_s = frame.t, 0.0
        return Frame(t, frame.hands)

    def _restart_later(self) -> Status | None:
        self._end_child()
        self._restart_at = time.monotonic() + self._backoff_s
        self._backoff_s = min(2 * self._backoff_s + 1, _MAX_BACKOFF_S)
        if self._status and self._status.state == "waiting" and self._status != LOADING:
            return None  # The worker's last words say more.
        return Status("waiting", f"{self.name} stopped answering: if it stays away, plug it in again")

    def _end_child(self) -> None:
        if self._child:
            self._child.end()
            self._child = None


class _Child:
    def __init__(self, opener: Opener, settings: CameraSettings) -> None:
        # A fork would copy the server's threads' locks.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=work, args=(far_end, opener, settings), daemon=True)
        self._process.start()
        far_end.close()
        self._overdue_at = time.monotonic() + PATIENCE_S

    def poll(self, timeout_s: float) -> Report | None:
        """Raises EOFError or OSError if the child has died or hangs."""
        if self._pipe.poll(timeout_s):
            report: Report = self._pipe.recv()
            self._pipe.send_bytes(b"")
            self._overdue_at = time.monotonic() + report.patience_s
            return report
        if time.monotonic() > self._overdue_at:
            raise TimeoutError
        return None

    def end(self) -> None:
        self._process.terminate()
        self._process.join(_EXIT_S)
        self._process.kill()
        self._process.join(_EXIT_S)
        self._pipe.close()
