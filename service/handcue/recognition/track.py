"""One hand from entering the view to leaving it."""

import math
from collections import deque
from collections.abc import Iterator

from handcue.hand.axes import reflect
from handcue.hand.frame import Hand, Side
from handcue.hand.skeleton import Joints
from handcue.hand.trace import BRIDGE_S, Sighting, bridge, is_surely_not, trace_of, vote_side
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Enter, Event, Gesture, Leave, Sighted
from handcue.recognition.features import TICK_HZ
from handcue.recognition.identity import LOST_S
from handcue.recognition.spotter import MAX_SPAN_S, Candidate, Spotter
from handcue.recognition.verdict import judge, may_fire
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
# The side is checked once in so many ticks, against this long a time without an event.
_CHECK_TICKS, _DISSENT_S = 15, 2.0


class Track:
    """Times inside are seconds since the hand entered, so that the age of the clock changes nothing."""

    def __init__(
        self, bundle: Bundle, sensitivity: float, numbers: Iterator[int], t: float, hand: Hand
    ) -> None:
        self._numbers, self.number = numbers, next(numbers)
        self.last: Sighting = (t, hand)
        self._bundle, self._sensitivity = bundle, sensitivity
        self._entered = t
        self._side: Side | None = None
        self._sightings: deque[Sighting] = deque([(0.0, hand)], maxlen=_MAX_SIGHTINGS)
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
        while self._ticks <= until * TICK_HZ + 1e-4:
            if found := self._tick(self._ticks, self._side):
                events += self._report(found, self._side, t)
            self._ticks += 1
            if self._ticks % _CHECK_TICKS == 0 and self._is_misjudged(self._side):
                events += self._change_side(self._side, t)
        return events

    def _is_misjudged(self, side: Side) -> bool:
        now, newest = self._sightings[-1]
        if newest.side == side or now - max(self._fired, 0) < _DISSENT_S:
            return False
        return is_surely_not(side, [hand for t, hand in self._sightings if t > now - _DISSENT_S])

    def _change_side(self, old: Side, t: float) -> list[Event]:
        """A track's side is fixed, so the hand leaves and enters. A gesture under way is kept."""
        left = Leave(self.number, old, t)
        self.number, self._side = next(self._numbers), "left" if old == "right" else "right"
        self._spotter, self._watcher = Spotter(self._bundle), None
        for tick in range(math.ceil(self._sightings[0][0] * TICK_HZ), self._ticks):
            self._spotter.update(tick / TICK_HZ, *self._hand_at(tick / TICK_HZ, self._side))
        return [left, Enter(self.number, self._side, t)]

    def _tick(self, tick: int, side: Side) -> list[Sighted]:
        now = round(tick / TICK_HZ, 6)
        joints, seen = self._hand_at(now, side)
        candidate = self._spotter.update(now, joints, seen)
        found = self._built_in(candidate, side) if candidate else []
        if self._watcher is None and self._taught and (self._taught.names or self._stock):
            self._watcher = Watcher(self._taught, self._stock, side, self._sensitivity)
        return self._watcher.update(tick, joints, seen, found) if self._watcher else found

    def _hand_at(self, now: float, side: Side) -> tuple[Joints, bool]:
        """As `Series.causal` of the canonical hand, for one time."""
        before = after = self._sightings[-1]
        for sighting in reversed(self._sightings):
            before, after = sighting, before
            if sighting[0] <= now:
                break
        share, seen = bridge(max(now, before[0]), before[0], after[0])
        image = before[1].image
        if share:
            image = image + share * (after[1].image - image)
        return reflect(image) if side == "left" else image, seen

    def _built_in(self, candidate: Candidate, side: Side) -> list[Sighted]:
        bundle = self._bundle
        if candidate.t - self._fired < _REFRACTORY_S or not may_fire(bundle, candidate, self._sensitivity):
            return []
        verdict = judge(bundle, candidate, trace_of(self._sightings, side), self._sensitivity)
        if verdict is None:
            return []
        self._fired = candidate.t
        self._spotter.spend(candidate.scores)
        by_name = {bundle.name(i, side): p for i, p in enumerate(verdict.probabilities)}
        named = bundle.name(verdict.label, side), verdict.fingers, verdict.confidence
        return [Sighted(*named, candidate.start, candidate.end, by_name)]

    def _report(self, found: list[Sighted], side: Side, t: float) -> list[Event]:
        events: list[Event] = []
        for gesture in found:
            end = min(self._entered + min(max(gesture.end, 0.0), self._sightings[-1][0]), t)
            start = min(self._entered + max(gesture.start, 0.0), end)
            named = gesture.label, gesture.fingers, gesture.confidence
            events.append(Gesture(self.number, side, *named, start, end, t, gesture.probabilities))
        return events
