"""The depth that a camera would see of a hand, drawn from its joints as a union of capsules."""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.axes import View
from handcue.hand.crop import CROP_M, CROP_PX, Crop, crop_hand, crop_points
from handcue.hand.regions import REGIONS, Mask
from handcue.hand.skeleton import (
    FINGERS,
    JOINT_COUNT,
    KNUCKLES,
    MIDDLE_KNUCKLE,
    PALM,
    WRIST,
    Floats,
    Joints,
    norm,
)

_THUMB = FINGERS[0]
_ELBOW = JOINT_COUNT
FOREARM_M = 0.25
# The forearm partly follows the hand, and partly hangs down and back towards the performer.
_FOREARM_REST = np.array([0.0, -0.6, 0.8], np.float32)

# From joint, to joint, radius in metres, region.
_CAPSULES = [
    *(
        (finger[i], finger[i + 1], radius, region)
        for finger, region in zip(FINGERS[1:], REGIONS[-4:], strict=True)
        for i, radius in enumerate((0.010, 0.009, 0.008))
    ),
    *((_THUMB[i], _THUMB[i + 1], radius, "thumb") for i, radius in enumerate((0.015, 0.011, 0.010))),
    *((WRIST, knuckle, 0.015, "palm") for knuckle in KNUCKLES),
    (WRIST, _THUMB[0], 0.018, "palm"),
    (PALM, _THUMB[1], 0.014, "palm"),
    (WRIST, _ELBOW, 0.027, "forearm"),
]
_FROM, _TO = np.array([capsule[:2] for capsule in _CAPSULES]).T
_RADIUS_M = np.array([capsule[2] for capsule in _CAPSULES], np.float32)
_REGION = np.array([REGIONS.index(capsule[3]) for capsule in _CAPSULES], np.uint8)
# Trackers put joints nearer the skin than the bone is. This setback matches SHREC'17's depth.
_SETBACK_M = 0.007
_NEAREST_M = 0.05
_CROP_UNIT_M = 0.0001


def render_depth(
    metric: Joints, focal_px: tuple[float, float], centre_px: tuple[float, float], size: tuple[int, int]
) -> NDArray[np.uint16]:
    """A (height, width) image in millimetres, as in a mirror, for a `size` of (width, height). 0 is empty."""
    width, height = size
    x = ((np.arange(width) - centre_px[0]) / focal_px[0]).astype(np.float32)
    y = ((centre_px[1] - np.arange(height)) / focal_px[1]).astype(np.float32)
    points = _with_elbow(metric, FOREARM_M)
    centres, margin = points[:, :2] / points[:, 2:], _RADIUS_M.max() / points[:, 2].min()
    low, high = centres.min(0) - margin, centres.max(0) + margin
    columns, rows = (x >= low[0]) & (x <= high[0]), (y >= low[1]) & (y <= high[1])
    depth = np.zeros((height, width), np.uint16)
    depth[np.ix_(rows, columns)] = np.rint(1000 * _cast(points, x[columns], y[rows])[0])
    return depth


def render_crop(metric: Joints, forearm_m: float = FOREARM_M) -> Crop | None:
    """What `crop_hand` cuts from a depth image of this hand, without drawing the whole image.

    A camera sees the forearm. SHREC'17's reduced depth ends at the wrist, like a `forearm_m` of 0.
    """
    drawn = render_parts(metric, forearm_m)
    return drawn[0] if drawn else None


def render_parts(metric: Joints, forearm_m: float = FOREARM_M) -> tuple[Crop, Mask] | None:
    """As `render_crop`, with the region of the capsule that each pixel shows."""
    x, y, distance_m = metric.mean(0).tolist()
    if not distance_m > _NEAREST_M:
        return None
    middle, focal = (CROP_PX - 1) / 2, CROP_PX * distance_m / CROP_M
    offsets = (np.arange(CROP_PX, dtype=np.float32) - middle) / focal
    depth_m, mask = _cast(_with_elbow(metric, forearm_m), x / distance_m + offsets, y / distance_m - offsets)
    depth = (depth_m / _CROP_UNIT_M).astype(np.uint16)
    crop = crop_hand(depth, _CROP_UNIT_M, (middle, middle), distance_m, (focal, focal), View(mirrored=True))
    return None if crop is None else (crop, mask * (crop > 0))


def label_parts(metric: Joints, crop: Crop) -> Mask:
    """The region of the capsule nearest to each pixel of a real crop. As wrong as the joints are."""
    points = _with_elbow(metric, FOREARM_M) + np.array([0, 0, _SETBACK_M], np.float32)
    axis = points[_TO] - points[_FROM]
    offsets = crop_points(crop, metric.mean(0))[:, None] - points[_FROM]
    along = (np.einsum("pci,ci->pc", offsets, axis) / (norm(axis) ** 2 + 1e-9)).clip(0, 1)
    mask = np.zeros_like(crop)
    mask[crop > 0] = _REGION[(norm(offsets - along[..., None] * axis) - _RADIUS_M).argmin(1)]
    return mask


def _with_elbow(metric: Joints, forearm_m: float) -> Floats:
    back = metric[WRIST] - metric[MIDDLE_KNUCKLE]
    direction = back / max(float(np.linalg.norm(back)), 1e-6) + _FOREARM_REST
    elbow = metric[WRIST] + forearm_m * direction / max(float(np.linalg.norm(direction)), 1e-6)
    points = np.vstack([metric, elbow], dtype=np.float32)
    points[:, 2] = np.maximum(points[:, 2], _NEAREST_M)
    return points


def _cast(points: Floats, x: Floats, y: Floats) -> tuple[Floats, Mask]:
    """(len(y), len(x)) metres to the nearest capsule, and its region, on the rays through these lines.

    Each capsule is small beside its distance, so it is seen by parallel rays, at its own scale.
    """
    image, z = points[:, :2] / points[:, 2:], points[:, 2]
    scale = np.sqrt(z[_FROM] * z[_TO])
    axis = (image[_TO] - image[_FROM]) * scale[:, None] + np.float32(1e-6)
    start_x, start_y, axis_x, axis_y, length, start_z, rise, radius, scale = np.array(
        [*image[_FROM].T, *axis.T, np.hypot(*axis.T), z[_FROM], z[_TO] - z[_FROM], _RADIUS_M, scale]
    )[..., None, None]
    dx, dy = (x - start_x) * (scale / length), (y[:, None] - start_y) * (scale / length)
    along, across = dx * axis_x + dy * axis_y, dx * axis_y - dy * axis_x
    section = radius**2 - across**2
    # Few rays pass near any one capsule, so the rest is worked out only for those.
    near = np.flatnonzero((section > 0) & (along > -radius) & (along < length + radius))
    capsule, pixel = np.divmod(near, len(x) * len(y))
    along, section = along.take(near), section.take(near)
    length, rise, start_z = length.take(capsule), rise.take(capsule), start_z.take(capsule)
    # A slanted capsule is met first by a sphere nearer its front end than the one abreast of the ray.
    sphere = (along - np.sqrt(section) * rise / np.hypot(length, rise)).clip(0, length)
    bulge = section - (along - sphere) ** 2
    hit = bulge > 0
    surface = (start_z + sphere * rise / length)[hit] - np.sqrt(bulge[hit]) + _SETBACK_M
    nearest = np.full(len(y) * len(x), np.inf, np.float32)
    np.minimum.at(nearest, pixel[hit], surface)
    regions, seen = np.zeros(len(nearest), np.uint8), surface == nearest[pixel[hit]]
    regions[pixel[hit][seen]] = _REGION[capsule[hit][seen]]
    nearest[np.isinf(nearest)] = 0
    return nearest.reshape(len(y), len(x)), regions.reshape(len(y), len(x))
