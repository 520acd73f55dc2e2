"""The warping of `alignment`, one tick at a time, for every template at once."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from handcue.hand.skeleton import Floats
from handcue.teaching.alignment import open_ends
from handcue.teaching.movements import Movement
from handcue.teaching.templates import LEARNED, PLAIN, Template

# A path is one integer: its total in thousandths above, and the tick of its start in the low 32 bits.
# The larger of two paths so brings its start along, with no bookkeeping.
_MILLI, _SHIFT = 1000, 32
_UNIT, _START = _MILLI << _SHIFT, (1 << _SHIFT) - 1
_BARRED = -1000
_PADDING = 2
# A path that has come this far is a promise, and is expected to go on a little better.
_PROMISING_SHARE, _OPTIMISM = 0.3, 1.05


@dataclass(frozen=True, slots=True)
class Promise:
    name: str
    margin: float


@dataclass(frozen=True, slots=True)
class Match(Promise):
    start: int
    end: int


class Bank:
    """The templates' rows end to end, with rows between them that no path can cross."""

    def __init__(self, movements: Mapping[str, Movement]) -> None:
        named = [(name, template) for name, movement in movements.items() for template in movement.templates]
        self.names = [name for name, _ in named]
        lengths = np.array([len(template.rows) for _, template in named])
        self.firsts = np.cumsum(lengths + _PADDING) - lengths

        def joined(parts: list[Floats], padding: float) -> Floats:
            pads = [np.full((_PADDING, *part.shape[1:]), padding) for part in parts]
            return np.concatenate(
                [x for pair in zip(pads, parts, strict=True) for x in pair], dtype=np.float32
            )

        def by_row(values: list[Floats], padding: float) -> np.typing.NDArray[np.int64]:
            return np.asarray(_MILLI * joined(values, padding).clip(_BARRED), np.int64) << _SHIFT

        templates = [template for _, template in named]
        bars = np.concatenate([movement.bars for movement in movements.values()], dtype=np.float32)
        # A gesture's templates share a metric, so there are far fewer metrics than templates.
        metrics = {each.metric.tobytes(): each.metric for each in templates}
        self.metrics = np.hstack(list(metrics.values()))
        self.squares = np.eye(len(metrics), dtype=np.float32).repeat(len(self.metrics), 0)
        learned = [_learned(each, [each.metric.tobytes() == key for key in metrics]) for each in templates]
        self.learned, self.plain = (joined(part, 0).T.copy() for part in (learned, [*map(_plain, templates)]))
        self.learned[0, self.learned[0] == 0] = self.plain[0, self.plain[0] == 0] = 1
        self.floor = _MILLI * joined([np.full_like(each.prize, each.floor) for each in templates], _BARRED)
        self.prize = _MILLI * joined([template.prize for template in templates], _BARRED)
        self.slopes = _MILLI * joined([template.slopes for template in templates], 0).T.copy()
        begin, end = open_ends(lengths, int(lengths.max()))
        self.begin = by_row([row[:length] for row, length in zip(begin, lengths, strict=True)], _BARRED)
        self.end = by_row(
            [row[:length] - bar for row, length, bar in zip(end, lengths, bars, strict=True)],
            _BARRED,
        )
        self.bars = bars.repeat(lengths + _PADDING)
        self.outlook = joined([_outlook(each.prize) for each in templates], 0) / np.float32(_MILLI)


def _learned(template: Template, own_metric: list[bool]) -> Floats:
    """Times [1, the point, its square by each metric], these give 1 + the squared distance."""
    rows = template.rows[:, LEARNED] @ template.metric
    own = np.tile(own_metric, (len(rows), 1))
    return np.column_stack([1 + np.square(rows).sum(1), -2 * rows @ template.metric.T, own])


def _plain(template: Template) -> Floats:
    """The same, times [1, the point, its square]."""
    rows, tightness = template.rows[:, PLAIN], template.tightness
    own = np.full(len(rows), tightness)
    return np.column_stack([1 + tightness * np.square(rows).sum(1), -2 * tightness * rows, own])


def _outlook(prize: Floats) -> Floats:
    """What a path's total at each row is multiplied by, to foretell its last."""
    outlook: Floats = _OPTIMISM * prize.sum() / (prize.cumsum() + np.float32(1e-6))
    outlook[: int(_PROMISING_SHARE * len(prize))] = outlook[-1] = 0
    return outlook


class Matcher:
    """Follows one hand."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._paths = self._before = np.full(len(bank.prize), _BARRED * _UNIT, np.int64)
        self._learned, self._plain = (np.ones(len(part), np.float32) for part in (bank.learned, bank.plain))
        self._costs = np.empty_like(bank.slopes)

    def update(self, tick: int, point: Floats, least: float) -> list[Match]:
        """The matches that end on this tick with more than the least margin."""
        bank = self._bank
        gains = self._gains(point).astype(np.int64) << _SHIFT
        paths = bank.begin + tick
        best = np.maximum(self._paths[1:-1], self._before[1:-1])
        np.maximum(best, self._paths[:-2] + gains[1:-1], out=best)
        np.maximum(paths[2:], best, out=paths[2:])
        paths += gains
        self._paths, self._before = paths, self._paths
        ends = np.maximum.reduceat(paths + bank.end, bank.firsts).tolist()
        limit = int(least * _UNIT)
        if max(ends) <= limit:
            return []
        return [
            Match(name, (end >> _SHIFT) / _MILLI, end & _START, tick)
            for name, end in zip(bank.names, ends, strict=True)
            if end > limit
        ]

    def _gains(self, point: Floats) -> Floats:
        """As `Template.gains`, in thousandths."""
        bank, costs, learned, plain = self._bank, self._costs, point[LEARNED], point[PLAIN]
        self._learned[1 : 1 + len(learned)] = learned
        np.square(learned.dot(bank.metrics)).dot(bank.squares, self._learned[1 + len(learned) :])
        self._plain[1:-1], self._plain[-1] = plain, plain.dot(plain)
        self._learned.dot(bank.learned, costs[0])
        self._plain.dot(bank.plain, costs[1])
        np.log(costs, costs)
        costs *= bank.slopes
        gains: Floats = np.maximum(bank.prize - costs[0] - costs[1], bank.floor)
        return gains

    def promises(self, begun_before: int, least: float) -> list[Promise]:
        """The matches that are under way, and look like ending with more than the least margin."""
        bank, starts = self._bank, self._paths & _START
        margins = (self._paths >> _SHIFT) * bank.outlook - bank.bars
        margins[(starts >= begun_before) | (bank.outlook == 0)] = _BARRED
        best = np.maximum.reduceat(margins, bank.firsts).tolist()
        return [
            Promise(name, margin) for name, margin in zip(bank.names, best, strict=True) if margin > least
        ]
