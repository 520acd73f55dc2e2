"""Telling which hand in a frame is which hand from before."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from handcue.hand.frame import Frame, Hand
from handcue.hand.skeleton import PALM, norm, palm_size
from handcue.hand.trace import Sighting

LOST_S = 1.0
"""A hand that is unseen for longer has left. It allows for a swipe that ends outside the picture."""
# How far a hand can have gone, in palms. Further than that, the tracker has jumped to another hand.
_REACH, _REACH_PER_S, _MAX_REACH = 2.0, 30.0, 8.0
_OTHER_SIDE_COST = 1.5


def match(known: Sequence[Sighting], t: float, hands: Sequence[Hand]) -> dict[int, int]:
    """For each index of `hands` that continues a known hand, the index of that one's last sighting."""
    pairs = []
    for old_index, (then, old) in enumerate(known):
        size, palm = float(palm_size(old.image)), old.image[PALM].tolist()[:2]
        reach = min(_REACH + _REACH_PER_S * (t - then), _MAX_REACH)
        for index, new in enumerate(hands):
            cost = math.dist(palm, new.image[PALM].tolist()[:2]) / size
            if old.side and new.side and old.side != new.side:
                cost = 2 * cost + _OTHER_SIDE_COST
            if cost <= reach:
                pairs.append((cost, index, old_index))
    matched: dict[int, int] = {}
    for _, index, old_index in sorted(pairs):
        if index not in matched and old_index not in matched.values():
            matched[index] = old_index
    return matched


def main_hand(frames: Iterable[Frame]) -> list[Sighting]:
    """The sightings of a clip's only hand or, if it shows several at once, of the one that moves most."""
    shown = [frame for frame in frames if frame.hands]
    if all(len(frame.hands) == 1 for frame in shown):
        return [(frame.t, frame.hands[0]) for frame in shown]
    tracks: list[list[Sighting]] = []
    recent: list[list[Sighting]] = []
    for frame in shown:
        recent = [track for track in recent if frame.t - track[-1][0] <= LOST_S]
        matched = match([track[-1] for track in recent], frame.t, frame.hands)
        for index, hand in enumerate(frame.hands):
            if index in matched:
                recent[matched[index]].append((frame.t, hand))
            else:
                tracks.append([(frame.t, hand)])
                recent.append(tracks[-1])
    return max(tracks, key=_movement)


def _movement(track: list[Sighting]) -> float:
    image = np.stack([hand.image for _, hand in track])
    return float(norm(image - image.mean(0)).sum() / palm_size(image).mean())
