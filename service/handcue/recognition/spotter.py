"""The causal network that notices when a gesture has just been completed, at constant cost per tick."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from handcue.hand.skeleton import JOINT_COUNT, Floats, Joints, Seconds
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import softmax
from handcue.recognition.features import LAGS, tick_features

MIN_SPAN_S, MAX_SPAN_S = 0.15, 6.0
# The network holds a true firing for four ticks. One that lasts a single tick is a doubt.
_HELD_TICKS = 2
# A first tick counts to this power, so that only a sure one need not wait for the second.
_HASTE = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    scores: Floats
    """(labels,) the chance that each has just been completed."""
    latest: float
    """The chance of any gesture on this tick alone. Scores are still rising when they first suffice."""
    start: float
    end: float
    t: float


class Spotter:
    """Follows one canonical hand."""

    def __init__(self, bundle: Bundle) -> None:
        self._session = bundle.spotter
        self._threshold = bundle.manifest.thresholds.candidate
        self._state = np.zeros(self._session.get_inputs()[1].shape, np.float32)
        self._image: Joints = np.empty((0, JOINT_COUNT, 3), np.float32)
        self._seen = np.empty(0, np.bool_)
        self._recent: deque[Floats] = deque([np.zeros(len(bundle.labels), np.float32)], _HELD_TICKS)
        self._spent = np.zeros(len(bundle.labels), np.bool_)

    def update(self, times: Seconds, image: Joints, seen: np.typing.NDArray[np.bool_]) -> Iterator[Candidate]:
        """Take the next ticks. A candidate is offered again on each tick until it is spent."""
        self._image = np.concatenate([self._image[-LAGS[-1] :], image])
        self._seen = np.concatenate([self._seen[-LAGS[-1] :], seen])
        ticks = np.arange(len(self._seen) - len(seen), len(self._seen))
        for t, features in zip(
            times.tolist(), tick_features(self._image, self._seen, ticks, ticks), strict=True
        ):
            logits, ago_s, self._state = self._session.run(
                None, {"features": features[None], "state": self._state}
            )
            self._recent.append(softmax(logits[0])[:-1])
            scores = np.maximum(np.min(self._recent, 0), self._recent[-1] ** _HASTE)
            self._spent &= scores > self._threshold / 2
            scores[self._spent] = 0
            if scores.max() >= self._threshold:
                end = t - max(float(ago_s[0, 1]), 0.0)
                start = float(np.clip(t - ago_s[0, 0], end - MAX_SPAN_S, end - MIN_SPAN_S))
                yield Candidate(scores, float(self._recent[-1][~self._spent].sum()), start, end, t)

    def spend(self, scores: Floats) -> None:
        """An event was sent for these scores: their labels rest until the firing has died down."""
        self._spent |= scores > self._threshold / 2
