"""Fans messages out to subscribers and outputs. It all runs on the event loop, and publishing never waits."""

import asyncio
import itertools
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from handcue.server import metrics
from handcue.server.filters import EventFilter
from handcue.server.history import Arrears, History
from handcue.server.messages import (
    Broadcast,
    GestureMessage,
    HeartbeatMessage,
    LabelsMessage,
    Sighting,
    StatusMessage,
)
from handcue.server.step import Step
from handcue.server.subscription import Subscription

HEARTBEAT_S = 5.0

type Listener = Callable[[Broadcast], None]


class Hub:
    def __init__(self, labels: Iterable[str] = ()) -> None:
        self.epoch = uuid.uuid4().hex
        self.labels = list(labels)
        self.cameras: dict[object, StatusMessage] = {}
        """The last status of each source, by whatever reports it: a source's name can change."""
        self.has_audience = asyncio.Event()
        """Set once anyone has subscribed."""
        self._gesture_ids = itertools.count(1)
        self._history = History(self.epoch)
        self._listeners: set[Listener] = set()
        self._wanted: Counter[str] = Counter()

    @property
    def wants_hands(self) -> bool:
        """Safe to ask from any thread."""
        return self._wanted["hand"] > 0

    @contextmanager
    def listen(self, listener: Listener, types: Collection[str]) -> Iterator[None]:
        """The listener is offered every message, and must not block. Some are made only if in `types`."""
        self._listeners.add(listener)
        self._wanted += Counter(types)
        try:
            yield
        finally:
            self._wanted -= Counter(types)
            self._listeners.remove(listener)

    @contextmanager
    def subscribe(self, wanted: EventFilter) -> Iterator[tuple[Arrears, Subscription]]:
        """What came before, and what comes from now on, with nothing between them or in both."""
        subscription = Subscription(wanted)
        with self.listen(subscription.offer, wanted.types):
            self.has_audience.set()
            yield self._history.owed(wanted, time.monotonic()), subscription

    def publish(self, source: str, step: Step, types: Collection[str] = ()) -> list[Sighting]:
        """Returns the messages as the subscribers get them. `types` are those that the caller wants too."""
        with metrics.PUBLISH.time():
            messages = step.messages(source, self._gesture_ids, {*self._wanted, *types})
            for message in messages:
                if isinstance(message, GestureMessage):
                    self._history.add(message, time.monotonic())
                    metrics.GESTURES.labels(message.label).inc()
                self._broadcast(message)
        return messages

    def publish_status(self, reporter: object, status: StatusMessage) -> None:
        self.cameras[reporter] = status
        self._broadcast(status)

    def publish_labels(self, labels: Iterable[str]) -> None:
        """Call it when the gestures that the service knows have changed."""
        self.labels = list(labels)
        self._broadcast(LabelsMessage(labels=self.labels))

    async def beat(self) -> None:
        """For clients that cannot see pings, as in a browser."""
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            self._broadcast(HeartbeatMessage(after=self._history.last_id))

    def _broadcast(self, message: Broadcast) -> None:
        metrics.EVENTS.labels(message.type).inc()
        for listener in self._listeners:
            listener(message)
