"""The demo's stand-in for a camera: a synthetic hand that makes each gesture in turn, or on request."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from handcue.hand.axes import project
from handcue.hand.frame import Frame, Hand
from handcue.hand.rendering import render_crop
from handcue.hand.skeleton import Joints
from handcue.sources.live import Status
from handcue.synthetic.gestures import GESTURES, perform
from handcue.synthetic.performer import Performer

FPS, GUIDE_FPS = 30, 20
MAX_WAITING = 32
# Starting with the swipes shows a newcomer something at once.
TOUR = sorted(GESTURES, key=lambda label: not label.startswith("swipe"))
_AWAY_S = 1.2
_GUIDE_REST_S = 0.1


def performance(label: str, start: float = 0.0) -> Iterator[Frame]:
    """The hand appears, makes the gesture and is gone. The frames say nothing of which gesture it was."""
    performer = Performer()
    perform(performer, label)
    times = np.arange(0, performer.t + _AWAY_S, 1 / FPS)
    for t, metric in zip(times.tolist(), performer.joints(times), strict=True):
        hands = (Hand(project(metric), metric, render_crop(metric), "right"),) if t < performer.t else ()
        yield Frame(round(start + t, 4), hands)


def demonstration(label: str) -> Joints:
    """(frames, 22, 3) on the image plane: the gesture alone, without the hand's return."""
    performer = Performer()
    perform(performer, label)
    stroke = performer.strokes[0]
    times = np.arange(stroke.start - _GUIDE_REST_S, stroke.end + _GUIDE_REST_S, 1 / GUIDE_FPS)
    return project(performer.joints(times))


class SyntheticSource:
    name = "synthetic"

    def __init__(self) -> None:
        self.touring = True
        self._asked: deque[str] = deque()
        self._stopped = threading.Event()
        self._frames = self._programme()
        self._next = next(self._frames)
        self._began: float | None = None

    @property
    def waiting(self) -> list[str]:
        return list(self._asked.copy())

    def ask(self, label: str) -> None:
        """From any thread. The gesture under way is finished first, since half of one may be another."""
        self.touring = False
        self._asked.append(label)

    def recv(self, timeout_s: float) -> Frame | Status | None:
        if self._began is None:
            self._began = time.monotonic()
            return Status(
                "streaming",
                "this hand is synthetic; for your own, use the page's webcam button, or `handcue serve`",
            )
        wait_s = self._began + self._next.t - time.monotonic()
        if self._stopped.wait(min(max(wait_s, 0), timeout_s)) or wait_s > timeout_s:
            return None
        frame, self._next = self._next, next(self._frames)
        return frame

    def stop(self) -> None:
        self._stopped.set()

    def _programme(self) -> Iterator[Frame]:
        start, tour = 0.0, cycle(TOUR)
        while True:
            label = self._asked.popleft() if self._asked else next(tour) if self.touring else None
            for frame in performance(label, start) if label else [Frame(round(start, 4))]:
                yield frame
            start = frame.t + 1 / FPS
