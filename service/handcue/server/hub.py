"""Fans messages out to subscribers. Everything here runs on the event loop, and publishing never waits."""

import asyncio
import itertools
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from handcue.server.filters import EventFilter
from handcue.server.messages import Broadcast, ErrorMessage, HandMessage, PresenceMessage, StatusMessage
from handcue.server.step import Step

# Several minutes of busy gesturing.
QUEUE_LENGTH = 1024
WAITING_HANDS = 256


class Subscription:
    """One subscriber's backlog: a bounded queue of events, and only the newest `hand` of each track."""

    def __init__(self, wanted: EventFilter) -> None:
        self._wanted = wanted
        self._events: deque[str] = deque(maxlen=QUEUE_LENGTH)
        self._hands: dict[tuple[str, int], str] = {}
        self._dropped = 0
        self._filled = asyncio.Event()

    def offer(self, message: Broadcast, text: str) -> None:
        if isinstance(message, PresenceMessage):
            # A hand that is sent after its `leave` would stay on a client's screen.
            self._hands.pop((message.source, message.track), None)
        if not self._wanted.accepts(message):
            return
        if isinstance(message, HandMessage):
            self._hands[message.source, message.track] = text
            if len(self._hands) > WAITING_HANDS:
                self._take_hand()
        else:
            self._dropped += len(self._events) == QUEUE_LENGTH
            self._events.append(text)
        self._filled.set()

    async def next(self) -> str:
        while not (self._events or self._hands):
            self._filled.clear()
            await self._filled.wait()
        if self._dropped:
            dropped, self._dropped = self._dropped, 0
            return ErrorMessage(message=f"{dropped} events were dropped: read them faster").model_dump_json()
        return self._events.popleft() if self._events else self._take_hand()

    def _take_hand(self) -> str:
        """The one that has waited longest."""
        return self._hands.pop(next(iter(self._hands)))


class Hub:
    def __init__(self) -> None:
        self.epoch = uuid.uuid4().hex
        self.camera: StatusMessage | None = None
        self.has_audience = asyncio.Event()
        """Set once anyone has subscribed."""
        self._gesture_ids = itertools.count(1)
        self._subscriptions: set[Subscription] = set()

    @contextmanager
    def subscribe(self, wanted: EventFilter) -> Iterator[Subscription]:
        subscription = Subscription(wanted)
        self._subscriptions.add(subscription)
        self.has_audience.set()
        try:
            yield subscription
        finally:
            self._subscriptions.remove(subscription)

    def publish(self, source: str, step: Step) -> list[Broadcast]:
        """Returns the messages as the subscribers get them."""
        messages = step.messages(source, self._gesture_ids)
        for message in messages:
            self._broadcast(message)
        return messages

    def publish_status(self, status: StatusMessage) -> None:
        self.camera = status
        self._broadcast(status)

    def _broadcast(self, message: Broadcast) -> None:
        text = message.model_dump_json()
        for subscription in self._subscriptions:
            subscription.offer(message, text)
