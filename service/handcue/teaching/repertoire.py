"""All that has been taught at one moment, in the form that recognition uses."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol, Self
from weakref import WeakKeyDictionary

import numpy as np

from handcue.hand.frame import Side
from handcue.teaching.examples import Taught
from handcue.teaching.matcher import Bank
from handcue.teaching.movements import Movement
from handcue.teaching.poses import Poses, moves
from handcue.teaching.stock import STOCK

# Kept by gesture, so that teaching one more does not prepare the others again.
_MOVEMENTS: WeakKeyDictionary[Taught, dict[Side, Movement]] = WeakKeyDictionary()
_SIDES: tuple[Side, ...] = ("left", "right")
_RIVAL_POINTS = 400


def movement_of(gesture: Taught, side: Side) -> Movement:
    if gesture not in _MOVEMENTS:
        _MOVEMENTS[gesture] = {each: Movement.of(gesture, each) for each in _SIDES}
    return _MOVEMENTS[gesture][side]


def _movements(gestures: Sequence[Taught], side: Side) -> dict[str, Movement]:
    """Each with its bar set against the others."""
    alone = {gesture.name: movement_of(gesture, side) for gesture in gestures if moves(gesture)}
    if len(alone) < 2:
        return alone
    rows = {name: np.concatenate([each.rows for each in one.templates]) for name, one in alone.items()}
    points = {name: some[:: math.ceil(len(some) * len(rows) / _RIVAL_POINTS)] for name, some in rows.items()}
    return {
        name: movement.among(np.concatenate([some for other, some in points.items() if other != name]))
        for name, movement in alone.items()
    }


class Repertoire:
    """Never changes, and so is safe to share between threads."""

    def __init__(self, gestures: Iterable[Taught] = ()) -> None:
        self.gestures = tuple(sorted(gestures, key=lambda gesture: gesture.name.casefold()))
        self.names = tuple(gesture.name for gesture in self.gestures)
        self._sets_off = {(each.name, label) for each in self.gestures for label in each.sets_off}
        moving = [gesture for gesture in self.gestures if moves(gesture)]
        held = [gesture for gesture in self.gestures if gesture.kind == "pose"]
        self.movements = {side: _movements(self.gestures, side) for side in _SIDES}
        self.banks = {side: Bank(self.movements[side]) for side in _SIDES if moving}
        self.poses = Poses.of(held, [each for each in moving if each not in held]) if held else None

    def current(self) -> Self:
        return self

    def sets_off(self, name: str, built_in: str) -> bool:
        return (name, built_in) in self._sets_off

    def labels(self, stock: bool) -> tuple[str, ...]:
        """A taught gesture takes the place of the stock pose of its name."""
        return tuple(dict.fromkeys([*self.names, *(STOCK if stock else ())]))


class Teacher(Protocol):
    def current(self) -> Repertoire: ...
