"""Which messages a WebSocket client wants, from its query."""

from typing import Literal

from pydantic import Field

from handcue.hand.frame import Side
from handcue.server.messages import Broadcast, GestureMessage, StatusMessage
from handcue.server.queries import QueryOptions
from handcue.settings import Listed, Share


class TypeFilter(QueryOptions):
    types: Listed[Literal["status", "enter", "leave", "gesture", "hand"]] = Field(
        default=["status", "enter", "leave", "gesture"], min_length=1
    )


class EventFilter(TypeFilter):
    labels: Listed[str] = Field(default=[])
    sources: Listed[str] = Field(default=[])
    """Whole names such as "realsense:0123", or kinds such as "stream"."""
    hand: Side | None = None
    min_confidence: Share = 0.0

    def accepts(self, message: Broadcast) -> bool:
        if message.type not in self.types:
            return False
        if self.sources and not {message.source, message.source.partition(":")[0]} & {*self.sources}:
            return False
        if not isinstance(message, StatusMessage) and self.hand not in (None, message.hand):
            return False
        if isinstance(message, GestureMessage):
            return message.confidence >= self.min_confidence and (
                not self.labels or message.label in self.labels
            )
        return True
