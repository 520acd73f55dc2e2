"""What the server pumps from a thread, and the settings of a camera."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, Self

from handcue.compute import Device
from handcue.errors import InputError
from handcue.hand.axes import View
from handcue.hand.frame import Frame
from handcue.hand.zone import Zone

State = Literal["waiting", "streaming", "ended"]
TrackerName = Literal["tuned", "mediapipe"]


@dataclass(frozen=True, slots=True)
class Status:
    """A change in a source. Frames before and after it are not continuous."""

    state: State
    message: str
    """One line. While waiting, it names the cure."""


class LiveSource(Protocol):
    @property
    def name(self) -> str:
        """Such as "realsense:0123". A camera that was not asked for by serial gains it once found."""

    def recv(self, timeout_s: float) -> Frame | Status | None:
        """What happens next, or None if nothing does in time. Faults come as a `Status`."""

    def stop(self) -> None:
        """Release the source. Safe to call twice, and from another thread than `recv`."""


@dataclass(frozen=True, slots=True)
class Profile:
    width: int
    height: int
    fps: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([1-9]\d*)x([1-9]\d*)@([1-9]\d*)", text.strip().lower())
        if not match:
            raise InputError(f"{text!r} is not a camera profile: give WIDTHxHEIGHT@FPS, such as 848x480@30")
        return cls(*map(int, match.groups()))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}@{self.fps}"


@dataclass(frozen=True)
class CameraSettings:
    profile: Profile | None = None
    """Of the colour picture. None picks a wide view at 30 fps."""
    exposure_ms: float | None = None
    """Of a RealSense's colour picture. None is automatic, within the frame period."""
    view: View = field(default_factory=View)
    zone: Zone = field(default_factory=Zone)
    hand_models: Path | None = None
    """A folder filled by `handcue fetch-models`. None fetches them into the cache on first need."""
    tracker: TrackerName = "tuned"
    device: Device = "cpu"
    """Where the tuned tracker's landmark network runs."""
