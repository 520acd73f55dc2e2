"""The warping of `alignment`, one tick at a time, for every template at once."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from handcue.hand.skeleton import Floats
from handcue.teaching.alignment import open_ends
from handcue.teaching.movements import LEARNED, PLAIN, Movement

# A path is one integer: its total in thousandths above, and the tick of its start in the low 32 bits.
# The larger of two paths so brings its start along, with no bookkeeping.
_MILLI, _SHIFT = 1000, 32
_UNIT, _START = _MILLI << _SHIFT, (1 << _SHIFT) - 1
_BARRED = -1000
_PADDING = 2
# A path that has come this far is a promise, and is expected to go on a little better.
_PROMISING_SHARE, _OPTIMISM = 0.3, 1.05


@dataclass(frozen=True, slots=True)
class Match:
    name: str
    margin: float
    start: int
    end: int


class Bank:
    """The templates' rows end to end, with rows between them that no path can cross."""

    def __init__(self, movements: Mapping[str, Movement]) -> None:
        named = [(name, template) for name, movement in movements.items() for template in movement.templates]
        self.names = [name for name, _ in named]
        lengths = np.array([len(template.rows) for _, template in named])
        self.firsts = np.cumsum(lengths + _PADDING) - lengths
        self.owner = np.repeat(np.array(self.names), lengths + _PADDING)

        def joined(parts: list[Floats], padding: float) -> Floats:
            pads = [np.full((_PADDING, *part.shape[1:]), padding) for part in parts]
            return np.concatenate(
                [x for pair in zip(pads, parts, strict=True) for x in pair], dtype=np.float32
            )

        def by_row(values: list[Floats], padding: float) -> np.typing.NDArray[np.int64]:
            return np.asarray(_MILLI * joined(values, padding).clip(_BARRED), np.int64) << _SHIFT

        templates = [template for _, template in named]
        rows = joined([template.rows for template in templates], 0)
        self.distances = _distances(rows[:, LEARNED]), _distances(rows[:, PLAIN])
        self.prize = _MILLI * joined([template.prize for template in templates], _BARRED)
        self.slopes = _MILLI * joined([template.slopes for template in templates], 0).T.copy()
        begin, end = open_ends(lengths, lengths.max())
        self.begin = by_row([row[:length] for row, length in zip(begin, lengths, strict=True)], _BARRED)
        self.end = by_row(
            [row[: len(each.rows)] - np.float32(each.bar) for row, each in zip(end, templates, strict=True)],
            _BARRED,
        )
        self.bars = joined([np.full_like(each.prize, each.bar) for each in templates], 0)
        self.outlook = joined([_outlook(each.prize) for each in templates], 0) / np.float32(_MILLI)


def _distances(rows: Floats) -> Floats:
    """Times [point, its square, 1], these give 1 + the squared distance."""
    return np.vstack([-2 * rows.T, np.ones_like(rows[:, 0]), 1 + np.square(rows).sum(1)])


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
        self._parts = [np.ones(len(distances), np.float32) for distances in bank.distances]

    def update(self, tick: int, point: Floats, least: float) -> list[Match]:
        """The matches that end on this tick with more than the least margin."""
        bank = self._bank
        earned = bank.prize
        for index, part in enumerate((point[LEARNED], point[PLAIN])):
            padded = self._parts[index]
            padded[:-2], padded[-2] = part, part @ part
            earned = earned - bank.slopes[index] * np.log(padded @ bank.distances[index])
        gains = earned.astype(np.int64) << _SHIFT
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

    def promises(self, margin: float, begun_before: int) -> set[str]:
        """The movements that are under way, and look like passing the bar by this much."""
        bank = self._bank
        good = (self._paths >> _SHIFT) * bank.outlook - bank.bars > margin
        good &= (self._paths & _START) < begun_before
        return set(bank.owner[good].tolist())
