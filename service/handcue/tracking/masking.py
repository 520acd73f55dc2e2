"""Paints out what lies outside the zone, so that hands there cannot hold the tracker's two slots."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.libraries import library
from handcue.tracking.picture import Depth, Reals, Rgb

_CELL_PX = 12
_DEPTH_STRIDE = 4
_GREY = 114
_SPARED_MARGIN = 0.3
"""Of a hand's size: room for it to move before the next picture."""


def mask_outside(zone: Zone, upright: Rgb, depth: Depth | None, view: View, spared: Sequence[Reals]) -> Rgb:
    """`upright` is as in a mirror. The hands with the `spared` (21, 3) landmarks stay whole."""
    height, width = upright.shape[:2]
    left, top, right, bottom = np.rint(np.multiply(zone.rectangle, (width, height) * 2)).astype(int)
    keep = np.zeros((height, width), np.uint8)
    keep[top:bottom, left:right] = 1
    if depth is not None:
        size = (height, width) if view.turn % 180 else (width, height)
        keep &= view.as_in_a_mirror(_within_reach(zone, depth, size))
    for landmarks in spared:
        pixels = landmarks[:, :2] * (width, height)
        margin = _SPARED_MARGIN * np.ptp(pixels, axis=0).max()
        box = np.concatenate([pixels.min(0) - margin, pixels.max(0) + margin])
        left, top, right, bottom = box.clip(0).astype(int)
        keep[top:bottom, left:right] = 1
    return np.asarray(library("cv2").copyTo(upright, keep, np.full(upright.shape, _GREY, np.uint8)))


def _within_reach(zone: Zone, depth: Depth, size: tuple[int, int]) -> NDArray[np.uint8]:
    """1 for each colour pixel, unless it is known to be out of range. A hole may be a very near hand."""
    cv2 = library("cv2")
    raw = depth.image[::_DEPTH_STRIDE, ::_DEPTH_STRIDE]
    rows, columns = np.nonzero(raw)
    distances_m = raw[rows, columns] * depth.unit_m
    points = depth.lens.rays(np.stack([columns, rows], -1) * float(_DEPTH_STRIDE)) * distances_m[:, None]
    grid = np.maximum(np.array(size) // _CELL_PX, 1)
    # A border of one cell takes the points that the colour camera does not see.
    cells = (depth.colour_lens.pixels(depth.to_colour(points)) * (grid / size) + 1).clip(0, grid + 1)
    cell_columns, cell_rows = cells.astype(np.intp).T
    reached = (distances_m >= zone.near_m) & (distances_m <= zone.far_m)
    outside, inside = seen = np.zeros((2, grid[1] + 2, grid[0] + 2), np.uint8)
    seen[reached.astype(np.intp), cell_rows, cell_columns] = 1
    keep = cv2.dilate(inside, np.ones((3, 3), np.uint8)) | (1 - outside)
    return np.asarray(cv2.resize(keep[1:-1, 1:-1], size, interpolation=cv2.INTER_NEAREST))
