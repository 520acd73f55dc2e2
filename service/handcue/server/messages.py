"""What the service and the commands say, as JSON. Times are seconds."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from handcue.hand.frame import Hand, Side
from handcue.hand.skeleton import PALM
from handcue.recognition.events import Enter, Event, Fingers, Gesture
from handcue.sources.live import State

PROTOCOL_VERSION = 1
JOINT_DECIMALS = 4


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class StatusMessage(Model):
    type: Literal["status"] = "status"
    source: str
    state: State
    message: str
    """One line. While waiting, it names the cure."""
    time: float = Field(default_factory=time.time)


class HelloMessage(Model):
    type: Literal["hello"] = "hello"
    protocol: int = PROTOCOL_VERSION
    epoch: str
    """Changes when the service restarts, and with it the numbering of gestures."""
    labels: list[str]
    device: str
    camera: StatusMessage | None


class TrackMessage(Model):
    source: str
    track: int
    """Identifies one hand of a source while it stays in view."""
    hand: Side
    t: float
    """The last frame used, on the source's clock."""
    time: float = Field(default_factory=time.time)
    """Unix time."""


class PresenceMessage(TrackMessage):
    type: Literal["enter", "leave"]


class GestureMessage(TrackMessage):
    type: Literal["gesture"] = "gesture"
    id: int
    label: str = Field(examples=["swipe_left"])
    fingers: Fingers | None
    confidence: float
    start: float
    end: float


class HandMessage(TrackMessage):
    type: Literal["hand"] = "hand"
    joints: list[list[float]]
    distance: float | None

    @classmethod
    def of(cls, source: str, t: float, track: int, side: Side, hand: Hand) -> Self:
        joints = hand.image.astype(float).round(JOINT_DECIMALS).tolist()
        distance = None if hand.metric is None else round(float(hand.metric[PALM, 2]), JOINT_DECIMALS)
        return cls(source=source, track=track, hand=side, t=t, joints=joints, distance=distance)


class ErrorMessage(Model):
    type: Literal["error"] = "error"
    message: str


class DoneMessage(Model):
    type: Literal["done"] = "done"


class Verdict(Model):
    """The gesture in a clip."""

    label: str = Field(examples=["swipe_left"])
    fingers: Fingers | None
    confidence: float
    gesture: bool
    """False if the clip is more likely no gesture at all; `label` is then only the nearest one."""
    probabilities: dict[str, float]
    members: list[str]
    """The networks that had the signals they need."""


class Spotted(Model):
    """Every gesture in a recording, in order."""

    events: list[GestureMessage]


class Problem(Model):
    detail: str
    """One line that names the cause and the cure."""


Broadcast = StatusMessage | PresenceMessage | GestureMessage | HandMessage


def report(event: Event, source: str, ids: Iterator[int]) -> PresenceMessage | GestureMessage:
    if isinstance(event, Gesture):
        return GestureMessage(id=next(ids), source=source, **asdict(event))
    return PresenceMessage(
        type="enter" if isinstance(event, Enter) else "leave", source=source, **asdict(event)
    )


def report_gestures(events: Iterable[Event], name: str) -> Iterator[GestureMessage]:
    """The gestures among the events of a file."""
    ids = itertools.count(1)
    messages = (report(event, f"file:{name}", ids) for event in events)
    return (message for message in messages if isinstance(message, GestureMessage))
