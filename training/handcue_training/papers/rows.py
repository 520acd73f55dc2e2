"""The rows of the papers' tables, and the figures that they print."""

from dataclasses import dataclass

PUBLISHED_IOU = {"vgg16": 82.3, "mobilenet_v2": 84.0, "se_resnext50": 86.4}
"""MLF-LSTM's table 5, on FingerPaint."""


@dataclass(frozen=True)
class Row:
    name: str
    """Also that of its bundle."""
    members: tuple[str, ...]
    """The preset's networks whose probabilities are averaged."""
    published: tuple[float, float] | None = None
    """Per cent right of 14 classes and of 28."""
    search_weight: bool = False
    known_subjects: bool = False
    """Trained and scored on a random split of the first fold's training clips."""


def _both(
    name: str, members: tuple[str, ...], plain: tuple[float, float], pyramids: tuple[float, float]
) -> list[Row]:
    """MLF-LSTM, and MLF-LSTM Conv1-2D."""
    return [
        Row(name, members, plain),
        Row(f"{name}_pyramids", tuple(f"{member}_pyramids" for member in members), pyramids),
    ]


_SKELETON = ("motion", "skeleton_shape", "point_cloud", "points")
_HSFE = ("hand_shape", "hand_skeleton")
_MOTION = _both("motion", ("motion",), (80.23, 72.85), (82.50, 70.23))
_ALL_SKELETON = _both("skeleton", _SKELETON, (93.45, 89.40), (93.69, 90.11))
_DEPTH = _both("depth_shape", ("depth_shape",), (92.26, 87.61), (90.71, 88.33))

TABLES = {
    "MLF-LSTM table 6": [
        *_MOTION,
        *_both("skeleton_shape", ("skeleton_shape",), (74.76, 70.83), (74.16, 69.40)),
        *_both("point_cloud", ("point_cloud",), (68.92, 56.07), (85.11, 70.23)),
        *_both("points", ("points",), (88.33, 82.97), (88.09, 83.09)),
        *_DEPTH,
    ],
    "MLF-LSTM table 7": [
        *_MOTION,
        *_both("motion_shape", _SKELETON[:2], (86.07, 82.02), (84.52, 81.19)),
        *_both("motion_shape_cloud", _SKELETON[:3], (89.52, 85.47), (90.59, 86.78)),
        *_ALL_SKELETON,
    ],
    "MLF-LSTM table 8": [
        *_ALL_SKELETON,
        *_DEPTH,
        *_both("all", (*_SKELETON, "depth_shape"), (96.07, 94.40), (94.28, 92.38)),
    ],
    "HSFE": [
        Row("hand_shape", ("hand_shape",), (88.39, 89.29)),
        Row("hand_skeleton", ("hand_skeleton",), (87.32, 79.46)),
        Row("late_fusion", _HSFE, (90.54, 90.36), search_weight=True),
        Row("early_fusion", ("early_fusion",), (94.64, 94.11)),
        Row("joint_fine_tuning", ("joint_fine_tuning",), (95.36, 93.75)),
    ],
}

EXPERIMENTS = [
    Row("skeleton_unturned", (*_SKELETON[:3], "points_unturned")),
    Row("skeleton_unturned_varied", (*_SKELETON[:3], "points_unturned_varied")),
    Row("all_unturned_varied", (*_SKELETON[:3], "points_unturned_varied", "depth_shape")),
    Row("all_short_known_subjects", (*_SKELETON, "depth_shape_short"), known_subjects=True),
    Row("early_fusion_known_subjects", ("early_fusion",), known_subjects=True),
    Row("joint_fine_tuning_known_subjects", ("joint_fine_tuning",), known_subjects=True),
]
"""Averages and splits that the papers' tables do not have."""
