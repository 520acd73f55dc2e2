"""The hands that count in each picture of one camera."""

from dataclasses import replace
from functools import partial

import numpy as np

from handcue.hand.axes import View, from_camera, from_mediapipe
from handcue.hand.frame import Frame, Hand
from handcue.hand.skeleton import PALM, palm_size, with_palm
from handcue.libraries import library
from handcue.sources.live import CameraSettings
from handcue.tracking.lifting import Rays, crop_at, lift, palm_distance_m
from handcue.tracking.lighting import brighten
from handcue.tracking.picture import Depth, Rgb
from handcue.tracking.reference import Reference
from handcue.tracking.sighting import PALM_M, Finder, Sighting, looks_too_far
from handcue.tracking.tuned import Tuned


class HandTracker:
    """Each picture is first set upright and as in a mirror, so mounting cannot change a result."""

    def __init__(self, settings: CameraSettings) -> None:
        self._view, self._zone = settings.view, settings.zone
        self._upright_view = View(mirrored=True, tilt_deg=settings.view.tilt_deg)
        self._to_picture = replace(settings.view, tilt_deg=0).to_performer.T
        # On pictures this small, OpenCV's pool of threads spends more than it saves.
        library("cv2").setNumThreads(1)
        self._finder: Finder = Tuned(settings) if settings.tracker == "tuned" else Reference(settings)

    def update(self, t: float, rgb: Rgb, depth: Depth | None = None) -> Frame:
        """`rgb` is (rows, columns, 3) as the camera gave it, red first."""
        upright = brighten(self._upright(rgb))
        judge = partial(self._hand_in_zone, width=upright.shape[1], height=upright.shape[0], depth=depth)
        return Frame(t, tuple(self._finder.find(t, upright, depth, judge)))

    def close(self) -> None:
        self._finder.close()

    def _upright(self, rgb: Rgb) -> Rgb:
        """A copy in order. OpenCV turns and flips many times faster than numpy copies such a view."""
        cv2, picture = library("cv2"), self._view.as_in_a_mirror(rgb)
        if abs(picture.strides[0]) < abs(picture.strides[1]):
            return np.asarray(cv2.transpose(_in_order(picture.swapaxes(0, 1))))
        return _in_order(picture)

    def _hand_in_zone(self, sighting: Sighting, width: int, height: int, depth: Depth | None) -> Hand | None:
        if not self._zone.covers(*with_palm(sighting.landmarks)[PALM, :2]):
            return None
        hand = Hand(from_mediapipe(sighting.landmarks, width, height, self._upright_view), side=sighting.side)
        if depth is None:
            return self._unless_far(hand, PALM_M / float(palm_size(hand.image)))
        rays = self._rays(sighting, width, height, depth)
        distance_m = palm_distance_m(rays, depth)
        if distance_m is None:
            return self._unless_far(hand, rays.distance_by_size_m())
        if not self._zone.reaches(distance_m):
            return None
        joints_m = lift(rays, distance_m, depth)
        metric = from_camera(joints_m, self._view)
        return replace(hand, metric=metric, crop=crop_at(with_palm(joints_m), depth, self._view))

    def _unless_far(self, hand: Hand, distance_by_size_m: float) -> Hand | None:
        return None if looks_too_far(self._zone, distance_by_size_m) else hand

    def _rays(self, sighting: Sighting, width: int, height: int, depth: Depth) -> Rays:
        """Back from the upright picture to the camera's own."""
        centred = (with_palm(sighting.landmarks) - (0.5, 0.5, 0)) * (width, -height, width)
        columns, rows = (height, width) if self._view.turn % 180 else (width, height)
        pixels = (centred @ self._to_picture)[:, :2] + ((columns - 1) / 2, (rows - 1) / 2)
        ratios = 1 + (centred[:, 2] - centred[PALM, 2]) / depth.colour_lens.focal_px[0]
        return Rays(depth.colour_lens.rays(pixels), ratios)


def _in_order(picture: Rgb) -> Rgb:
    if picture.strides[1] < 0:
        return np.asarray(library("cv2").flip(np.ascontiguousarray(picture[:, ::-1]), 1))
    return np.ascontiguousarray(picture)
