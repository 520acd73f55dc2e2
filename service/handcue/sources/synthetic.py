"""The demo's stand-in for a camera: a synthetic hand that makes each gesture in turn."""

import threading
import time
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from handcue.hand.axes import project
from handcue.hand.frame import Frame, Hand
from handcue.hand.rendering import render_crop
from handcue.sources.live import Status
from handcue.synthetic.gestures import GESTURES, perform
from handcue.synthetic.performer import Performer

FPS = 30
# Starting with the swipes shows a newcomer something at once.
TOUR = sorted(GESTURES, key=lambda label: not label.startswith("swipe"))
_AWAY_S = 1.2


def performance(label: str, start: float = 0.0) -> Iterator[Frame]:
    """The hand appears, makes the gesture and is gone. The frames say nothing of which gesture it was."""
    performer = Performer()
    perform(performer, label)
    times = np.arange(0, performer.t + _AWAY_S, 1 / FPS)
    for t, metric in zip(times.tolist(), performer.joints(times), strict=True):
        hands = (Hand(project(metric), metric, render_crop(metric), "right"),) if t < performer.t else ()
        yield Frame(round(start + t, 4), hands)


class SyntheticSource:
    name = "synthetic"

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._frames = self._tour()
        self._next = next(self._frames)
        self._began: float | None = None

    def recv(self, timeout_s: float) -> Frame | Status | None:
        if self._began is None:
            self._began = time.monotonic()
            return Status(
                "streaming", "this hand is synthetic; attach a RealSense and restart to use your own"
            )
        wait_s = self._began + self._next.t - time.monotonic()
        if self._stopped.wait(min(max(wait_s, 0), timeout_s)) or wait_s > timeout_s:
            return None
        frame, self._next = self._next, next(self._frames)
        return frame

    def stop(self) -> None:
        self._stopped.set()

    @staticmethod
    def _tour() -> Iterator[Frame]:
        start = 0.0
        for label in cycle(TOUR):
            for frame in performance(label, start):
                yield frame
            start = frame.t + 1 / FPS
