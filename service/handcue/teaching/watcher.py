"""Finds taught gestures in one hand's ticks, and decides between them and the built-in ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from handcue.hand.frame import Side
from handcue.hand.skeleton import Floats, Joints, norm
from handcue.recognition.events import Sighted
from handcue.recognition.features import TICK_HZ
from handcue.recognition.verdict import logit
from handcue.teaching.features import LAGS, REACHES, SPEED_LAG, STATE_SIZE, changes, describe, speeds
from handcue.teaching.holding import HOLD_TICKS, Hold, Holding, pose_in
from handcue.teaching.matcher import Match, Matcher, Promise
from handcue.teaching.movements import JITTER, peak
from handcue.teaching.poses import HELD, TOLERANCE, pose_points, same_fingers
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.stock import is_plain
from handcue.teaching.templates import points_at, smoothed
from handcue.teaching.trimming import MOVING

_OVERRULING, _OVERRULING_ITS_LIKE = 3.0, 1.0
# A built-in gesture needs this much more margin for each unit of its own log odds beyond the usual.
_ODDS_SHARE, _USUAL_ODDS = 0.6, 2.0
# And this much for each unit of log speed beyond the examples': a swipe also fits a small sign's shapes.
_BRISKNESS = 12.0
# The margin that a match loses for each unit of log speed that it lacks, and each tick of a pose's hold.
_SLOWNESS, _UNHELD = 8.0, 2.5
# By how much the ends of the sensitivity scale move the bar.
_SENSITIVITY_RANGE = 1.5
# A match is reported when it has stopped improving. One that is not sure waits longer, for a built-in
# gesture to claim it, and any one waits for a longer movement that begins like it.
_SETTLE_TICKS, _UNSURE_TICKS, _RIVAL_TICKS = 2, 7, 12
_WEAK, _SURE, _CERTAIN = 1.2, 4.0, 5.5
# What begins this soon after a gesture is probably the hand going back, or coming to rest.
_RETURN_TICKS, _AFTER_TICKS = 8, 15
_MAX_DELAY_TICKS, _PAUSE_TICKS = 10, 9
_OPENING_PALMS = 0.8
# A hand that drifts from one pose into a neighbouring one has not made a second.
_DRIFT = 2.5 * TOLERANCE
_MEMORY = 64


@dataclass(frozen=True, slots=True)
class _Waiting:
    """A built-in gesture that may yet turn out to be part of a taught one."""

    gesture: Sighted
    since: int


class Watcher:
    def __init__(self, taught: Repertoire, stock: bool, side: Side, sensitivity: float) -> None:
        self._stock, self._side = stock, side
        self._least = _SENSITIVITY_RANGE * (1 - 2 * sensitivity)
        self._states: Floats = np.zeros((_MEMORY, STATE_SIZE), np.float32)
        self._speeds = np.zeros(_MEMORY, np.float32)
        self._tick = -_MEMORY
        self._holding = Holding()
        self._waiting: list[_Waiting] = []
        self._moved = self._explained = Match("", 0, -_MEMORY, -_MEMORY)
        self._posed: Hold | None = None
        self._first_end = self._built_in_start = self._built_in_end = -_MEMORY
        self.learn(taught)

    def learn(self, taught: Repertoire) -> None:
        self.taught = taught
        self._matcher = Matcher(taught.banks[self._side]) if taught.banks else None
        self._pending: Match | None = None
        self._point: Floats | None = None

    def update(self, tick: int, joints: Joints, seen: bool, built_in: list[Sighted]) -> list[Sighted]:
        """Take the canonical hand and what the bundle found on this tick. Gives what is to be reported."""
        state = describe(joints)
        self._states[slice(None) if self._tick < 0 else tick % _MEMORY], self._tick = state, tick
        change = changes(state, self._states.take(tick - LAGS, 0, mode="wrap"))
        self._speeds[tick % _MEMORY] = speed = float(speeds(change))
        if self._matcher:
            before, self._point = self._point, points_at(state, change, seen)
            point = self._point if before is None else smoothed(self._point, before)
            for match in self._matcher.update(tick, point, self._least):
                self._consider(match)
        hold = None
        if not seen:
            self._holding.wait()
        elif self._stock or self.taught.poses:
            name, margin = pose_in(state, self.taught, self._stock, self._holding.kept)
            hold = self._holding.update(tick, name if margin > self._least / 2 else "", margin, speed < HELD)
        if built_in:
            self._waiting += [_Waiting(each, tick) for each in built_in if not self._is_aftermath(each)]
        if not (self._pending or self._waiting or (hold and not hold.spent)):
            return []
        return [*self._movement(hold), *self._pose(hold), *self._built_in(hold)]

    def finish(self) -> list[Sighted]:
        """Nothing more will come, so nothing waits."""
        found = self._report(self._pending) if self._pending else []
        found += [waiting.gesture for waiting in self._waiting]
        self._waiting = []
        return found

    def _consider(self, match: Match) -> None:
        moved = self._moved
        if match.start < moved.end + SPEED_LAG:
            # Circling on and on is one gesture.
            if match.name == moved.name and self._goes_on(moved):
                self._moved = replace(moved, end=max(moved.end, match.end - 1))
                # Weak matches may go on and on, and must not hide built-in gestures as the first could.
                if match.end > self._first_end + _RETURN_TICKS:
                    self._moved = replace(self._moved, margin=self._doubted(match).margin)
            return
        if self._posed and match.name == self._posed.name and match.start <= self._posed.last + SPEED_LAG:
            # The pose has been reported, and what the bundle finds in its motion is part of it.
            if (match := self._doubted(match)).margin > self._least:
                self._explained = match
                self._waiting = [each for each in self._waiting if not self._is_aftermath(each.gesture)]
            return
        needed = self._least
        if match.start < max(moved.end, self._posed.reported if self._posed else moved.end) + _AFTER_TICKS:
            needed = _SURE
        if match.start < self._built_in_end + _AFTER_TICKS:
            needed = self._needed_after_built_in(match)
        if self._pending:
            needed = max(needed, self._pending.margin)
        if match.margin > needed and (match := self._doubted(match)).margin > needed:
            self._pending = match

    def _needed_after_built_in(self, match: Match) -> float:
        """More, if the match is part of that gesture's stroke."""
        first = self._built_in_start if match.start < self._built_in_end else match.start
        return _CERTAIN + self._excess(match, first, self._tick)

    def _goes_on(self, moved: Match) -> bool:
        """Whether the hand is moving, and has not paused since."""
        since = self._speeds[np.arange(moved.end, self._tick + 1) % _MEMORY]
        still = since < min(self._least_speed(moved), MOVING)
        return not still[-1] and int(still.sum()) < _PAUSE_TICKS

    def _doubted(self, match: Match) -> Match:
        """With less margin if it is slow, as shape alone is no movement, or if its pose is not held."""
        ticks, poses = np.arange(match.start, match.end + 1) % _MEMORY, self.taught.poses
        each = self._speeds[ticks]
        if each.mean() < JITTER:
            return replace(match, margin=-math.inf)
        if poses is not None and match.name in poses.names:
            held = poses.count_shaped(match.name, self._states[ticks[each < HELD]])
            doubt = _UNHELD * max(HOLD_TICKS - held, 0)
        else:
            usual = max(float(np.sort(each)[len(each) // 2]), JITTER / 100)
            doubt = _SLOWNESS * max(math.log(self._least_speed(match) / usual), 0)
        return replace(match, margin=match.margin - doubt)

    def _least_speed(self, match: Match) -> float:
        return self.taught.movements[self._side][match.name].least_speed

    def _excess(self, match: Promise, first: int, last: int) -> float:
        """The margin that it lacks if the hand is brisker in these ticks than in any example."""
        top_speed = self.taught.movements[self._side][match.name].top_speed
        reached = peak(self._speeds[np.arange(min(first, last), last + 1) % _MEMORY])
        return _BRISKNESS * max(math.log(reached / top_speed), 0)

    def _movement(self, hold: Hold | None) -> list[Sighted]:
        match = self._pending
        if match is None or self._matcher is None:
            return []
        waited = self._tick - match.end
        sure = match.margin - self._excess(match, match.start, self._tick) >= _SURE
        if waited < (_SETTLE_TICKS if sure else _UNSURE_TICKS):
            return []
        if waited < _RIVAL_TICKS and (
            self._yields(match, hold)
            or any(each.name != match.name for each in self._matcher.promises(match.end, match.margin))
        ):
            return []
        return self._report(match)

    def _report(self, match: Match) -> list[Sighted]:
        self._pending = None
        rivals = [each.gesture for each in self._waiting if _end(each.gesture) > match.start]
        if not all(self._overrules(match, gesture) for gesture in rivals):
            return []
        earlier = [each.gesture for each in self._waiting if each.gesture not in rivals]
        self._waiting, self._moved, self._first_end = [], match, match.end
        return [*earlier, _sighted(match.name, match.margin, match.start, match.end - 1)]

    def _pose(self, hold: Hold | None) -> list[Sighted]:
        if hold is None or hold.spent:
            return []
        if hold.name == self._moved.name and hold.start <= self._moved.end:
            self._spend(hold)
        # What a gesture leaves the hand in is no pose.
        for end in self._moved.end, self._built_in_end:
            if hold.start <= end + _AFTER_TICKS and not self._fingers_changed(end):
                self._holding.spend(hold)
        if self._posed and hold.start <= self._posed.last + _AFTER_TICKS:
            drift = pose_points(self._state(self._tick) - self._state(self._posed.reported))
            if norm(drift) < _DRIFT:
                self._holding.spend(hold)
        if hold.spent or hold.still_ticks < HOLD_TICKS:
            return []
        if self._pending and not self._yields(self._pending, hold):
            return []
        if not all(self._forms(waiting.gesture, hold) for waiting in self._waiting):
            return []
        self._spend(hold)
        self._waiting, self._pending = [], None
        return [_sighted(hold.name, hold.margin, self._tick - hold.still_ticks, self._tick)]

    def _spend(self, hold: Hold) -> None:
        """An event stands for it."""
        self._holding.spend(hold)
        self._posed, hold.reported = hold, self._tick

    def _built_in(self, hold: Hold | None) -> list[Sighted]:
        found = []
        while self._waiting and not self._is_contested(self._waiting[0], hold):
            found.append(self._waiting.pop(0).gesture)
            self._built_in_start = _ticks(found[-1].start)
            self._built_in_end = min(_end(found[-1]), self._tick)
            if self._pending and self._pending.margin < self._needed_after_built_in(self._pending):
                self._pending = None
        return found

    def _is_contested(self, waiting: _Waiting, hold: Hold | None) -> bool:
        gesture, end = waiting.gesture, _end(waiting.gesture)
        if self._pending and self._pending.start < end and self._overrules(self._pending, gesture):
            return True
        if self._tick - waiting.since >= _MAX_DELAY_TICKS:
            return False
        if hold and not hold.spent and self._forms(gesture, hold):
            return True
        if self._matcher is None:
            return False
        return any(self._overrules(promise, gesture) for promise in self._matcher.promises(end, self._least))

    def _overrules(self, match: Promise, gesture: Sighted) -> bool:
        if match.name not in self.taught.movements[self._side]:
            return False
        excess = self._excess(match, _ticks(gesture.start), min(_end(gesture), self._tick))
        odds = _ODDS_SHARE * (logit(gesture.confidence) - _USUAL_ODDS)
        return match.margin >= overruling(self.taught, match.name, gesture.label) + odds + excess

    def _is_aftermath(self, gesture: Sighted) -> bool:
        """Whether it is only the end of a taught movement, or the hand opening from a pose."""
        start, posed = _ticks(gesture.start), self._posed
        for match in self._moved, self._explained:
            if start < match.end + _RETURN_TICKS and self._overrules(match, gesture):
                return True
        if posed is None or start > posed.last + SPEED_LAG or is_plain(self._state(posed.reported)):
            return False
        if start < posed.reported + _RETURN_TICKS and self.taught.sets_off(posed.name, gesture.label):
            return True
        opened = self._state(self._tick) - self._state(posed.last - SPEED_LAG)
        return bool(opened[REACHES].sum() > _OPENING_PALMS)

    def _forms(self, gesture: Sighted, hold: Hold) -> bool:
        """Whether the built-in gesture was only the hand taking up the pose."""
        start = _ticks(gesture.start)
        return self._took_up(hold, start) and (
            self.taught.sets_off(hold.name, gesture.label) or self._fingers_changed(start)
        )

    def _yields(self, match: Match, hold: Hold | None) -> bool:
        """Whether a weak movement may be only the hand taking up a pose."""
        weak = match.margin < _WEAK
        return weak and hold is not None and not hold.spent and self._took_up(hold, match.start)

    def _took_up(self, hold: Hold, since: int) -> bool:
        return hold.start >= since and not is_plain(self._state(self._tick))

    def _fingers_changed(self, since: int) -> bool:
        return not same_fingers(pose_points(self._state(since)), pose_points(self._state(self._tick)))

    def _state(self, tick: int) -> Floats:
        """Or the oldest that is remembered."""
        state: Floats = self._states[min(max(tick, self._tick - _MEMORY + 1), self._tick) % _MEMORY]
        return state


def overruling(taught: Repertoire, name: str, built_in: str) -> float:
    """The margin with which a taught movement takes the place of a built-in gesture."""
    return _OVERRULING_ITS_LIKE if taught.sets_off(name, built_in) else _OVERRULING


def _ticks(seconds: float) -> int:
    return round(seconds * TICK_HZ)


def _end(gesture: Sighted) -> int:
    """The tick until which it shows in the hand's speed and points."""
    return _ticks(gesture.end) + SPEED_LAG


def _sighted(name: str, margin: float, start: int, end: int) -> Sighted:
    return Sighted(name, None, 1 / (1 + math.exp(-margin)), start / TICK_HZ, end / TICK_HZ)
