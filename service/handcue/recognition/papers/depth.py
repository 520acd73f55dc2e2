"""The two papers' depth normalisations, of (..., 40, 40) crops. In both, 0 is no hand and 255 the nearest.

A crop holds nothing from over 12 cm behind the joints, so neither centre can land on a wall.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from handcue.hand.crop import CROP_M, Crop
from handcue.libraries import library

THRESHOLD_M = 0.09
"""How far from the hand's centre a pixel may lie. The papers give no value; it is half a hand's length."""
_THRESHOLD = THRESHOLD_M / CROP_M * 254
_LEVELS = np.arange(256)
# HSFE's d_min and d_max, as shares of the sorted depths.
_PICKED = (0.25, 0.75)


def opened(crops: Crop) -> Crop:
    """Without the pixels that lie in no full 2 x 2 square. A larger square would take the fingers."""
    hand = np.pad(crops > 0, [*[(0, 0)] * (crops.ndim - 2), (1, 1), (1, 1)]).view(np.uint8)
    cv2, square = library("cv2"), np.ones((2, 2), np.uint8)
    core = cv2.erode(hand.reshape(-1, hand.shape[-1]), square, anchor=(0, 0))
    kept = np.asarray(cv2.dilate(core, square, anchor=(1, 1)), np.uint8).reshape(hand.shape)
    return np.asarray(crops * kept[..., 1:-1, 1:-1])


def about_mode(crops: Crop) -> Crop:
    """MLF-LSTM 3.4, eq. 17. The networks divide by 255 to reach its range of 0 to 1."""
    return _normalised(crops, lambda counts: counts.argmax(-1))


def about_middle(crops: Crop) -> Crop:
    """HSFE 3.1: about the mean of the middle of the sorted depths."""

    def middle(counts: NDArray[np.intp]) -> NDArray[np.float64]:
        total, ranks = counts.sum(-1, keepdims=True), counts.cumsum(-1)
        picked = np.diff(ranks.clip(_PICKED[0] * total, _PICKED[1] * total), prepend=_PICKED[0] * total)
        return np.asarray(picked @ _LEVELS / np.maximum(picked.sum(-1), 1e-9))

    return _normalised(crops, middle)


def _normalised(crops: Crop, centre_of: Callable[[NDArray[np.intp]], NDArray[np.number]]) -> Crop:
    frames = opened(crops).reshape(-1, crops.shape[-2] * crops.shape[-1])
    counts = np.stack([np.bincount(frame, minlength=len(_LEVELS)) for frame in frames])
    counts[:, 0] = 0
    offsets = (_LEVELS - centre_of(counts)[:, None]) / _THRESHOLD
    tables = np.where((np.abs(offsets) < 1) & (_LEVELS > 0), 128.5 + 127 * offsets, 0).astype(np.uint8)
    return np.stack([table.take(frame) for table, frame in zip(tables, frames, strict=True)]).reshape(
        crops.shape
    )
