"""What recognition reports. Times are seconds on the source's clock."""

from dataclasses import dataclass, field
from typing import Literal

from handcue.hand.frame import Side

Fingers = Literal["one", "whole"]


@dataclass(frozen=True, slots=True)
class Gesture:
    track: int
    hand: Side
    label: str
    fingers: Fingers | None
    confidence: float
    start: float
    end: float
    t: float
    """The last frame that the decision used."""
    probabilities: dict[str, float] | None = field(default=None, compare=False, repr=False)
    """Of each built-in label, given that this is a gesture. None for a taught gesture or a stock pose."""


@dataclass(frozen=True, slots=True)
class Sighted:
    """A gesture before it is reported. Its times are seconds since the hand entered."""

    label: str
    fingers: Fingers | None
    confidence: float
    start: float
    end: float
    probabilities: dict[str, float] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Enter:
    track: int
    hand: Side
    t: float


@dataclass(frozen=True, slots=True)
class Leave:
    track: int
    hand: Side
    t: float


Event = Gesture | Enter | Leave


@dataclass(frozen=True, slots=True)
class Classification:
    """The verdict on a whole clip."""

    label: str
    fingers: Fingers | None
    confidence: float
    gesture: bool
    """False if the clip is more likely no gesture at all; `label` is then only the nearest one."""
    probabilities: dict[str, float]
    members: tuple[str, ...]
