"""A hand as a tracker sees it, and what both trackers do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from handcue.hand.frame import Hand, Side
from handcue.hand.zone import Zone
from handcue.tracking.picture import Depth, Reals, Rgb

MAX_HANDS = 2
# MediaPipe's default. At 0.3 it finds few more blurred hands, and invents second ones.
MIN_PRESENCE = 0.5
PALM_M = 0.09
_SIZE_GUESS_MARGIN = 1.3


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    landmarks: Reals
    """(21, 3), normalised as MediaPipe returns them."""
    side: Side


type Judge = Callable[[Sighting], Hand | None]
"""The hand, if it is in the zone."""


class Finder(Protocol):
    def find(self, t: float, upright: Rgb, depth: Depth | None, judge: Judge) -> list[Hand]:
        """`upright` is as in a mirror; `depth` is as the camera gave it."""

    def close(self) -> None: ...


def looks_too_far(zone: Zone, distance_by_size_m: float) -> bool:
    """A hand with no depth of its own is out of range only if its size puts it clearly so."""
    return distance_by_size_m >= _SIZE_GUESS_MARGIN * zone.far_m


def side_of(looks_right: bool, flipped: bool) -> Side:
    """The network names the true hand in a picture that is not mirrored, and ours is."""
    return "right" if looks_right == flipped else "left"
