"""What every source yields, in the performer's axes: x to their right, y up, z towards them."""

from dataclasses import dataclass
from typing import Literal

from handcue.hand.crop import Crop
from handcue.hand.skeleton import Joints

Side = Literal["left", "right"]


@dataclass(frozen=True, slots=True, eq=False)
class Hand:
    """One hand at one moment. A left hand is still a left hand here; recognition reflects it."""

    image: Joints
    """(22, 3) on the image plane, in focal lengths from the optical axis; z is relative to the wrist."""
    metric: Joints | None = None
    """(22, 3) metres from the camera."""
    crop: Crop | None = None
    """Comes only with `metric`."""
    side: Side | None = None
    """The performer's own hand, if the source has an opinion."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    t: float
    """Seconds on the source's clock, increasing."""
    hands: tuple[Hand, ...] = ()
