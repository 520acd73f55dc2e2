"""A live camera, read in a child process because a camera's driver can hang or crash."""

import multiprocessing
import threading
import time

from handcue.hand.frame import Frame
from handcue.sources.camera_worker import LOADING, PATIENCE_S, Opener, Report, work
from handcue.sources.live import CameraSettings, Status
from handcue.sources.preview import Preview, PreviewKind
from handcue.sources.timeline import Timeline
from handcue.tracking.weights import read_models

_MAX_CLOCK_JUMP_S = 0.25
_MAX_BACKOFF_S = 30.0
_STEADY_S = 5.0
"""A process that still gave frames this long after its back-off ends the escalation."""
_EXIT_S = 0.4
"""For the child to stop the camera. The service has 2 s to exit, and a kill releases the camera too."""
_STOP_CHECK_S = 0.1
_PREVIEW_FOR_S = 1.0
"""Previews are made for this long after each request."""


class Camera:
    """A `LiveSource` that outlasts any fault of the camera. Frame times start at 0 and never go back."""

    def __init__(self, name: str, opener: Opener, settings: CameraSettings) -> None:
        if settings.hand_models:
            read_models(settings.hand_models)  # A wrong folder is the caller's error.
        self.name = name
        self._opener, self._settings = opener, settings
        self._timeline = Timeline(_MAX_CLOCK_JUMP_S)
        self.read_at = self._restart_at = time.monotonic()
        """When the picture of the last frame was read, by `time.monotonic`."""
        self.tracking_s = 0.0
        """How long finding the hands in it took."""
        self._backoff_s = 0.0
        self._status: Status | None = None
        self._has_loaded = False
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._previews: dict[PreviewKind, Preview] = {}
        self._wanted_until: dict[PreviewKind, float] = {"colour": 0.0, "depth": 0.0}
        self._child: _Child | None = None
        self._start_child()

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

    def preview(self, kind: PreviewKind) -> Preview | None:
        """The newest picture, at once and from any thread. Ask again for the next.

        Asking is what has them made, so the first answer is None. It stays None while there are no
        frames, and for the depth of a camera that has none.
        """
        self._wanted_until[kind] = time.monotonic() + _PREVIEW_FOR_S
        return self._previews.get(kind)

    def stop(self) -> None:
        self._stopped.set()
        with self._lock:
            self._end_child()

    def _next(self, timeout_s: float) -> Frame | Status | None:
        if self._child is None:
            if not self._stopped.wait(timeout_s) and time.monotonic() >= self._restart_at:
                self._start_child()
            return None
        wanted = [kind for kind, until in self._wanted_until.items() if until > time.monotonic()]
        try:
            report = self._child.poll(timeout_s, wanted)
        except EOFError, OSError:
            return self._lose_child()
        if report is None or (report.item == LOADING and self._has_loaded):
            return None  # After a restart, the fault that caused it says more.
        if report.item is None:
            self._has_loaded = True
            return None
        self.name = report.name or self.name
        if isinstance(report.item, Status):
            self._previews = {}
            return report.item
        t = self._timeline.advance(report.stamp_s, report.item.t - self.read_at)
        self.read_at, self.tracking_s = report.item.t, report.tracking_s
        newest = self._previews | {kind: Preview(t, jpeg) for kind, jpeg in report.jpegs.items()}
        self._previews = {kind: preview for kind, preview in newest.items() if kind in wanted}
        return Frame(t, report.item.hands)

    def _start_child(self) -> None:
        """The back-off counts from the start, and the child spends it listening, so no return is missed."""
        if self.read_at > self._restart_at + _STEADY_S:
            self._backoff_s = 0.0
        self._child = _Child(self._opener, self._settings, self._backoff_s)
        self._restart_at = time.monotonic() + self._backoff_s
        self._backoff_s = min(2 * self._backoff_s + 1, _MAX_BACKOFF_S)

    def _lose_child(self) -> Status | None:
        self._end_child()
        if self._status and self._status.state == "waiting" and self._status != LOADING:
            return None  # The worker's last words say more.
        return Status("waiting", f"{self.name} stopped answering: if it stays away, plug it in again")

    def _end_child(self) -> None:
        self._previews = {}
        if self._child:
            self._child.end()
            self._child = None


class _Child:
    def __init__(self, opener: Opener, settings: CameraSettings, backoff_s: float) -> None:
        # A fork would copy the server's threads' locks.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=work, args=(far_end, opener, settings, backoff_s), daemon=True)
        self._process.start()
        far_end.close()
        self._overdue_at = time.monotonic() + PATIENCE_S
        self._hangs = False

    def poll(self, timeout_s: float, wanted: list[PreviewKind]) -> Report | None:
        """Raises EOFError or OSError if the child has died or hangs."""
        if self._pipe.poll(timeout_s):
            report: Report = self._pipe.recv()
            self._pipe.send(wanted)
            self._overdue_at = time.monotonic() + report.patience_s
            return report
        if time.monotonic() > self._overdue_at:
            self._hangs = True
            raise TimeoutError
        return None

    def end(self) -> None:
        if not self._hangs:
            self._process.terminate()
            self._process.join(_EXIT_S)
        self._process.kill()
        self._process.join(_EXIT_S)
        self._pipe.close()
