"""Paints out what lies outside the zone, so that hands there cannot hold MediaPipe's two slots."""

from collections.abc import Sequence

import numpy as np

from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.libraries import library
from handcue.tracking.picture import Depth, Reals, Rgb
from handcue.tracking.reach import within_reach, within_rectangle

_CELL_PX = 12
_GREY = 114
_SPARED_MARGIN = 0.3
"""Of a hand's size: room for it to move before the next picture."""


def mask_outside(zone: Zone, upright: Rgb, depth: Depth | None, view: View, spared: Sequence[Reals]) -> Rgb:
    """`upright` is as in a mirror. The hands with the `spared` (21, 3) landmarks stay whole."""
    height, width = upright.shape[:2]
    cv2, size = library("cv2"), (width, height)
    keep = within_rectangle(zone, size)
    if depth is not None:
        cells = within_reach(zone, depth, view, size, (width // _CELL_PX + 1, height // _CELL_PX + 1))
        keep &= cv2.resize(cv2.dilate(cells, None), size, interpolation=cv2.INTER_NEAREST)
    for landmarks in spared:
        pixels = landmarks[:, :2] * (width, height)
        margin = _SPARED_MARGIN * np.ptp(pixels, axis=0).max()
        box = np.concatenate([pixels.min(0) - margin, pixels.max(0) + margin])
        left, top, right, bottom = box.clip(0).astype(int)
        keep[top:bottom, left:right] = 1
    return np.asarray(cv2.copyTo(upright, keep, np.full(upright.shape, _GREY, np.uint8)))
