"""A hand as a tracker sees it, and what both trackers do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from handcue.hand.frame import Hand, Side
from handcue.tracking.picture import Depth, Reals, Rgb

MAX_HANDS = 2
# MediaPipe's default. At 0.3 it finds few more blurred hands, and invents second ones.
MIN_PRESENCE = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    landmarks: Reals
    """(21, 3), normalised as MediaPipe returns them."""
    side: Side


Judge = Callable[[Sighting], Hand | None]
"""The hand, if it is in the zone."""


class Finder(Protocol):
    def find(self, t: float, upright: Rgb, depth: Depth | None, judge: Judge) -> list[Hand]:
        """`upright` is as in a mirror; `depth` is as the camera gave it."""

    def close(self) -> None: ...


def side_of(looks_right: bool, flipped: bool) -> Side:
    """The network names the true hand in a picture that is not mirrored, and ours is."""
    return "right" if looks_right == flipped else "left"
