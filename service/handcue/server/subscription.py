"""One subscriber's backlog: a bounded queue of events, and only the newest `hand` and `frame` messages."""

import asyncio
from collections import deque

from handcue.server import metrics
from handcue.server.filters import EventFilter
from handcue.server.messages import (
    Broadcast,
    ErrorMessage,
    FrameMessage,
    HandMessage,
    HeartbeatMessage,
    Model,
    PresenceMessage,
)

# Several minutes of busy gesturing.
QUEUE_LENGTH = 1024
WAITING_HANDS = 256


class Subscription:
    def __init__(self, wanted: EventFilter) -> None:
        self._wanted = wanted
        self._events: deque[Broadcast] = deque(maxlen=QUEUE_LENGTH)
        self._newest: dict[tuple[str, int | None], HandMessage | FrameMessage] = {}
        self._dropped = 0
        self._filled = asyncio.Event()

    def offer(self, message: Broadcast) -> None:
        if isinstance(message, PresenceMessage):
            # A hand that is sent after its `leave` would stay on a client's screen.
            self._newest.pop((message.source, message.track), None)
        if not self._wanted.accepts(message):
            return
        if isinstance(message, HandMessage | FrameMessage):
            self._newest[message.source, message.track if isinstance(message, HandMessage) else None] = (
                message
            )
            if len(self._newest) > WAITING_HANDS:
                self._take_newest()
        elif not (self._events and isinstance(message, HeartbeatMessage)):
            if len(self._events) == QUEUE_LENGTH:
                self._dropped += 1
                metrics.EVENTS_DROPPED.labels("subscriber").inc()
            self._events.append(message)
        self._filled.set()

    async def next(self) -> Model:
        while not (self._events or self._newest):
            self._filled.clear()
            await self._filled.wait()
        if self._dropped:
            dropped, self._dropped = self._dropped, 0
            return ErrorMessage(message=f"{dropped} events were dropped: read them faster")
        return self._events.popleft() if self._events else self._take_newest()

    def _take_newest(self) -> HandMessage | FrameMessage:
        """The one that has waited longest."""
        return self._newest.pop(next(iter(self._newest)))
