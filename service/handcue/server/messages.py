"""What the service and the commands say, as JSON. Times are seconds."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from handcue.hand.frame import Hand, Side
from handcue.hand.pointer import Pointing
from handcue.hand.skeleton import PALM
from handcue.recognition.events import Enter, Event, Fingers, Gesture
from handcue.sources.live import State

PROTOCOL_VERSION = 1
JOINT_DECIMALS = 4

GESTURE_EXAMPLE: dict[str, Any] = {
    "type": "gesture",
    "id": 1,
    "source": "file:take.jsonl",
    "track": 1,
    "hand": "right",
    "label": "swipe_left",
    "fingers": "whole",
    "confidence": 0.97,
    "start": 1.2,
    "end": 1.74,
    "t": 1.8,
    "time": 1798877786.7,
}


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )

    @cached_property
    def text(self) -> str:
        """As JSON, made once however many receive it."""
        return self.model_dump_json()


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
    """The first of `cameras`."""
    cameras: list[StatusMessage]
    after: int
    """The gestures that follow have higher ids. Resume from here until one comes."""
    time: float = Field(default_factory=time.time)


class GapMessage(Model):
    """A resuming subscriber has missed something."""

    type: Literal["gap"] = "gap"
    restarted: bool
    """The epoch has changed. What the last run saw before its end is unknown."""
    missed: int
    """Gestures of this run that will not be sent. Those no longer kept count whatever the filter."""


class HeartbeatMessage(Model):
    type: Literal["heartbeat"] = "heartbeat"
    after: int
    """As in `hello`."""


class LabelsMessage(Model):
    """The gestures that the service knows have changed."""

    type: Literal["labels"] = "labels"
    labels: list[str]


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
    model_config = ConfigDict(json_schema_extra={"examples": [GESTURE_EXAMPLE]})

    type: Literal["gesture"] = "gesture"
    id: int
    """Counts the gestures of a file, or those published in an epoch."""
    label: str
    """Directions are the performer's."""
    fingers: Fingers | None
    confidence: float
    """From 0 to 1."""
    start: float
    end: float


class ProbabilitiesMessage(TrackMessage):
    """Follows a built-in gesture, with its `track` and `t`."""

    type: Literal["probabilities"] = "probabilities"
    label: str
    probabilities: dict[str, float]
    """Of each built-in label, given that this is a gesture."""


class HandMessage(TrackMessage):
    type: Literal["hand"] = "hand"
    joints: list[list[float]]
    """22 of [x, y, z] on the image plane."""
    distance: float | None
    """Metres from the camera to the palm."""
    pointer: tuple[float, float]
    """Smoothed x and y, from 0 to 1 as on a screen that the performer faces."""
    pinch: float
    """From 0 for open to 1 when thumb and index finger touch."""

    @classmethod
    def of(cls, source: str, t: float, track: int, side: Side, hand: Hand, pointing: Pointing) -> Self:
        joints = hand.image.astype(float).round(JOINT_DECIMALS).tolist()
        distance = None if hand.metric is None else round(float(hand.metric[PALM, 2]), JOINT_DECIMALS)
        return cls(
            source=source,
            track=track,
            hand=side,
            t=t,
            joints=joints,
            distance=distance,
            pointer=(round(pointing.x, JOINT_DECIMALS), round(pointing.y, JOINT_DECIMALS)),
            pinch=round(pointing.pinch, JOINT_DECIMALS),
        )


class FrameMessage(Model):
    """A frame has been recognised."""

    type: Literal["frame"] = "frame"
    source: str
    number: int
    """Counts the source's frames, also those for which no message is delivered."""
    t: float
    hands: int
    latency_ms: float
    """Since a camera's picture was read, or another source's frame arrived."""


class ErrorMessage(Model):
    type: Literal["error"] = "error"
    message: str
    retry: bool = False
    """The service is full: the same request may succeed later."""


class DoneMessage(Model):
    type: Literal["done"] = "done"


class Verdict(Model):
    """The gesture in a clip."""

    label: str = Field(examples=["swipe_left"])
    fingers: Fingers | None
    confidence: float = Field(examples=[0.97])
    gesture: bool
    """False if the clip is more likely no gesture at all; `label` is then only the nearest one."""
    probabilities: dict[str, float] = Field(examples=[{"swipe_left": 0.97, "swipe_x": 0.02, "shake": 0.01}])
    """Of every label."""
    members: list[str] = Field(examples=[["shape", "motion"]])
    """The networks that had the signals they need."""


class Spotted(Model):
    """Every gesture in a recording, in order."""

    events: list[GestureMessage]


class Problem(Model):
    detail: str = Field(examples=["sensitivity: Input should be less than or equal to 1"])
    """One line that names the cause and the cure."""


Sighting = PresenceMessage | GestureMessage | ProbabilitiesMessage | HandMessage | FrameMessage
Broadcast = Sighting | StatusMessage | LabelsMessage | HeartbeatMessage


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
