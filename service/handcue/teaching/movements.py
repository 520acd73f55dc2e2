"""Taught movements as templates: runs of points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from handcue.hand.frame import Side
from handcue.hand.skeleton import Floats
from handcue.teaching.alignment import align
from handcue.teaching.embedding import embed, weigh
from handcue.teaching.examples import Example, Taught
from handcue.teaching.features import AXES, PLACE, POSE, RAYS, REACHES, changes_along, inputs
from handcue.teaching.trimming import movement_span

MAX_TICKS = 90
LEARNED, PLAIN = slice(0, -POSE.stop), slice(-POSE.stop, None)
"""The parts of a point: the embedding's, and the hand's shape and attitude as they are."""
_PLAIN_WEIGHTS = np.array([0.7] * 5 + [0.55] * 9 + [1.4, 1.4, 1.1] * 2 + [0.8, 0.8, 0.65] * 3, np.float32)
# Over a whole template. The plain part earns something within a distance of 1, and costs beyond it.
_PLAIN_SLOPE = 5.0
# A match must total a share of what the examples total in each other, within these bounds.
_BAR_SHARE, _LOWEST_BAR, _HIGHEST_BAR = 0.35, 2.0, 5.0
# A template is drawn towards the other examples, but not towards one that is far less like it.
_BLEND, _ODD = 0.5, 8.0
# The way into a pose is nothing without the hold, so its template takes in this much on either side.
_HOLD_TICKS = 5
# A hand must move at this share of the slowest example's speed, and faster than a tracker jitters.
_SPEED_SHARE, _JITTER = 0.6, 0.12
_FLEXING_PALMS = 0.45
_SIDEWAYS = np.arange(AXES.start, RAYS.stop, 3)
_PALM_X, _TIPS_X = PLACE.start, PLACE.start + 2


@dataclass(frozen=True, eq=False)
class Template:
    rows: Floats
    prize: Floats
    slopes: Floats
    """(rows, 2) for the learned part and the plain one."""
    bar: float = 0.0

    @classmethod
    def of(cls, rows: Floats) -> Self:
        (prize, slope), count = weigh(rows[:, LEARNED]), len(rows)
        slopes = np.stack([slope, np.full_like(slope, _PLAIN_SLOPE / count)], 1)
        return cls(rows, prize + _PLAIN_SLOPE * math.log(2) / count, slopes)

    def gains(self, points: Floats) -> Floats:
        """(rows, ticks)"""
        costs = [np.log1p(_squares(self.rows[:, part], points[:, part])) for part in (LEARNED, PLAIN)]
        return self.prize[:, None] - self.slopes[:, :1] * costs[0] - self.slopes[:, 1:] * costs[1]

    def match(self, points: Floats) -> tuple[float, NDArray[np.intp]]:
        """The best total anywhere in these ticks, and the tick of each row."""
        total, path = align(self.gains(points)[:, None], np.array([len(self.rows)]))
        return float(total[0]), path[:, 0]


def _squares(rows: Floats, points: Floats) -> Floats:
    squares: Floats = np.abs(np.square(rows).sum(1)[:, None] + np.square(points).sum(1) - 2 * rows @ points.T)
    return squares


def points_at(states: Floats, change: Floats, seen: NDArray[np.bool_] | bool) -> Floats:
    return np.concatenate([embed(inputs(states, change, seen)), states[..., POSE] * _PLAIN_WEIGHTS], -1)


def points_of(states: Floats) -> Floats:
    """Of a run of ticks in which the hand is seen."""
    return points_at(states, changes_along(states), np.ones(states.shape[:-1], np.bool_))


def states_for(example: Example, side: Side) -> Floats:
    """As this hand would perform it: with the shape mirrored, and the direction kept."""
    if side == example.side:
        return example.states
    states = example.states.copy()
    moving = states[movement_span(example.speed)].copy()
    tips = states[:, _TIPS_X] - states[:, _PALM_X]
    # Fingers that open or close go the way that the hand faces. Otherwise they follow the wrist's turn.
    if np.ptp(moving[:, REACHES][:, 1:3].mean(1)) < _FLEXING_PALMS:
        states[:, _SIDEWAYS] = 2 * moving[:, _SIDEWAYS].mean(0) - states[:, _SIDEWAYS]
        tips = -tips
    states[:, _PALM_X] *= -1
    states[:, _TIPS_X] = states[:, _PALM_X] + tips
    return states


@dataclass(frozen=True, eq=False)
class Movement:
    """One gesture, for one hand."""

    templates: list[Template]
    agreement: Floats
    """(examples, examples) each one's total in each other one."""
    least_speed: float
    """Shape alone can pass the bar of a small movement, so a match must also be this fast on average."""

    @classmethod
    def of(cls, gesture: Taught, side: Side) -> Self:
        examples, around = gesture.examples, _HOLD_TICKS if gesture.kind == "pose" else 0
        spans = [movement_span(example.speed) for example in examples]
        spans = [slice(max(span.start - around, 0), span.stop + around) for span in spans]
        slowest = min(float(each.speed[span].mean()) for each, span in zip(examples, spans, strict=True))
        runs = [points_of(states_for(example, side)) for example in examples]
        movement = cls(*_templates(runs, spans), max(_SPEED_SHARE * slowest, _JITTER))
        if all(example.side == side for example in examples):
            return movement
        # If its mirror image passes anyway, a gesture has no direction to keep.
        mirrored = [points_of(example.states) for example in examples]
        foreign = [run for run, example in zip(mirrored, examples, strict=True) if example.side != side]
        if np.median([movement.margin(run) for run in foreign]) <= 0:
            return movement
        return replace(movement, templates=movement.templates + _templates(mirrored, spans)[0])

    def margin(self, points: Floats) -> float:
        """By how much these ticks pass the bar."""
        return max(template.match(points)[0] - template.bar for template in self.templates)


def _templates(runs: Sequence[Floats], spans: Sequence[slice]) -> tuple[list[Template], Floats]:
    """One for each example's points, and their agreement."""
    alone = [Template.of(run[span][:MAX_TICKS]) for run, span in zip(runs, spans, strict=True)]
    matches = [[template.match(run) for run in runs] for template in alone]
    agreement = np.array([[total for total, _ in row] for row in matches], np.float32)
    others = ~np.eye(len(runs), dtype=np.bool_)
    between = agreement[others].reshape(len(runs), -1) if others.any() else np.zeros((1, 1))
    bar = float(np.clip(_BAR_SHARE * np.median(between.mean(1)), _LOWEST_BAR, _HIGHEST_BAR))

    templates = []
    for index, template in enumerate(alone):
        rows, weights = template.rows.copy(), np.ones(len(template.rows), np.float32)
        for other in np.flatnonzero(others[index] & (agreement[index] > between.max() - _ODD)).tolist():
            path = matches[index][other][1]
            rows[path >= 0] += _BLEND * runs[other][path[path >= 0]]
            weights[path >= 0] += _BLEND
        templates.append(replace(template, rows=rows / weights[:, None], bar=bar))
    return templates, agreement
