"""Dynamic time warping of a template's rows to any part of a run of ticks.

Each row is matched to one tick, at half to twice the template's pace, and earns that match's gain. A few
rows at either end may be left out, and earn nothing.
"""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats

NEVER = np.float32(-1e6)
_OPTIONAL_SHARE = 0.15


def open_ends(lengths: NDArray[np.intp], width: int) -> tuple[Floats, Floats]:
    """(templates, width) each: 0 at the rows where a match may begin, and where it may end; else NEVER."""
    row, length = np.arange(width), lengths[:, None]
    optional, left = _OPTIONAL_SHARE * length, length - 1 - row
    zero = np.float32(0)
    return np.where(row <= optional, zero, NEVER), np.where((left >= 0) & (left <= optional), zero, NEVER)


def accumulate(gains: Floats, begin: Floats) -> Floats:
    """The best total that ends at each of (rows, pairs, ticks), after two rows and two ticks of padding."""
    rows, pairs, ticks = gains.shape
    totals = np.full((rows + 2, pairs, ticks + 2), NEVER)
    for row in range(rows):
        best = np.maximum(totals[row + 1, :, 1:-1], totals[row + 1, :, :-2])
        np.maximum(best, totals[row, :, 1:-1] + gains[row - 1], out=best)
        totals[row + 2, :, 2:] = np.maximum(best, begin[:, row, None], out=best) + gains[row]
    return totals


def align(gains: Floats, lengths: NDArray[np.intp]) -> tuple[Floats, NDArray[np.intp]]:
    """The best total of each pair in (rows, pairs, ticks), and each row's tick as (rows, pairs), or -1."""
    rows, pairs, _ = gains.shape
    begin, end = open_ends(lengths, rows)
    totals = accumulate(gains, begin)
    pair = np.arange(pairs)
    finals = totals[2:].max(-1) + end.T
    at = finals.argmax(0)
    tick = totals[at + 2, pair, 2:].argmax(-1)
    path = np.full((rows, pairs), -1)
    while len(pair):
        path[at, pair] = tick
        quick = totals[at, pair, tick + 1] + gains[at - 1, pair, tick]
        ways = begin[pair, at], totals[at + 1, pair, tick + 1], totals[at + 1, pair, tick], quick
        way = np.argmax(ways, 0)
        path[at[way == 3] - 1, pair[way == 3]] = tick[way == 3]
        at, tick = at - 1 - (way == 3), tick - 1 - (way == 2)
        going = (way > 0) & (at >= 0) & (tick >= 0)
        pair, at, tick = pair[going], at[going], tick[going]
    return finals.max(0), path
