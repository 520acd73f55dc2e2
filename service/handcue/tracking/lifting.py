"""Gives landmarks their distance. Only the points are projected into depth; no frame is aligned."""

from dataclasses import dataclass

import numpy as np

from handcue.hand.axes import View
from handcue.hand.crop import Crop, crop_hand
from handcue.hand.skeleton import FINGERS, KNUCKLES, WRIST
from handcue.tracking.picture import Depth, Reals

_SKIN_M = 0.008
"""How far a joint lies behind the surface that the camera sees."""
_RIM = np.array([WRIST, FINGERS[0, 0], *KNUCKLES])
_RIM_M = 0.07
"""An adult's mean distance from the wrist to the rest of `_RIM`."""
_SEARCH_M = np.geomspace(0.1, 10, 64)
_SEARCH_TOLERANCE_M = 0.03 + 0.05 * _SEARCH_M
_MIN_AGREEMENT = 1 / 3
"""The share of the palm's samples that must find one surface. Fewer could be flying pixels."""
_JOINT_TOLERANCE_M = 0.06
"""A surface further than this from where MediaPipe expects a joint is not the joint's."""
_PATCH_PX = np.stack(np.meshgrid(*[np.arange(-2, 3)] * 2), -1).reshape(-1, 2)


@dataclass(frozen=True, slots=True, eq=False)
class Rays:
    """A hand in the colour camera's axes, known but for its distance."""

    directions: Reals
    """(22, 3), with z = 1."""
    ratios: Reals
    """(22,) each joint's distance over the palm's, by MediaPipe's estimate."""

    def at(self, distance_m: float) -> Reals:
        return self.directions * (self.ratios * distance_m)[:, None]

    def distance_by_size_m(self) -> float:
        """Rough: hands differ in size by a fifth or so."""
        points = self.at(1.0)
        return _RIM_M / max(float(np.linalg.norm(points[_RIM[1:]] - points[WRIST], axis=1).mean()), 1e-6)


def palm_distance_m(hand: Rays, depth: Depth) -> float | None:
    """The nearest surface along the palm's rays; None if the depth camera cannot see the palm."""
    joints = hand.at(1.0)
    middle = joints[_RIM].mean(0)
    samples = np.concatenate([middle + share * (joints[_RIM] - middle) for share in (0.3, 0.6, 0.9)])
    measured = depth.measure(samples * _SEARCH_M[:, None, None]) / samples[:, 2]
    agree = np.abs(measured - _SEARCH_M[:, None]) < _SEARCH_TOLERANCE_M[:, None]
    found = np.flatnonzero(agree.mean(1) >= _MIN_AGREEMENT)
    if not found.size:
        return None
    # The first step to agree may see only the near half of a slanted palm.
    best = found[0] + agree[found[0] : found[0] + 4].sum(1).argmax()
    distance_m = float(np.median(measured[best, agree[best]])) + _SKIN_M

    # A hand inside the minimum range leaves a hole. The depth camera looks from the side, so
    # past that hole it can see the wall that lies behind the hand.
    guess_m = hand.distance_by_size_m()
    if distance_m > 2 * guess_m and (depth.measure(samples * guess_m) == 0).mean() > 0.5:
        return None
    return distance_m


def lift(hand: Rays, distance_m: float, depth: Depth) -> Reals:
    """(22, 3) metres. A joint over a hole or the background keeps MediaPipe's offset from the palm."""
    expected = hand.at(distance_m)
    patches = depth.measure(expected[:, None], _PATCH_PX) + _SKIN_M
    near = np.abs(patches - expected[:, 2:]) < _JOINT_TOLERANCE_M
    ordered, count = np.sort(np.where(near, patches, np.inf)), near.sum(1)
    medians = ordered[np.arange(len(ordered)), count // 2]
    return np.asarray(hand.directions * np.where(count > 0, medians, expected[:, 2])[:, None])


def crop_at(joints_m: Reals, depth: Depth, view: View) -> Crop | None:
    """The depth crop around (22, 3) joints in the colour camera's axes."""
    centre = depth.from_colour(joints_m.mean(0))
    column, row = depth.lens.pixels(centre).tolist()
    return crop_hand(depth.image, depth.unit_m, (column, row), float(centre[2]), depth.lens.focal_px, view)
