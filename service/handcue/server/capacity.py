"""Holds clients to a number and to a rate."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from handcue.errors import HandcueError
from handcue.server import metrics

BURST_S = 10


class BusyError(HandcueError):
    """The client did nothing wrong, and may try again."""


class Places:
    """Room for so many clients of one kind. One more is refused at once."""

    def __init__(self, kind: str, limit: int, cure: str = "try again later") -> None:
        self._kind, self._free = kind, threading.Semaphore(limit)
        self._refusal = f"over the limit of {limit:,} {kind.replace('_', ' ')}s at once: {cure}"
        self._taken = metrics.CLIENTS.labels(kind)

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            metrics.CLIENTS_REFUSED.labels(self._kind).inc()
            raise BusyError(self._refusal)
        try:
            with self._taken.track_inprogress():
                yield
        finally:
            self._free.release()


class Rate:
    """A token bucket."""

    def __init__(self, per_s: float, burst: float | None = None) -> None:
        self._per_s = per_s
        self._burst = self._left = burst or BURST_S * per_s
        self._at = time.monotonic()

    def allows(self) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._left + (now - self._at) * self._per_s, self._burst), now
        if self._left < 1:
            return False
        self._left -= 1
        return True
