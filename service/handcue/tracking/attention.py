"""Where a search could find something new: in the zone, where the picture has changed since the last ones."""

import math

import numpy as np

from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.libraries import library
from handcue.tracking.palms import SEARCH_PX, Box
from handcue.tracking.picture import Depth, Rgb
from handcue.tracking.reach import within_reach, within_rectangle

_CELL_PX = 4
_MIN_CHANGE = 8
"""Of 255, in a cell's mean colour. Sensor noise averages to well under it."""
_LOOKS = 2
"""At each change: one plain, and one flipped."""
_REVISIT_S = 1.0
"""Even a still picture is searched this often, for a hand that was missed as it came."""
_MARGIN_PX = 20
"""Around the change, which may be of the fingers alone."""


class Attention:
    """For pictures of one size. Boxes and points are in the pixels of `small`."""

    def __init__(self, zone: Zone, view: View, size: tuple[int, int]) -> None:
        self.size = size
        self._zone, self._view = zone, view
        columns, rows = (max(round(SEARCH_PX / _CELL_PX * n / max(size)), 1) for n in size)
        self.small = np.zeros((rows * _CELL_PX, columns * _CELL_PX, 3), np.uint8)
        self._rectangle = self._open = within_rectangle(zone, (columns, rows))
        self._grid = columns, rows
        self._known = np.zeros((rows, columns, 3), np.uint8)
        self._owed = np.full((rows, columns), _LOOKS, np.uint8)
        self._revisited_t = -math.inf

    def wanted(self, t: float, upright: Rgb, depth: Depth | None) -> Box | None:
        """Takes in a picture. None if nothing in it is worth a search."""
        cv2 = library("cv2")
        self._open = self._rectangle
        if depth is not None:
            self._open = self._open & within_reach(self._zone, depth, self._view, self.size, self._grid)
            if not self._open.any():
                return None
        self.small = cv2.resize(upright, self.small.shape[1::-1])
        colours = cv2.resize(self.small, self._grid, interpolation=cv2.INTER_AREA)
        changed = cv2.inRange(cv2.absdiff(colours, self._known), (0,) * 3, (_MIN_CHANGE,) * 3) == 0
        self._known[changed], self._owed[changed] = colours[changed], _LOOKS
        if not 0 <= t - self._revisited_t < _REVISIT_S:
            self._revisited_t = t
            self.revisit(1)
        left, top, width, height = (_CELL_PX * n for n in cv2.boundingRect(self._owed * self._open))
        if not width:
            return None
        return left - _MARGIN_PX, top - _MARGIN_PX, left + width + _MARGIN_PX, top + height + _MARGIN_PX

    def searched(self) -> None:
        self._owed -= (self._owed > 0) & (self._open > 0)

    def revisit(self, looks: int = _LOOKS) -> None:
        np.maximum(self._owed, looks, out=self._owed)

    def allows(self, point: complex) -> bool:
        """Whether a palm there could be in the zone."""
        row, column = (
            min(max(int(value // _CELL_PX), 0), count - 1)
            for value, count in zip((point.imag, point.real), self._open.shape, strict=True)
        )
        return bool(self._open[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3].any())
