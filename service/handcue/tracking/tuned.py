"""MediaPipe's two networks, with the costly palm search run only when and where it can find something."""

import math
from dataclasses import dataclass

import numpy as np

from handcue.hand.axes import FOCAL_PER_LONG_SIDE
from handcue.hand.frame import Hand
from handcue.sources.live import CameraSettings
from handcue.tracking.attention import Attention
from handcue.tracking.networks.store import open_networks
from handcue.tracking.palms import SEARCH_PX, Palm, find_palms
from handcue.tracking.picture import Depth, Reals, Rgb
from handcue.tracking.regions import Region
from handcue.tracking.sighting import MAX_HANDS, MIN_PRESENCE, PALM_M, Judge, Sighting, looks_too_far, side_of

# With no hand, a search is due after this many pictures, or this long if that is sooner.
_IDLE_PICTURES, _IDLE_S = 3, 0.085
_SECOND_HAND_S = 0.22
"""Between searches while one hand is followed. A plain and a flipped one fit in half a second."""
_EAGER_S = 0.5
"""While a lost hand stays missing, every picture is searched for this long: it may be in mid-swipe."""
_MAX_TRIES = 3
"""Palms of one search that are shown to the landmark network."""
_SURE_PRESENCE = 0.9
"""What a doubtful palm needs from the landmark network. A smeared face gets up to 0.8."""
# In sides of a region.
_MIN_LEAD, _MAX_LEAD = 0.1, 1.0
_OFF_CENTRE = 0.2
_SAME_REGION, _SAME_LANDMARKS = 0.3, 0.1


@dataclass(frozen=True, slots=True, eq=False)
class _Look:
    sighting: Sighting
    landmarks_px: Reals
    region: Region
    """Around these landmarks."""


@dataclass(frozen=True, slots=True, eq=False)
class _Followed:
    look: _Look
    hand: Hand
    velocity: complex = 0
    """Pixels a second."""


class Tuned:
    def __init__(self, settings: CameraSettings) -> None:
        self._zone, self._view = settings.zone, settings.view
        self._networks = open_networks(settings.hand_models, settings.device)
        self._attention = Attention(self._zone, self._view, (1, 1))
        self._followed: list[_Followed] = []
        self._t = self._searched_t = self._lost_t = -math.inf
        self._unsearched = self._count_before_loss = 0
        self._flipped = False

    def find(self, t: float, upright: Rgb, depth: Depth | None, judge: Judge) -> list[Hand]:
        size = upright.shape[1], upright.shape[0]
        if afresh := self._attention.size != size:
            self._attention, self._followed = Attention(self._zone, self._view, size), []
        before, self._followed = self._followed, []
        for old in before:
            if look := self._follow(old, t - self._t, upright):
                velocity = (look.region.centre - old.look.region.centre) / (t - self._t or math.inf)
                self._keep(look, judge, velocity)
        self._t = t
        self._unsearched += 1
        lost = len(self._followed) < len(before)
        if lost:
            self._lost_t, self._count_before_loss = t, len(before)
            self._flipped = before[0].look.region.flipped
            self._attention.revisit()
        if afresh or self._search_is_due(t):
            # The search often misses a hand that it finds in the flipped picture, so the two take turns.
            for _ in range(2 if afresh or lost else 1):
                self._search(t, upright, depth, judge)
                if len(self._followed) >= max(len(before), 1):
                    break
        return [followed.hand for followed in self._followed]

    def close(self) -> None:
        """The networks are shared, and stay open."""

    def _look(self, upright: Rgb, region: Region, min_presence: float = MIN_PRESENCE) -> _Look | None:
        outputs = self._networks.landmarks.run(None, {"picture": region.cut(upright)[None]})
        landmarks, presence, handedness = outputs
        if presence.item() < min_presence:
            return None
        landmarks_px = region.to_picture(landmarks.reshape(-1, 3))
        height, width = upright.shape[:2]
        side = side_of(handedness.item() > 0.5, region.flipped)
        sighting = Sighting(landmarks_px / (width, height, width), side)
        return _Look(sighting, landmarks_px, Region.around_hand(landmarks_px, region.flipped))

    def _follow(self, old: _Followed, elapsed_s: float, upright: Rgb) -> _Look | None:
        """A fast hand is sought where it is heading, and then where it was, in case it has turned."""
        last, step = old.look.region, old.velocity * elapsed_s
        fast = _MIN_LEAD < abs(step) / last.side_px < _MAX_LEAD
        for region in (last.moved(step), last) if fast else (last,):
            if look := self._look(upright, region):
                # Landmarks near the region's edge are poor, and those beyond it are guesses.
                off_centre = look.region.gap(region) > _OFF_CENTRE
                return (self._look(upright, look.region) or look) if off_centre else look
        return None

    def _search_is_due(self, t: float) -> bool:
        if len(self._followed) == MAX_HANDS:
            return False
        if len(self._followed) < self._count_before_loss and 0 <= t - self._lost_t < _EAGER_S:
            return True
        waited_s = abs(t - self._searched_t)
        if self._followed:
            return waited_s >= _SECOND_HAND_S
        return waited_s >= _IDLE_S or self._unsearched >= _IDLE_PICTURES

    def _search(self, t: float, upright: Rgb, depth: Depth | None, judge: Judge) -> None:
        attention = self._attention
        box = attention.wanted(t, upright, depth)
        if box is None:
            return
        flipped, self._flipped = self._flipped, not self._flipped
        palms = find_palms(self._networks.palms, attention.small, box, flipped)
        attention.searched()
        self._searched_t, self._unsearched = t, 0
        across, down = np.divide(attention.size, attention.small.shape[1::-1])
        tries = 0
        for palm in palms:
            centre = complex(palm.centre.real * across, palm.centre.imag * down)
            region = Region.around_palm(centre, palm.side_px * across, palm.fingers, flipped)
            if (
                self._is_taken(region)
                or not attention.allows(palm.centre)
                or (depth is None and self._looks_far(palm))
            ):
                continue
            look = self._look(upright, region, _SURE_PRESENCE if palm.doubtful else MIN_PRESENCE)
            if look and not self._is_taken(look.region):
                self._keep(look, judge)
            tries += 1
            if tries == _MAX_TRIES or len(self._followed) == MAX_HANDS:
                return

    def _is_taken(self, region: Region) -> bool:
        return any(region.gap(other.look.region) < _SAME_REGION for other in self._followed)

    def _looks_far(self, palm: Palm) -> bool:
        """A box is 1.0 to 1.3 palms across, so this passes over no hand that would count."""
        return looks_too_far(self._zone, PALM_M * FOCAL_PER_LONG_SIDE * SEARCH_PX / max(palm.side_px, 1))

    def _keep(self, look: _Look, judge: Judge, velocity: complex = 0) -> None:
        """Unless it is outside the zone, or is a hand that is kept already."""
        for other in self._followed:
            gaps_px = np.linalg.norm((look.landmarks_px - other.look.landmarks_px)[:, :2], axis=1)
            if np.median(gaps_px) < _SAME_LANDMARKS * max(look.region.side_px, other.look.region.side_px):
                return
        if hand := judge(look.sighting):
            self._followed.append(_Followed(look, hand, velocity))
