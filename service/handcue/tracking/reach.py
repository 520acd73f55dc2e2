"""Which cells of the upright picture may show something in the zone."""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.libraries import library
from handcue.tracking.picture import Depth

type Cells = NDArray[np.uint8]
"""(rows, columns) of 0 and 1."""

_SAMPLES_PER_CELL = 1.6
"""Along each axis, so that no cell falls between samples."""
_NEAR_HAND = np.ones((5, 5), np.uint8)
"""A hand inside the minimum range leaves a hole of at least these cells. Smaller holes are shadows."""


def within_reach(
    zone: Zone, depth: Depth, view: View, size: tuple[int, int], cells: tuple[int, int]
) -> Cells:
    """By distance alone. `size` and `cells` are the upright picture's columns and rows."""
    if view.turn % 180:
        size, cells = size[::-1], cells[::-1]
    cell_px = size[0] / cells[0] * depth.lens.focal_px[0] / depth.colour_lens.focal_px[0]
    stride = max(int(cell_px / _SAMPLES_PER_CELL), 1)
    raw = depth.image[::stride, ::stride]
    distances_m = raw * np.float32(depth.unit_m)
    # A border of one cell takes the points that the colour camera does not see.
    columns, rows = (
        (pixels * (count / length) + 1).clip(0, count + 1).astype(np.intp)
        for pixels, count, length in zip(depth.colour_pixels(distances_m, stride), cells, size, strict=True)
    )
    places = rows * (cells[0] + 2) + columns
    flat_seen, flat_inside = marks = np.zeros((2, (cells[1] + 2) * (cells[0] + 2)), np.uint8)
    flat_seen[places[raw > 0]] = 1
    flat_inside[places[(raw > 0) & (distances_m >= zone.near_m) & (distances_m <= zone.far_m)]] = 1
    seen, inside = marks.reshape(2, cells[1] + 2, -1)[:, 1:-1, 1:-1]
    cv2 = library("cv2")
    return np.ascontiguousarray(
        view.as_in_a_mirror(inside | cv2.morphologyEx(1 - seen, cv2.MORPH_OPEN, _NEAR_HAND))
    )


def within_rectangle(zone: Zone, size: tuple[int, int]) -> Cells:
    """On a grid of these columns and rows. A cell that the rectangle only touches counts."""
    edges = np.multiply(zone.rectangle, size * 2)
    (left, top), (right, bottom) = np.floor(edges[:2]).astype(int), np.ceil(edges[2:]).astype(int)
    cells = np.zeros(size[::-1], np.uint8)
    cells[top:bottom, left:right] = 1
    return cells
