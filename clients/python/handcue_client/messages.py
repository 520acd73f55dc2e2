"""What a service says. The manual's WebSocket page explains each field."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

Side = Literal["left", "right"]
Fingers = Literal["one", "whole"]


@dataclass(frozen=True)
class _Record:
    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """Fields that a newer service adds are left out."""
        return cls(**{field.name: values[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class _Sighting(_Record):
    source: str
    track: int
    hand: Side
    t: float
    time: float


@dataclass(frozen=True)
class Gesture(_Sighting):
    id: int
    label: str
    fingers: Fingers | None
    confidence: float
    start: float
    end: float


@dataclass(frozen=True)
class Hand(_Sighting):
    joints: list[list[float]]
    distance: float | None
    pointer: list[float]
    pinch: float


@dataclass(frozen=True)
class Probabilities(_Sighting):
    """Follows a built-in gesture, with its `track` and `t`."""

    label: str
    probabilities: dict[str, float]


@dataclass(frozen=True)
class FrameReport(_Record):
    """A frame has been recognised."""

    source: str
    number: int
    t: float
    hands: int
    latency_ms: float


@dataclass(frozen=True)
class Presence(_Sighting):
    type: Literal["enter", "leave"]


@dataclass(frozen=True)
class Status(_Record):
    source: str
    state: Literal["waiting", "streaming", "ended"]
    message: str
    time: float


@dataclass(frozen=True)
class Hello(_Record):
    """The first message of each connection."""

    epoch: str
    labels: list[str]
    device: str
    cameras: list[Status]

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        return super().read({**values, "cameras": [Status.read(camera) for camera in values["cameras"]]})


@dataclass(frozen=True)
class Labels(_Record):
    labels: list[str]


@dataclass(frozen=True)
class Gap(_Record):
    """Gestures were missed while the connection was down, or the service restarted."""

    restarted: bool
    missed: int


@dataclass(frozen=True)
class Problem(_Record):
    """A frame of a stream was refused. The stream goes on."""

    message: str


@dataclass(frozen=True)
class Disconnected:
    """From the client itself, once for each outage. It keeps trying, and a `Hello` ends the outage."""

    reason: str


@dataclass(frozen=True)
class Verdict(_Record):
    label: str
    fingers: Fingers | None
    confidence: float
    gesture: bool
    probabilities: dict[str, float]
    members: list[str]


@dataclass(frozen=True)
class Advice(_Record):
    kind: Literal["few", "disagree", "alike"]
    message: str
    examples: list[int]
    """Those that are unlike the others, counted from 1."""
    like: str | None
    """The gesture that it is too like."""


@dataclass(frozen=True)
class Taught(_Record):
    name: str
    kind: Literal["movement", "pose"]
    examples: int
    warnings: list[Advice]
    """Only from `teach`. The gesture is kept despite them."""

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        return super().read({**values, "warnings": [Advice.read(advice) for advice in values["warnings"]]})


@dataclass(frozen=True)
class Gestures(_Record):
    labels: list[str]
    taught: list[Taught]
    problems: list[str]
    """A line for each stored file that is skipped."""

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        return super().read({**values, "taught": [Taught.read(taught) for taught in values["taught"]]})


_Sent = Gesture | Probabilities | Hand | Presence | FrameReport | Status | Hello | Labels | Gap | Problem
Message = _Sent | Disconnected

_KINDS: dict[str, type[_Sent]] = {
    "gesture": Gesture,
    "probabilities": Probabilities,
    "frame": FrameReport,
    "hand": Hand,
    "enter": Presence,
    "leave": Presence,
    "status": Status,
    "hello": Hello,
    "labels": Labels,
    "gap": Gap,
    "error": Problem,
}


def read_message(values: Mapping[str, Any]) -> Message | None:
    kind = _KINDS.get(values["type"])
    return kind.read(values) if kind else None
