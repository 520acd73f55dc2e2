"""Chooses the colour and depth streams from those that a camera offers."""

import math
from collections.abc import Collection
from itertools import product

from handcue.errors import HandcueError
from handcue.sources.live import Profile

_FPS = 30
_HEIGHT = 480
"""MediaPipe looks at a hand in 224 pixels, so more buys little."""
_NARROW_COST = 0.35
"""A D435's 4:3 pictures are cropped. This prefers 640x360 to 640x480, but not 424x240."""
_USB2_BYTES_PER_S = 30e6
_BYTES_PER_PIXEL = 2


def choose_profiles(
    colours: Collection[Profile], depths: Collection[Profile], wanted: Profile | None, usb2: bool
) -> tuple[Profile, Profile]:
    """Colour and depth. `wanted` fixes the colour."""
    if wanted and wanted not in colours:
        offered = ", ".join(map(str, sorted(colours, key=_cost)[:6]))
        raise HandcueError(f"the camera does not offer {wanted}: leave --profile out, or try {offered}")

    def rank(pair: tuple[Profile, Profile]) -> tuple[object, ...]:
        colour, depth = pair
        bytes_per_s = _BYTES_PER_PIXEL * sum(p.width * p.height * p.fps for p in pair)
        overload = max(bytes_per_s - _USB2_BYTES_PER_S, 0) if usb2 else 0
        return overload, abs(depth.fps - colour.fps), _cost(colour), _cost(depth)

    return min(product([wanted] if wanted else colours, depths), key=rank)


def _cost(profile: Profile) -> tuple[int, float]:
    narrow = profile.width < 1.5 * profile.height
    return abs(profile.fps - _FPS), abs(math.log(profile.height / _HEIGHT)) + _NARROW_COST * narrow
