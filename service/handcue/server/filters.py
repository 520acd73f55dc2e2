"""Which messages a WebSocket client wants, from its query."""

from typing import Literal, Self

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from handcue.hand.frame import Side
from handcue.server.messages import (
    Broadcast,
    GestureMessage,
    HeartbeatMessage,
    LabelsMessage,
    ProbabilitiesMessage,
    TrackMessage,
)
from handcue.server.queries import QueryOptions
from handcue.settings import Listed, Share

Type = Literal["status", "enter", "leave", "gesture", "probabilities", "hand", "frame", "labels", "heartbeat"]


class TypeFilter(QueryOptions):
    types: Listed[Type] = Field(default=["status", "enter", "leave", "gesture"], min_length=1)


class EventFilter(TypeFilter):
    labels: Listed[str] = Field(default=[])
    sources: Listed[str] = Field(default=[])
    """Whole names such as "realsense:0123", or kinds such as "stream"."""
    hand: Side | None = None
    min_confidence: Share = 0.0
    epoch: str | None = None
    """With `after`: where an earlier connection left off."""
    after: int | None = Field(default=None, ge=0)
    max_age_s: float = Field(default=2.0, ge=0, allow_inf_nan=True)
    """Older gestures are not made up for: acting on one would surprise the performer."""

    @model_validator(mode="after")
    def _resumes_from_both(self) -> Self:
        if (self.epoch is None) != (self.after is None):
            raise PydanticCustomError("resume", "to resume, give both epoch and after")
        return self

    def accepts(self, message: Broadcast) -> bool:
        if message.type not in self.types:
            return False
        if isinstance(message, LabelsMessage | HeartbeatMessage):
            return True
        if self.sources and not {message.source, message.source.partition(":")[0]} & {*self.sources}:
            return False
        if isinstance(message, TrackMessage) and self.hand not in (None, message.hand):
            return False
        if isinstance(message, GestureMessage) and message.confidence < self.min_confidence:
            return False
        if isinstance(message, GestureMessage | ProbabilitiesMessage):
            return not self.labels or message.label in self.labels
        return True
