"""The seven stock poses, by geometric rules. Lengths are in palms."""

import math

from handcue.hand.skeleton import Floats
from handcue.teaching.features import AXES, GAPS, RAYS, REACHES

STOCK = ("fist", "open_palm", "pointing_up", "thumb_up", "thumb_down", "victory", "i_love_you")

# From the wrist to the tip, index to little finger.
_STRETCHED, _THUMB_STRETCHED = (1.5, 1.55, 1.45, 1.25), 1.2
_CURLED = (1.2, 1.2, 1.15, 1.1)
# From the thumb's tip to the index finger's middle joint, and to the little finger's knuckle.
_THUMB_CLEAR, _THUMB_OUT = 0.5, 1.0
_BEHIND_THUMB = 0.85
_SPREAD = 0.3
# The cosine of the largest angle from the vertical.
_UPRIGHT = 0.7


def stretched(state: Floats) -> list[bool]:
    return [reach > limit for reach, limit in zip(state[REACHES][1:].tolist(), _STRETCHED, strict=True)]


def is_plain(state: Floats) -> bool:
    """A fist or an open hand. Built-in gestures end in these, so making one never takes their place."""
    curled = all(reach < limit for reach, limit in zip(state[REACHES][1:].tolist(), _CURLED, strict=True))
    return all(stretched(state)) or (curled and stock_pose(state) == "fist")


def stock_pose(state: Floats) -> str | None:
    values = state.tolist()
    fingers = "".join(
        "|" if reach > long else "." if reach < short else "?"
        for reach, long, short in zip(values[REACHES][1:], _STRETCHED, _CURLED, strict=True)
    )
    *_, from_index, from_little, spread, _, _ = values[GAPS]
    thumb_out = from_index > _THUMB_CLEAR and from_little > _THUMB_OUT
    palm, thumb, index = values[AXES][:2], values[RAYS][:2], values[RAYS][3:5]
    # Seen edge on, a palm looks small and curled fingers long, so they are measured against the thumb.
    thumb_reach, *reaches = values[REACHES]
    if thumb_out and (fingers == "...." or max(reaches) < _BEHIND_THUMB * thumb_reach):
        # The thumb's base is about a third of the way up the palm.
        rise = _rise(thumb[0] - palm[0] / 3, thumb[1] - palm[1] / 3)
        return "thumb_up" if rise > _UPRIGHT else "thumb_down" if rise < -_UPRIGHT else None
    match fingers:
        case "||||" if from_little > _THUMB_OUT * 0.8 and _rise(*palm) > _UPRIGHT:
            return "open_palm"
        case "|..." if _rise(*index) > _UPRIGHT:
            return "pointing_up"
        # With the thumb stretched too, it is how many people count to three.
        case "||.." if (
            spread > _SPREAD and _rise(*palm) > 0 and not (thumb_out and thumb_reach > _THUMB_STRETCHED)
        ):
            return "victory"
        # People often make it with the thumb tucked in, and no other stock pose is like that.
        case "|..|":
            return "i_love_you"
        case "....":
            return "fist"
    return None


def _rise(x: float, y: float) -> float:
    return y / (math.hypot(x, y) + 1e-6)
