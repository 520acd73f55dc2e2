"""Taught movements as templates: runs of points in the embedding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handcue.hand.frame import Side
from handcue.hand.skeleton import Floats
from handcue.teaching.alignment import align
from handcue.teaching.embedding import embed, weigh
from handcue.teaching.examples import Example
from handcue.teaching.features import AXES, PLACE, RAYS, REACHES, changes_along, inputs
from handcue.teaching.trimming import movement_span

MAX_TICKS = 90
# A match must total this much. Examples that agree well raise the bar.
_BAR, _LOWEST_BAR = 4.4, 3.8
_USUAL_AGREEMENT, _PER_AGREEMENT, _WORST_AGREEMENT = 7.0, 0.15, -3.0
_ABOVE_STILLNESS = 1.0
# A template is drawn towards the other examples, but not towards one that is far less like it.
_BLEND, _ODD = 0.5, 8.0
_FLEXING_PALMS = 0.45
_SIDEWAYS = np.arange(AXES.start, RAYS.stop, 3)
_PALM_X, _TIPS_X = PLACE.start, PLACE.start + 2


@dataclass(frozen=True, eq=False)
class Template:
    rows: Floats
    prize: Floats
    slope: Floats
    bar: float = 0.0

    @classmethod
    def of(cls, rows: Floats) -> Self:
        return cls(rows, *weigh(rows))

    def match(self, points: Floats) -> tuple[float, np.typing.NDArray[np.intp]]:
        """The best total anywhere in these ticks, and the tick of each row."""
        squares = np.square(self.rows).sum(1)[:, None] + np.square(points).sum(1) - 2 * self.rows @ points.T
        gains = self.prize[:, None] - self.slope[:, None] * np.log1p(np.abs(squares))
        total, path = align(gains[:, None], np.array([len(self.rows)]))
        return float(total[0]), path[:, 0]


def points_of(states: Floats) -> Floats:
    return embed(inputs(states, changes_along(states), np.ones(len(states), np.bool_)))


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

    @classmethod
    def of(cls, examples: Sequence[Example], side: Side) -> Self:
        states = [states_for(example, side) for example in examples]
        runs = [points_of(each) for each in states]
        spans = [movement_span(example.speed) for example in examples]
        plain = [Template.of(run[span][:MAX_TICKS]) for run, span in zip(runs, spans, strict=True)]
        matches = [[template.match(run) for run in runs] for template in plain]
        agreement = np.array(
            [[max(total, _WORST_AGREEMENT) for total, _ in row] for row in matches], np.float32
        )
        others = ~np.eye(len(examples), dtype=np.bool_)
        usual, best = _USUAL_AGREEMENT, np.inf
        if others.any():
            between = agreement[others].reshape(len(examples), -1)
            usual, best = float(np.median(between.mean(1))), between.max()

        templates = []
        for index, template in enumerate(plain):
            rows, weights = template.rows.copy(), np.ones(len(template.rows), np.float32)
            for other in np.flatnonzero(others[index] & (agreement[index] > best - _ODD)):
                path = matches[index][other][1]
                rows[path >= 0] += _BLEND * runs[other][path[path >= 0]]
                weights[path >= 0] += _BLEND
            template = replace(template, rows=rows / weights[:, None])
            bar = _BAR + _PER_AGREEMENT * (usual - _USUAL_AGREEMENT)
            stillness = _stillness(template, states[index][spans[index]])
            templates.append(replace(template, bar=max(bar, _LOWEST_BAR, stillness + _ABOVE_STILLNESS)))
        return cls(templates, agreement)

    def margin(self, points: Floats) -> float:
        """By how much these ticks pass the bar."""
        return max(template.match(points)[0] - template.bar for template in self.templates)


def _stillness(template: Template, states: Floats) -> float:
    """The most that a hand earns by holding still in any pose of the movement."""
    frozen = points_at_rest(states)
    squares = np.square(template.rows[:, None] - frozen).sum(-1)
    return float((template.prize[:, None] - template.slope[:, None] * np.log1p(squares)).sum(0).max())


def points_at_rest(states: Floats) -> Floats:
    alone = states[:, None]
    return embed(inputs(alone, changes_along(alone), np.ones(alone.shape[:2], np.bool_)))[:, 0]
