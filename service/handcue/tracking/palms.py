"""The palm search, in any window of a small copy of the picture."""

from dataclasses import dataclass

import numpy as np

from handcue.recognition.runtime import Session
from handcue.tracking.picture import Reals, Rgb

SEARCH_PX = 192
"""The long side of the copy: the scale at which MediaPipe searches."""
_BLOCK_PX = 32
_MIN_WINDOW_PX = 96
_STRIDES_PX = (8, 16)
_POINTS = 9
"""A box's centre, its size, and seven key points."""
_CENTRE, _SIZE, _WRIST, _MIDDLE_KNUCKLE = 0, 1, 2, 4
# A score of 0.3, against MediaPipe's 0.5. It finds smeared hands that MediaPipe misses, and also faces.
_MIN_LOGIT = -0.85
_SAME_PALM = 0.5
"""Boxes whose centres are closer than this share of a side."""

type Box = tuple[int, int, int, int]
"""Left, top, right, bottom."""


@dataclass(frozen=True, slots=True)
class Palm:
    """Points are complex: column + row j, in the copy's pixels."""

    centre: complex
    side_px: float
    fingers: complex
    """From the wrist to the middle finger's knuckle."""
    doubtful: bool
    """MediaPipe would have passed it over."""


def find_palms(network: Session, small: Rgb, box: Box, flipped: bool) -> list[Palm]:
    """The likeliest first. The cost follows the area of `box`."""
    (left, width), (top, height) = (
        _window(box[axis], box[axis + 2], small.shape[1 - axis]) for axis in (0, 1)
    )
    padded = np.pad(small, ((_MIN_WINDOW_PX,) * 2, (_MIN_WINDOW_PX,) * 2, (0, 0)))
    window = padded[top + _MIN_WINDOW_PX :, left + _MIN_WINDOW_PX :][:height, :width]
    outputs = network.run(None, {"picture": np.ascontiguousarray(window[None, :, :: -1 if flipped else 1])})
    levels = [_decoded(*level) for level in zip(outputs[::2], outputs[1::2], _STRIDES_PX, strict=True)]
    scores, points = (np.concatenate(parts) for parts in zip(*levels, strict=True))
    sides = np.maximum(points[:, _SIZE].real, points[:, _SIZE].imag)
    points = (width - points.conj() if flipped else points) + complex(left, top)
    palms = []
    while scores.any():
        best = scores.argmax()
        same = np.abs(points[:, _CENTRE] - points[best, _CENTRE]) <= _SAME_PALM * abs(sides[best])
        weights = scores * same / scores[same].sum()
        mean = weights @ points
        fingers = mean[_MIDDLE_KNUCKLE] - mean[_WRIST]
        palms.append(Palm(mean[_CENTRE], weights @ sides, fingers, doubtful=scores[best] < 0.5))
        scores[same] = 0
    return palms


def _window(low: int, high: int, length: int) -> tuple[int, int]:
    """The start and size of whole blocks that cover a span, inside the picture where they fit."""
    size = max(-(-(min(high, length) - max(low, 0)) // _BLOCK_PX) * _BLOCK_PX, _MIN_WINDOW_PX)
    if size >= length:
        return (length - size) // 2, size
    return min(max((low + high - size) // 2, 0), length - size), size


def _decoded(logits: Reals, offsets: Reals, stride_px: int) -> tuple[Reals, np.typing.NDArray[np.complex128]]:
    """The scores and (boxes, _POINTS) points of the likely anchors."""
    anchors, rows, columns = np.nonzero(logits[0] > _MIN_LOGIT)
    pairs = offsets.reshape(-1, _POINTS, 2, *offsets.shape[2:])[anchors, :, :, rows, columns]
    origins = stride_px * (columns + 0.5 + 1j * (rows + 0.5))
    points = pairs[..., 0] + 1j * pairs[..., 1] + np.outer(origins, np.arange(_POINTS) != _SIZE)
    return 1 / (1 + np.exp(-logits[0, anchors, rows, columns])), points
