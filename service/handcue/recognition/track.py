"""One hand from entering the view to leaving it."""

import math
from collections import deque
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import reflect
from handcue.hand.frame import Hand, Side
from handcue.hand.skeleton import Joints, Seconds
from handcue.hand.trace import BRIDGE_S, Series, Sighting, trace_of, vote_side
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Enter, Event, Gesture, Leave, Sighted
from handcue.recognition.features import TICK_HZ
from handcue.recognition.identity import LOST_S
from handcue.recognition.spotter import MAX_SPAN_S, Spotter
from handcue.recognition.verdict import judge
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.watcher import Watcher

VOTE_S = 0.4
"""A new hand is watched for this long before its side is fixed and it is announced."""
# A hand seen this briefly is the tracker's mistake.
_MIN_SIGHTINGS = 3
_HISTORY_S = MAX_SPAN_S + 1.5
_MAX_SIGHTINGS = 2000
# No two gestures are completed this close together.
_REFRACTORY_S = 0.42


class Track:
    """Times inside are seconds since the hand entered, so that the age of the clock changes nothing."""

    def __init__(self, bundle: Bundle, sensitivity: float, number: int, t: float, hand: Hand) -> None:
        self.number = number
        self.last: Sighting = (t, hand)
        self._bundle, self._sensitivity = bundle, sensitivity
        self._entered = t
        self._side: Side | None = None
        self._sightings: deque[Sighting] = deque([(0.0, hand)], maxlen=_MAX_SIGHTINGS)
        self._unread = 1
        self._ticks = 0
        self._spotter = Spotter(bundle)
        self._fired = -math.inf
        self._taught: Repertoire | None = None
        self._stock = False
        self._watcher: Watcher | None = None

    @property
    def side(self) -> Side:
        return self._side or vote_side(hand for _, hand in self._sightings)

    def attend_to(self, taught: Repertoire, stock: bool) -> None:
        """From now on, also look for these gestures, and for the stock poses if asked."""
        self._taught, self._stock = taught, stock
        if self._watcher and self._watcher.taught is not taught:
            self._watcher.learn(taught)

    def update(self, t: float, hand: Hand | None) -> list[Event]:
        now = round(t - self._entered, 6)
        if hand is not None:
            self.last = (t, hand)
            self._sightings.append((now, hand))
            self._unread += 1
            while self._sightings[0][0] < now - _HISTORY_S:
                self._sightings.popleft()
        last_seen = self._sightings[-1][0]
        # Ticks after the last sighting wait until it is clear whether the gap will be bridged.
        return self._advance(now if now - last_seen > BRIDGE_S else last_seen, t) if now >= VOTE_S else []

    def finish(self, t: float) -> list[Event]:
        """Settle what is pending, as the hand is gone. `t` is the latest frame's time."""
        events = self._advance(self._sightings[-1][0] + LOST_S, t)
        if self._watcher and self._side:
            events += self._report(self._watcher.finish(), self._side, t)
        return [*events, Leave(self.number, self._side, t)] if self._side else events

    def _advance(self, until: float, t: float) -> list[Event]:
        events: list[Event] = []
        if self._side is None:
            if len(self._sightings) < _MIN_SIGHTINGS:
                return events
            self._side = self.side
            events.append(Enter(self.number, self._side, t))
        first, self._ticks = self._ticks, max(self._ticks, math.floor(until * TICK_HZ + 1e-4) + 1)
        if first == self._ticks:
            return events
        times = np.round(np.arange(first, self._ticks) / TICK_HZ, 6)
        recent = list(islice(reversed(self._sightings), self._unread + 1))[::-1]
        self._unread = 1
        image = np.stack([hand.image for _, hand in recent])
        series = Series(
            np.array([then for then, _ in recent]), reflect(image) if self._side == "left" else image
        )
        ticks, seen = series.causal(times)
        if self._watcher is None and self._taught and (self._taught.names or self._stock):
            self._watcher = Watcher(self._taught, self._stock, self._side, self._sensitivity)
        if self._watcher is None:
            return events + self._report(self._built_in(times, ticks, seen, self._side), self._side, t)
        for index in range(len(times)):
            one = slice(index, index + 1)
            found = self._built_in(times[one], ticks[one], seen[one], self._side)
            found = self._watcher.update(first + index, ticks[index], seen[index], found)
            events += self._report(found, self._side, t)
        return events

    def _built_in(self, times: Seconds, ticks: Joints, seen: NDArray[np.bool_], side: Side) -> list[Sighted]:
        found = []
        for candidate in self._spotter.update(times, ticks, seen):
            if candidate.t - self._fired < _REFRACTORY_S:
                continue
            verdict = judge(self._bundle, candidate, trace_of(self._sightings, side), self._sensitivity)
            if verdict is not None:
                self._fired = candidate.t
                self._spotter.spend(candidate.scores)
                label = self._bundle.name(verdict.label, side)
                by_name = {self._bundle.name(i, side): p for i, p in enumerate(verdict.probabilities)}
                span = candidate.start, candidate.end
                found.append(Sighted(label, verdict.fingers, verdict.confidence, *span, by_name))
        return found

    def _report(self, found: list[Sighted], side: Side, t: float) -> list[Event]:
        events: list[Event] = []
        for gesture in found:
            end = min(self._entered + min(max(gesture.end, 0.0), self._sightings[-1][0]), t)
            start = min(self._entered + max(gesture.start, 0.0), end)
            named = gesture.label, gesture.fingers, gesture.confidence
            events.append(Gesture(self.number, side, *named, start, end, t, gesture.probabilities))
        return events
