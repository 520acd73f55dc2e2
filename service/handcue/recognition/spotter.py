"""The causal network that notices when a gesture has just been completed, at constant cost per tick."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from handcue.hand.skeleton import Floats, Joints
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import softmax
from handcue.recognition.features import LAGS, TRAIL, describe, features_of_tick

MIN_SPAN_S, MAX_SPAN_S = 0.15, 6.0
# The network holds a true firing for four ticks. One that lasts a single tick is a doubt.
# A first tick counts to this power, so that only a sure one need not wait for the second.
_HASTE = 3
_LAGS = LAGS.tolist()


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
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._quiet = math.log(max(self._threshold / 2, 1e-30))
        self._past: deque[Floats] = deque(maxlen=_LAGS[-1])
        self._unseen = False
        self._logits = np.array([[-np.inf] * len(bundle.labels) + [0]], np.float32)
        self._spent = np.zeros(len(bundle.labels), np.bool_)

    def update(self, t: float, joints: Joints, seen: bool) -> Candidate | None:
        """Take the next tick. A candidate is offered again on each tick until it is spent."""
        inputs = {"features": self._features(joints, not seen), "state": self._state}
        before = self._logits
        self._logits, ago_s, self._state = self._session.run(self._outputs, inputs)
        *labels, silence = self._logits[0].tolist()
        # As on most ticks, no label has a chance of even half the threshold.
        if max(labels) - silence < self._quiet:
            self._spent.fill(False)
            return None
        earlier, latest = softmax(np.concatenate([before, self._logits]))[:, :-1]
        scores = np.maximum(np.minimum(earlier, latest), latest**_HASTE)
        self._spent &= scores > self._threshold / 2
        scores[self._spent] = 0
        if not scores.max() >= self._threshold:
            return None
        since_start_s, since_end_s = ago_s[0].tolist()
        end = t - max(since_end_s, 0.0)
        start = min(max(t - since_start_s, end - MAX_SPAN_S), end - MIN_SPAN_S)
        return Candidate(scores, float(latest[~self._spent].sum()), start, end, t)

    def _features(self, joints: Joints, unseen: bool) -> Floats:
        now, past = describe(joints), self._past
        if not past:
            past.extend([now] * _LAGS[-1])
            self._unseen = unseen
        trail = np.array([past[-lag] for lag in _LAGS])[:, TRAIL]
        features = features_of_tick(now, past[-1], trail, (unseen, self._unseen))
        past.append(now)
        self._unseen = unseen
        return features[None]

    def spend(self, scores: Floats) -> None:
        """An event was sent for these scores: their labels rest until the firing has died down."""
        self._spent |= scores > self._threshold / 2
