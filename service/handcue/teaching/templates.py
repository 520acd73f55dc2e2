"""A template is one example's run of points, with what a tick earns by being near each."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats
from handcue.teaching.alignment import align
from handcue.teaching.embedding import embed, weigh
from handcue.teaching.features import POSE, changes_along, inputs

LEARNED, PLAIN = slice(0, -POSE.stop), slice(-POSE.stop, None)
"""The parts of a point: the embedding's, and the hand's shape and attitude as they are."""
_PLAIN_WEIGHTS = np.array([0.7] * 5 + [0.55] * 9 + [1.4, 1.4, 1.1] * 2 + [0.8, 0.8, 0.65] * 3, np.float32)
# Over a whole template. The plain part earns something within a distance of 1, and costs beyond it.
_PLAIN_SLOPE = 7.0
_WORST_TOTAL = -15.0
_FORGIVENESS, _STRICTNESS = 10.0, 1.5
# Added to the examples' mean squared difference in each part, as three can agree by luck.
_LEAST_SPREAD, _SLACK = 0.05, 0.3
# A chance total lies between the best point's and the mean. Raising this moves it towards the mean.
_TEMPERATURE = 2.0
_HALF = np.array(0.5, np.float32)


def points_at(states: Floats, change: Floats, seen: NDArray[np.bool_] | bool) -> Floats:
    return with_plain(embed(inputs(states, change, seen)), states)


def with_plain(learned: Floats, states: Floats) -> Floats:
    """The embedding's inputs begin as states do, and may stand for them."""
    return np.concatenate([learned, states[..., POSE] * _PLAIN_WEIGHTS], -1)


def points_of(states: Floats) -> Floats:
    """Of a run of ticks in which the hand is seen."""
    points = points_at(states, changes_along(states), np.ones(len(states), np.bool_))
    return smoothed(points, np.concatenate([points[:1], points[:-1]]))


def smoothed(points: Floats, before: Floats) -> Floats:
    """What is matched is the mean of two ticks' points, which evens out a tracker's slips."""
    return (points + before) * _HALF


@dataclass(frozen=True, eq=False)
class Template:
    rows: Floats
    prize: Floats
    slopes: Floats
    """(rows, 2) for the learned part and the plain one."""
    metric: Floats
    """The learned part is multiplied by this matrix before distances are taken."""
    tightness: float = 1.0
    """Multiplies the plain part's squared distances."""

    @classmethod
    def of(cls, rows: Floats) -> Self:
        learned = rows[:, LEARNED]
        (prize, slope), count = weigh(learned), len(rows)
        slopes = np.stack([slope, np.full_like(slope, _PLAIN_SLOPE / count)], 1)
        metric = np.eye(learned.shape[1], dtype=np.float32)
        return cls(rows, prize + _PLAIN_SLOPE * math.log(2) / count, slopes, metric)

    def forgiving(self, differences: Floats) -> Self:
        """Lenient in the ways in which its gesture's examples differ, and stricter in the others."""
        learned, plain = differences[:, LEARNED], differences[:, PLAIN]
        spread = learned.T @ learned / len(learned)
        widened = np.eye(len(spread)) + _FORGIVENESS * spread / (spread.trace() + _LEAST_SPREAD)
        return replace(
            self,
            slopes=self.slopes * np.array([_STRICTNESS, 1], np.float32),
            metric=np.linalg.cholesky(np.linalg.inv(widened)).astype(np.float32),
            tightness=math.sqrt((1 + _SLACK) / (float(np.square(plain).sum(1).mean()) + _SLACK)),
        )

    def gains(self, points: Floats) -> Floats:
        """(rows, ticks)"""
        learned = np.log1p(squares(self.rows[:, LEARNED] @ self.metric, points[:, LEARNED] @ self.metric))
        plain = np.log1p(self.tightness * squares(self.rows[:, PLAIN], points[:, PLAIN]))
        gains = self.prize[:, None] - self.slopes[:, :1] * learned - self.slopes[:, 1:] * plain
        floored: Floats = np.maximum(gains, self.floor)
        return floored

    @property
    def floor(self) -> float:
        """The least that a row earns, so that a few wild ticks do not spoil a match."""
        return _WORST_TOTAL / len(self.rows)

    def match(self, points: Floats) -> tuple[float, NDArray[np.intp]]:
        """The best total anywhere in these ticks, and the tick of each row."""
        total, path = align(self.gains(points)[:, None], np.array([len(self.rows)]))
        return float(total[0]), path[:, 0]

    def chance_total(self, points: Floats) -> float:
        """About what it totals in motion that is made of these points, in no order."""
        totals = self.gains(points) * (len(self.rows) / _TEMPERATURE)
        best = totals.max(1)
        return _TEMPERATURE * float((best + np.log(np.exp(totals - best[:, None]).mean(1))).mean())


def squares(rows: Floats, points: Floats) -> Floats:
    """(..., rows, points) squared distances."""
    both = np.square(rows).sum(-1, keepdims=True) + np.square(points).sum(-1)
    found: Floats = np.abs(both - 2 * rows @ points.T)
    return found
