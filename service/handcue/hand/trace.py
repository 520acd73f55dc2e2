"""One hand over time, as the canonical right hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import reflect
from handcue.hand.frame import Hand, Side
from handcue.hand.skeleton import Joints, Seconds, rightness

Signal = Literal["image", "metric", "depth"]
type Sighting = tuple[float, Hand]

BRIDGE_S = 0.3
"""Between sightings this close the hand counts as seen. Across a longer gap it counts as lost."""
_VOTES = {"right": 1.0, "left": -1.0}
_SURE_VOTES, _CLEAR_VOTE = 12, 0.1


def bridge(t: Any, before: Any, after: Any) -> tuple[Any, Any]:
    """How far the hand has come between two sightings, and whether it counts as seen.

    For floats and arrays alike. Beyond the last sighting, give its time as both.
    """
    gap, since = after - before, t - before
    bridged = (gap <= BRIDGE_S) & (t <= after)
    return bridged * since / (gap + (gap == 0)), bridged | (since < BRIDGE_S / 5)


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    """Joints or depth crops at increasing times. Never empty."""

    t: Seconds
    values: NDArray[Any]

    def at(self, times: Seconds) -> Joints:
        """Interpolated joints; the first and last are held beyond the ends."""
        return self._blend(self._position(times))

    def nearest(self, times: Seconds) -> NDArray[Any]:
        return np.asarray(self.values[np.rint(self._position(times)).astype(np.intp)])

    def causal(self, times: Seconds) -> tuple[Joints, NDArray[np.bool_]]:
        """Joints and whether the hand was seen, looking at most `BRIDGE_S` ahead. A lost hand holds still."""
        times = np.maximum(times, self.t[0])
        before = self.t.searchsorted(times, "right") - 1
        share, seen = bridge(times, self.t[before], self.t[np.minimum(before + 1, len(self.t) - 1)])
        return self._blend(before + share), seen

    def _position(self, times: Seconds) -> NDArray[np.float64]:
        return np.interp(times, self.t, np.arange(len(self.t)))

    def _blend(self, position: NDArray[np.float64]) -> Joints:
        before = position.astype(np.intp)
        share = (position - before).astype(np.float32)[:, None, None]
        first = self.values[before]
        blended: Joints = first + share * (self.values[np.minimum(before + 1, len(self.t) - 1)] - first)
        return blended


type Trace = dict[Signal, Series]
"""Always has `image`."""


def _vote(hand: Hand) -> float:
    """By what the source said, and by the hand's shape where the source was silent."""
    return _VOTES[hand.side] if hand.side else float(rightness(hand.image)) / 2


def vote_side(hands: Iterable[Hand]) -> Side:
    return "right" if sum(map(_vote, hands)) >= 0 else "left"


def is_surely_not(side: Side, hands: Sequence[Hand]) -> bool:
    """Whether sightings from all through these vote against the side, each one of them."""
    if len(hands) < _SURE_VOTES:
        return False
    sample = hands[:: len(hands) // _SURE_VOTES]
    return all(_vote(hand) * _VOTES[side] < -_CLEAR_VOTE for hand in sample)


def trace_of(sightings: Sequence[Sighting], side: Side) -> Trace:
    signals: dict[Signal, list[tuple[float, NDArray[Any]]]] = {
        "image": [(t, hand.image) for t, hand in sightings],
        "metric": [(t, hand.metric) for t, hand in sightings if hand.metric is not None],
        "depth": [(t, hand.crop) for t, hand in sightings if hand.crop is not None],
    }
    trace = {
        signal: Series(np.array([t for t, _ in rows]), np.array([value for _, value in rows]))
        for signal, rows in signals.items()
        if rows
    }
    return mirror_image(trace) if side == "left" else trace


def mirror_image(trace: Trace) -> Trace:
    return {
        signal: Series(series.t, series.values[..., ::-1] if signal == "depth" else reflect(series.values))
        for signal, series in trace.items()
    }
