"""Taught poses: which part of an example is the pose, and how far a hand is from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from handcue.hand.skeleton import Floats, norm
from handcue.teaching.examples import Example, Kind, Taught
from handcue.teaching.features import GAPS, LAGS, POSE, SPEED_LAG, changes, speeds
from handcue.teaching.stock import stretched
from handcue.teaching.trimming import runs

# Of the reaches, the gaps, the palm's axes and the rays. One finger bent or stretched is about 1.5.
_THUMB_GAPS = [0.5, 0.7, 0.8, 0.7, 0.5, 0.9]
_WEIGHTS = np.array(
    [1.3] + [1.5] * 4 + _THUMB_GAPS + [1.0] * 3 + [0.9, 0.9, 0.6] * 2 + [0.3, 0.3, 0.2] * 3, np.float32
)
TOLERANCE = 0.75
_OTHER_FINGERS = 1.0
# The shapes that taught movements pass through are rivals of a pose, unless they are this like it.
_RIVAL_DISTANCE, _RIVALS = 0.5, 10
HELD = 0.3
"""The speed under which a pose counts as held."""
_FINGERS = slice(0, GAPS.stop)
_MIN_HOLD_TICKS, _SURE_HOLD_TICKS = 4, 7
# Bringing a hand into a pose or out of it takes no longer than this, and little of it in the pose's shape.
_APPROACH_TICKS, _CARRY_TICKS = 16, 10
# An open hand is how most movements are made, so it is a pose only if it is hardly carried at all.
_OPEN_CARRY_TICKS = 4
_WAIT_RATIO = 2.5
# Set low, so that a small movement that is taken for a pose is still matched.
_STIRRING, _STIRRING_TICKS = 0.15, 5
# A slow movement is told from a hold over a longer time than speed is: in palms a tick, and ticks.
_CREEP, _CREEP_TICKS = 0.05, 10


def pose_points(states: Floats) -> Floats:
    return states[..., POSE] * _WEIGHTS


def same_fingers(points: Floats, other: Floats) -> np.typing.NDArray[np.bool_]:
    """However the hand is turned."""
    return norm((points - other)[..., _FINGERS]) < _OTHER_FINGERS


def _holds(example: Example) -> list[np.typing.NDArray[np.intp]]:
    """The stretches in which the hand is still, the likeliest to be a pose first."""
    holds = [run for run in runs(np.flatnonzero(example.speed < HELD), 2) if len(run) >= _MIN_HOLD_TICKS]
    weights = np.array([float(len(run)) for run in holds])
    # A hand waits before a pose is made, and again after it.
    if len(holds) > 1 and holds[0][0] == 0:
        weights[0] /= 3
        if len(holds) > 2 and holds[-1][-1] == len(example.speed) - 1:
            weights[-1] /= 3
    return [holds[index] for index in np.argsort(-weights, kind="stable")]


def held_state(example: Example) -> Floats:
    holds = _holds(example)
    ticks = holds[0] if holds else np.argsort(example.speed[SPEED_LAG:])[:_MIN_HOLD_TICKS] + SPEED_LAG
    state: Floats = np.median(example.states[ticks], 0)
    return state


def is_held(example: Example) -> bool:
    """Whether all its motion is only the way into one pose and out of it."""
    moving, holds = example.speed >= HELD, _holds(example)
    if holds and _creeps(example.states[holds[0][SPEED_LAG:]]):
        return False
    if moving.sum() < SPEED_LAG:
        return True
    if not holds or len(holds[0]) < _SURE_HOLD_TICKS:
        return False
    alike = same_fingers(pose_points(example.states), pose_points(held_state(example)))
    resting = np.concatenate([run for run in holds if alike[run].mean() >= 0.5] or holds[:1])
    first, last = resting.min(), resting.max()
    carry = _OPEN_CARRY_TICKS if all(stretched(held_state(example))) else _CARRY_TICKS
    before, after = slice(0, first), slice(last, None)
    carried = [int((moving & alike)[side].sum()) for side in (before, after)]
    # A hand that is in its shape from the start may only be waiting to move.
    waits = moving[before].sum() <= SPEED_LAG and len(holds[0]) < _WAIT_RATIO * moving[after].sum()
    return bool(
        not waits
        and moving[first:last].sum() <= SPEED_LAG
        and max(moving[before].sum(), moving[after].sum()) <= _APPROACH_TICKS
        and max(carried) <= carry
        and sum(carried) <= len(holds[0]) + SPEED_LAG
    )


def _creeps(states: Floats) -> bool:
    lag = min(len(states) - 1, _CREEP_TICKS)
    if lag < _MIN_HOLD_TICKS:
        return False
    earlier = states[:-lag, None].repeat(len(LAGS), 1)
    return bool(np.median(speeds(changes(states[lag:], earlier))) > _CREEP * lag)


def moves(gesture: Taught) -> bool:
    """Whether it is matched as a movement: a pose is too, if the hand moves in its examples."""
    moving = sum(int((example.speed >= _STIRRING).sum()) >= _STIRRING_TICKS for example in gesture.examples)
    return gesture.kind == "movement" or 2 * moving > len(gesture.examples)


def kind_of(examples: Sequence[Example]) -> Kind:
    return "pose" if 2 * sum(map(is_held, examples)) > len(examples) else "movement"


@dataclass(frozen=True, eq=False)
class Poses:
    names: list[str]
    points: Floats
    """One for each name: every example, and each gesture's mean. Then the rivals, which have none."""

    @classmethod
    def of(cls, poses: Sequence[Taught], movements: Sequence[Taught]) -> Self:
        names, points = [], []
        for gesture in poses:
            held = [pose_points(held_state(example)) for example in gesture.examples]
            points += [*held, np.mean(held, 0)]
            names += [gesture.name] * (len(held) + 1)
        own = np.array(points, np.float32)
        performed = [example.states for gesture in movements for example in gesture.examples]
        passed = [pose_points(run[:: math.ceil(len(run) / _RIVALS)]) for run in performed]
        rivals = [some[norm(some[:, None] - own).min(1) > _RIVAL_DISTANCE] for some in passed]
        return cls(names, np.concatenate([own, *rivals]))

    def nearest(self, point: Floats) -> tuple[str, float]:
        """No name, and infinity, if a rival is nearest."""
        index = int((self._halves - self.points.dot(point)).argmin())
        if index >= len(self.names):
            return "", math.inf
        return self.names[index], math.dist(self.points[index].tolist(), point.tolist())

    def count_shaped(self, name: str, states: Floats) -> int:
        """How many of these states have the pose's fingers, however the hand is turned."""
        own = self.points[np.flatnonzero(np.array(self.names) == name)]
        return int(same_fingers(pose_points(states)[:, None], own).any(1).sum())

    @cached_property
    def _halves(self) -> Floats:
        halves: Floats = np.square(self.points).sum(1) / 2
        return halves
