"""Label sets, and each label's mirror image."""

import re
from collections.abc import Iterable

from handcue.recognition.manifest import Label
from handcue_training.datasets.take import Take

BUILT_IN = (
    "grab", "tap", "expand", "pinch", "rotate_cw", "rotate_ccw", "swipe_right", "swipe_left",
    "swipe_up", "swipe_down", "swipe_x", "swipe_plus", "swipe_v", "shake",
)  # fmt: skip
"""In the order of the DHG data sets' files."""

_NO_GESTURE = {"none", "unclear"}
_OPPOSITES = {"left": "right", "right": "left", "cw": "ccw", "ccw": "cw"}
_DIRECTION = re.compile(rf"(?<![^\W_])({'|'.join(_OPPOSITES)})(?![^\W_])")


def mirror(name: str) -> str:
    """The name with the words left and right, and cw and ccw, exchanged."""
    return _DIRECTION.sub(lambda match: _OPPOSITES[match[0]], name)


def label_set(names: Iterable[str]) -> tuple[Label, ...]:
    """A left hand makes the mirror image of what a right hand does, so a direction brings its opposite."""
    names = list(names)
    closed = dict.fromkeys([*names, *map(mirror, names)])
    return tuple(Label(name=name, mirror=mirror(name), fingers=name in BUILT_IN) for name in closed)


def labels_in(takes: Iterable[Take]) -> list[str]:
    return sorted({annotation.label for take in takes for annotation in take.annotations} - _NO_GESTURE)
