"""Finds taught gestures in one hand's ticks, and decides between them and the built-in ones."""

import math
from dataclasses import dataclass

import numpy as np

from handcue.hand.frame import Side
from handcue.hand.skeleton import Floats, Joints
from handcue.recognition.events import Sighted
from handcue.recognition.features import TICK_HZ
from handcue.teaching.embedding import embed
from handcue.teaching.features import LAGS, REACHES, SPEED_LAG, STATE_SIZE, changes, describe, inputs, speeds
from handcue.teaching.holding import HOLD_TICKS, Hold, Holding, pose_in
from handcue.teaching.matcher import Match, Matcher
from handcue.teaching.poses import HELD
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.stock import PLAIN
from handcue.teaching.trimming import MOVING

OVERRULING = 1.2
"""The margin with which a taught movement takes the place of a built-in gesture."""
# By how much the ends of the sensitivity scale move the bar.
_SENSITIVITY_RANGE = 1.5
# A match is reported when it has stopped improving. A weak one waits longer, for a built-in to claim it,
# and any one waits for a longer movement that begins like it.
_SETTLE_TICKS, _WEAK_TICKS, _RIVAL_TICKS = 2, 5, 9
_REST_TICKS = 3
# A built-in gesture that begins this soon after a taught one is the hand going back.
_RETURN_TICKS = 5
# Once a built-in gesture has been reported, a second event for that motion or its return needs more.
_RETURN_MARGIN = 0.8
_MAX_DELAY_TICKS = 10
_OPENING_PALMS = 0.8
_MEMORY = 32


@dataclass(frozen=True, slots=True)
class _Waiting:
    """A built-in gesture that may yet turn out to be part of a taught one."""

    gesture: Sighted
    since: int


class Watcher:
    def __init__(self, taught: Repertoire, stock: bool, side: Side, sensitivity: float) -> None:
        self._stock, self._side = stock, side
        self._least = _SENSITIVITY_RANGE * (1 - 2 * sensitivity)
        self._states: Floats | None = None
        self._holding = Holding()
        self._waiting: list[_Waiting] = []
        self._moved = Match("", 0, -_MEMORY, -_MEMORY)
        self._posed: Hold | None = None
        self._built_in_end = -math.inf
        self.learn(taught)

    def learn(self, taught: Repertoire) -> None:
        self.taught = taught
        self._matcher = Matcher(taught.banks[self._side]) if taught.banks else None
        self._pending: Match | None = None

    def update(self, tick: int, joints: Joints, seen: np.bool_, built_in: list[Sighted]) -> list[Sighted]:
        """Take the canonical hand and what the bundle found on this tick. Gives what is to be reported."""
        state = describe(joints)
        if self._states is None:
            self._states = np.broadcast_to(state, (_MEMORY, STATE_SIZE)).copy()
        self._states[tick % _MEMORY] = state
        change = changes(state, self._states.take(tick - LAGS, 0, mode="wrap"))
        if self._matcher:
            for match in self._matcher.update(tick, embed(inputs(state, change, seen)), self._least):
                self._consider(match, bool(speeds(change) >= MOVING))
        hold = None
        if not seen:
            self._holding.wait()
        elif self._stock or self.taught.poses:
            name, margin = pose_in(state, self.taught, self._stock, self._holding.kept)
            name = name if margin > self._least / 2 else ""
            hold = self._holding.update(tick, name, margin, bool(name and speeds(change) < HELD))
        for gesture in built_in:
            if not self._is_aftermath(gesture, tick, self._states):
                self._waiting.append(_Waiting(gesture, tick))
        if not (self._pending or self._waiting or (hold and not hold.spent)):
            return []
        return [*self._movement(tick, hold), *self._pose(tick, hold), *self._built_in(tick, hold)]

    def finish(self) -> list[Sighted]:
        """Nothing more will come, so nothing waits."""
        found = self._report(self._pending) if self._pending else []
        found += [waiting.gesture for waiting in self._waiting]
        self._waiting = []
        return found

    def _consider(self, match: Match, moving: bool) -> None:
        again = match.name == self._moved.name
        if match.start < self._moved.end + (_RETURN_TICKS if again else _REST_TICKS):
            # Circling on and on is one gesture.
            if again and moving:
                self._moved = Match(match.name, match.margin, self._moved.start, match.end - _REST_TICKS)
        elif match.start < self._built_in_end + _RETURN_TICKS and match.margin < OVERRULING + _RETURN_MARGIN:
            pass
        elif self._pending is None or match.margin > self._pending.margin:
            self._pending = match

    def _movement(self, tick: int, hold: Hold | None) -> list[Sighted]:
        match = self._pending
        if match is None or self._matcher is None:
            return []
        waited = tick - match.end
        if waited < (_SETTLE_TICKS if match.margin >= OVERRULING else _WEAK_TICKS):
            return []
        if waited < _RIVAL_TICKS and (
            _yields(match, hold) or self._matcher.promises(match.margin, match.end, match.name)
        ):
            return []
        return self._report(match)

    def _report(self, match: Match) -> list[Sighted]:
        self._pending = None
        apart = [waiting for waiting in self._waiting if waiting.gesture.end * TICK_HZ <= match.start]
        if len(apart) < len(self._waiting) and match.margin < OVERRULING:
            return []
        self._waiting, self._moved = [], match
        return [*(w.gesture for w in apart), _sighted(match.name, match.margin, match.start, match.end - 1)]

    def _pose(self, tick: int, hold: Hold | None) -> list[Sighted]:
        if hold is None or hold.spent:
            return []
        # What a gesture leaves the hand in is no pose.
        if hold.start <= max(self._moved.end, self._built_in_end) + _REST_TICKS:
            self._holding.spend(hold)
        if (
            hold.spent
            or hold.still_ticks < HOLD_TICKS
            or (self._pending and not _yields(self._pending, hold))
        ):
            return []
        if not all(_forms(waiting.gesture, hold) for waiting in self._waiting):
            return []
        self._holding.spend(hold)
        self._waiting, self._pending, self._posed, hold.reported = [], None, hold, tick
        return [_sighted(hold.name, hold.margin, tick - hold.still_ticks, tick)]

    def _built_in(self, tick: int, hold: Hold | None) -> list[Sighted]:
        found = []
        while self._waiting and not self._is_contested(self._waiting[0], tick, hold):
            found.append(self._waiting.pop(0).gesture)
            self._built_in_end = found[-1].end * TICK_HZ
            if (
                self._pending
                and self._pending.start < self._built_in_end
                and self._pending.margin < OVERRULING
            ):
                self._pending = None
        return found

    def _is_contested(self, waiting: _Waiting, tick: int, hold: Hold | None) -> bool:
        end = waiting.gesture.end * TICK_HZ
        if self._pending and self._pending.start < end and self._pending.margin >= OVERRULING:
            return True
        if tick - waiting.since >= _MAX_DELAY_TICKS:
            return False
        if hold and not hold.spent and _forms(waiting.gesture, hold):
            return True
        return self._matcher is not None and self._matcher.promises(OVERRULING, math.ceil(end))

    def _is_aftermath(self, gesture: Sighted, tick: int, states: Floats) -> bool:
        """Whether it is only the end of a taught movement, or the hand opening from a pose."""
        start = gesture.start * TICK_HZ
        if start < self._moved.end + _RETURN_TICKS:
            return True
        posed = self._posed
        if posed is None or posed.name in PLAIN:
            return False
        if start < posed.reported + _RETURN_TICKS:
            return True
        if not (
            start <= posed.last + SPEED_LAG and tick - _MEMORY < posed.last - SPEED_LAG and posed.last < tick
        ):
            return False
        opened = states[tick % _MEMORY] - states[(posed.last - SPEED_LAG) % _MEMORY]
        return bool(opened[REACHES].sum() > _OPENING_PALMS)


def _forms(gesture: Sighted, hold: Hold) -> bool:
    """Whether the built-in gesture was only the hand taking up the pose."""
    return hold.name not in PLAIN and hold.start >= gesture.start * TICK_HZ


def _yields(match: Match, hold: Hold | None) -> bool:
    """Whether a weak movement may be only the hand taking up a pose."""
    forming = hold is not None and not hold.spent and hold.name not in PLAIN and hold.start > match.start
    return forming and match.margin < OVERRULING


def _chance(margin: float) -> float:
    return 1 / (1 + math.exp(-min(max(margin, -30), 30)))


def _sighted(name: str, margin: float, start: int, end: int) -> Sighted:
    return Sighted(name, None, _chance(margin), start / TICK_HZ, end / TICK_HZ)
