"""The depth crop: a hand cut out of a depth image at a fixed size in metres."""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import View
from handcue.hand.skeleton import Floats

type Crop = NDArray[np.uint8]
"""(..., CROP_PX, CROP_PX), as in a mirror. 0 is not hand, 128 the hand's distance; nearer is higher."""

CROP_PX = 40
CROP_M = 0.24
"""The side of the cube that is kept. What lies behind it (a body, a wall) or before it becomes 0."""
# A fist fills about an eighth of the crop. Under a third of that, the depth is mostly holes.
MIN_FILL = 0.04

_GRID = (np.arange(CROP_PX) + 0.5) / CROP_PX - 0.5


def crop_hand(
    depth: NDArray[np.uint16],
    unit_m: float,
    centre_px: tuple[float, float],
    distance_m: float,
    focal_px: tuple[float, float],
    view: View,
) -> Crop | None:
    """Cut the hand out of a raw depth image; None if too little of it has depth.

    `centre_px` (column, row) and `distance_m` locate the mean of the hand's joints.
    """
    raw = sample_square(depth, centre_px, distance_m, focal_px)
    nearness = (distance_m - raw * unit_m) / CROP_M
    hand = (raw > 0) & (np.abs(nearness) < 0.5)
    if hand.mean() < MIN_FILL:
        return None
    return np.ascontiguousarray(view.as_in_a_mirror(np.where(hand, 128.5 + 254 * nearness, 0)), np.uint8)


def sample_square[Pixel: np.generic](
    picture: NDArray[Pixel], centre_px: tuple[float, float], distance_m: float, focal_px: tuple[float, float]
) -> NDArray[Pixel]:
    """The (CROP_PX, CROP_PX) pixels that a crop is made of. Those outside the picture are 0."""
    columns, rows = (
        np.rint(centre + _GRID * CROP_M * focal / distance_m).astype(np.intp)
        for centre, focal in zip(centre_px, focal_px, strict=True)
    )
    height, width = picture.shape
    square: NDArray[Pixel] = picture[np.ix_(rows.clip(0, height - 1), columns.clip(0, width - 1))]
    square[~np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width))] = 0
    return square


def crop_points(crop: Crop, centre: Floats) -> Floats:
    """(pixels, 3) metres from the camera, of the pixels above 0 in a crop that was cut about `centre`."""
    rows, columns = np.nonzero(crop)
    on_plane = centre[:2] + CROP_M * np.stack([_GRID[columns], -_GRID[rows]], -1)
    distance = centre[2] - (crop[rows, columns, None] - 128.0) / 254 * CROP_M
    return np.concatenate([on_plane * distance / centre[2], distance], -1, dtype=np.float32)
