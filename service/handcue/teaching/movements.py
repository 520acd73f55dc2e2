"""A taught movement: its templates, and the bar that a match must pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handcue.hand.frame import Side
from handcue.hand.skeleton import Floats
from handcue.teaching.embedding import ordinary_points
from handcue.teaching.examples import Example, Taught
from handcue.teaching.features import AXES, PLACE, RAYS, REACHES
from handcue.teaching.templates import Template, points_of
from handcue.teaching.trimming import movement_span

MAX_TICKS = 90
# A bar rises with what the examples total in each other, and with what its template totals by chance in
# ordinary motion. It falls with the log of the template's rows. Fitted by logistic regression.
_BAR, _AGREEMENT_SHARE, _CHANCE_SHARE, _LENGTH_SHARE = 9.0, 0.21, 0.78, 1.4
_LEAST_AGREEMENT, _LONE_AGREEMENT = -5.0, 8.0
# Where the examples are very alike, it is at least this share of their agreement beyond this total.
# Otherwise a rare hand shape would pass with the wrong motion.
_CLOSE_SHARE, _CLOSE = 0.8, 13.0
# It also rises by a share of what the template totals beyond that in the other taught gestures.
_RIVAL_SHARE, _RIVAL_LIMIT = 0.41, 3.0
# A template is drawn towards the other examples, but not towards one that is far less like it.
_BLEND, _ODD = 0.5, 8.0
# The way into a pose is nothing without the hold, so its template takes in this much on either side.
_HOLD_TICKS = 5
# A hand should have this share of the slowest example's speed, and must be faster than a tracker's jitter.
_SPEED_SHARE, JITTER = 0.6, 0.12
_PEAK_TICKS = 3
_FLEXING_PALMS = 0.45
_SIDEWAYS = np.arange(AXES.start, RAYS.stop, 3)
_PALM_X, _TIPS_X = PLACE.start, PLACE.start + 2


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


def peak(speeds: Floats) -> float:
    """The top speed, leaving out a tracker's slip."""
    return max(float(np.sort(speeds)[-_PEAK_TICKS:][0]), JITTER)


@dataclass(frozen=True, eq=False)
class Movement:
    """One gesture, for one hand."""

    templates: list[Template]
    bars: Floats
    """The total that each template must pass."""
    chance: Floats
    """What each totals in ordinary motion."""
    agreement: Floats
    """(examples, examples) each one's total in each other one."""
    least_speed: float
    """Shape alone can pass the bar of a small movement, so a match's median speed should reach this."""
    top_speed: float
    """The `peak` of the briskest example."""

    @classmethod
    def of(cls, gesture: Taught, side: Side) -> Self:
        examples, around = gesture.examples, _HOLD_TICKS if gesture.kind == "pose" else 0
        spans = [movement_span(example.speed) for example in examples]
        spans = [slice(max(span.start - around, 0), span.stop + around) for span in spans]
        slowest = min(float(np.median(each.speed[span])) for each, span in zip(examples, spans, strict=True))
        runs = [states_for(example, side) for example in examples]
        briskest = max(peak(each.speed[span]) for each, span in zip(examples, spans, strict=True))
        movement = cls._of(runs, spans, max(_SPEED_SHARE * slowest, JITTER), briskest)
        if all(example.side == side for example in examples):
            return movement
        # If its mirror image passes anyway, a gesture has no direction to keep.
        foreign = [points_of(example.states) for example in examples if example.side != side]
        if np.median([movement.margin(run) for run in foreign]) <= 0:
            return movement
        image = cls._of([example.states for example in examples], spans, movement.least_speed, briskest)
        return replace(
            movement,
            templates=movement.templates + image.templates,
            bars=np.append(movement.bars, image.bars),
            chance=np.append(movement.chance, image.chance),
        )

    @classmethod
    def _of(
        cls, runs: Sequence[Floats], spans: Sequence[slice], least_speed: float, top_speed: float
    ) -> Self:
        """From each example's states."""
        templates, agreement = _templates([points_of(run) for run in runs], spans)
        others = ~np.eye(len(runs), dtype=np.bool_)
        usual = np.median(agreement.mean(1, where=others)) if others.any() else _LONE_AGREEMENT
        chance = np.array([template.chance_total(ordinary_points()) for template in templates], np.float32)
        bars: Floats = _BAR + _AGREEMENT_SHARE * max(usual, _LEAST_AGREEMENT) + _CHANCE_SHARE * chance
        bars -= _LENGTH_SHARE * np.log([len(template.rows) for template in templates])
        if usual > _CLOSE:
            bars = np.maximum(bars, _CLOSE_SHARE * (usual - _CLOSE))
        return cls(templates, bars, chance, agreement, least_speed, top_speed)

    def among(self, rivals: Floats) -> Self:
        """With higher bars where it is like these points of the other taught gestures."""
        chance = np.array([template.chance_total(rivals) for template in self.templates], np.float32)
        return replace(self, bars=self.bars + (_RIVAL_SHARE * (chance - self.chance)).clip(0, _RIVAL_LIMIT))

    def margin(self, points: Floats) -> float:
        """By how much these ticks pass the bar."""
        return float(np.max([template.match(points)[0] for template in self.templates] - self.bars))


def _templates(runs: Sequence[Floats], spans: Sequence[slice]) -> tuple[list[Template], Floats]:
    """One for each example's points, and their agreement."""
    alone = [Template.of(run[span][:MAX_TICKS]) for run, span in zip(runs, spans, strict=True)]
    matches = [[template.match(run) for run in runs] for template in alone]
    agreement = np.array([[total for total, _ in row] for row in matches], np.float32)
    others = ~np.eye(len(runs), dtype=np.bool_)
    near = agreement > agreement.max(where=others, initial=-np.inf) - _ODD

    blended, differences = [], []
    for index, template in enumerate(alone):
        rows, weights = template.rows.copy(), np.ones(len(template.rows), np.float32)
        for other in np.flatnonzero(others[index]).tolist():
            path = matches[index][other][1]
            matched = runs[other][path[path >= 0]]
            differences.append(matched - template.rows[path >= 0])
            if near[index, other]:
                rows[path >= 0] += _BLEND * matched
                weights[path >= 0] += _BLEND
        blended.append(replace(template, rows=rows / weights[:, None]))
    if not differences:
        return blended, agreement
    return [template.forgiving(np.concatenate(differences)) for template in blended], agreement
