"""A small picture of what a camera sees, for a person to look at."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.libraries import library
from handcue.tracking.picture import Depth, Picture, Rgb

PreviewKind = Literal["colour", "depth"]

LONG_SIDE_PX = 480
PREVIEW_PERIOD_S = 0.055
"""Every second picture at 30 fps."""
_QUALITY = 70


@dataclass(frozen=True, slots=True)
class Preview:
    t: float
    """Of the frame that was tracked in this picture."""
    jpeg: bytes
    """Upright and as in a mirror. Both kinds show the colour camera's field of view."""


def render(picture: Picture, kind: PreviewKind, view: View, zone: Zone) -> bytes | None:
    """None if the picture has no depth to show."""
    cv2 = library("cv2")
    height, width = picture.rgb.shape[:2]
    scale = min(LONG_SIDE_PX / max(width, height), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    if kind == "colour":
        bgr = cv2.cvtColor(cv2.resize(picture.rgb, size), cv2.COLOR_RGB2BGR)
    elif picture.depth:
        bgr = _shaded(picture.depth, size, scale, zone)
    else:
        return None
    upright = np.ascontiguousarray(view.as_in_a_mirror(bgr))
    return bytes(cv2.imencode(".jpg", upright, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1])


def _shaded(depth: Depth, size: tuple[int, int], scale: float, zone: Zone) -> Rgb:
    """Nearer is brighter. What has no depth, or lies beyond the zone, is black."""
    cv2 = library("cv2")
    # The two cameras sit apart, so their pictures coincide at one distance only: that of the nearest thing.
    sample = depth.image[::8, ::8]
    seen = sample[sample > zone.near_m / depth.unit_m]
    distance_m = float(np.quantile(seen, 0.01)) * depth.unit_m if len(seen) else zone.far_m
    corners = np.array([(0, 0), (size[0], 0), (0, size[1])], np.float32)
    in_depth = depth.lens.pixels(depth.from_colour(depth.colour_lens.rays(corners / scale) * distance_m))
    to_depth = cv2.getAffineTransform(corners, in_depth.astype(np.float32))
    raw = cv2.warpAffine(depth.image, to_depth, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    nearness = (zone.far_m - raw * np.float32(depth.unit_m)) / (zone.far_m - zone.near_m)
    shade = (255 * nearness.clip(0, 1) * (raw > 0)).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(shade, cv2.COLORMAP_INFERNO))
