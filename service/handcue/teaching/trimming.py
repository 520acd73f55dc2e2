"""Which ticks of an example are the gesture."""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats
from handcue.teaching.features import SPEED_LAG

MOVING = 0.25
"""The speed from which a hand counts as moving: above a tracker's jitter and an arm's sway."""
MIN_TICKS = 9
_SHARE_OF_PEAK = 0.25
_PAUSE_TICKS = 3
# A burst this short at the very start or end is the hand arriving or leaving, if there is another.
_EDGE_TICKS, _OTHER_TICKS = 6, 4
_MINOR_SHARE = 0.15


def runs(ticks: NDArray[np.intp], pause: int) -> list[NDArray[np.intp]]:
    """Increasing ticks, split wherever two are more than `pause` apart."""
    return np.split(ticks, np.flatnonzero(np.diff(ticks) > pause) + 1) if len(ticks) else []


def movement_span(speed: Floats) -> slice:
    """The movement, less the waiting, the arrival and the departure around it."""
    count = len(speed)
    peak = np.sort(speed)[count * 9 // 10]
    bursts = runs(np.flatnonzero(speed > max(MOVING, _SHARE_OF_PEAK * peak)), _PAUSE_TICKS)
    if not bursts:
        return slice(0, count)
    if bursts[-1][-1] >= count - 2 and _is_aside(bursts[-1], bursts[:-1]):
        bursts.pop()
    if bursts[0][0] < SPEED_LAG and _is_aside(bursts[0], bursts[1:]):
        bursts.pop(0)
    efforts = [float(speed[burst].sum()) for burst in bursts]
    major = [b for b, effort in zip(bursts, efforts, strict=True) if effort >= _MINOR_SHARE * max(efforts)]
    start, stop = int(major[0][0]), int(major[-1][-1]) + 1
    while stop - start < min(MIN_TICKS, count):
        start, stop = max(start - 1, 0), min(stop + 1, count)
    return slice(start, stop)


def _is_aside(burst: NDArray[np.intp], others: list[NDArray[np.intp]]) -> bool:
    return len(burst) <= _EDGE_TICKS and sum(map(len, others)) >= _OTHER_TICKS
