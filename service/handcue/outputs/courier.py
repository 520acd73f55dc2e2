"""Carries messages to one output in a thread of its own, so that a dead output delays nothing else."""

import asyncio
import logging
import queue
import threading
import time
from collections.abc import Collection
from typing import Protocol

from handcue.server import metrics
from handcue.server.messages import Broadcast, HandMessage, LabelsMessage

log = logging.getLogger(__name__)

MAX_AGE_S = 2.0
"""An output that wakes up must not act on what the performer has given up on."""
QUEUE_LENGTH = 256
_WAITING_HANDS = 16
_CLOSE_S = 0.4


class Output(Protocol):
    """Its methods are called from one thread. They may block, and `send` may raise."""

    name: str
    types: Collection[str]

    def start(self) -> None: ...

    def send(self, message: Broadcast) -> None: ...

    def close(self) -> None: ...


class Courier:
    def __init__(self, output: Output) -> None:
        self.types = output.types
        self._output = output
        self._waiting: queue.SimpleQueue[tuple[float, Broadcast] | None] = queue.SimpleQueue()
        self._dropped = metrics.EVENTS_DROPPED.labels(output.name)
        self._up = metrics.OUTPUT_UP.labels(output.name)
        self._up.set(True)
        self._failing = False

    def offer(self, message: Broadcast) -> None:
        if message.type not in self.types:
            return
        room = _WAITING_HANDS if isinstance(message, HandMessage) else QUEUE_LENGTH
        if self._waiting.qsize() < room or isinstance(message, LabelsMessage):
            self._waiting.put((time.monotonic(), message))
        else:
            self._dropped.inc()

    async def run(self) -> None:
        """Until it is cancelled, which gives the output a moment to close."""
        thread = threading.Thread(target=self._deliver, daemon=True)
        thread.start()
        try:
            await asyncio.Future()
        finally:
            self._waiting.put(None)
            await asyncio.to_thread(thread.join, _CLOSE_S)

    def _deliver(self) -> None:
        self._output.start()
        for offered_at, message in iter(self._waiting.get, None):
            if time.monotonic() - offered_at <= MAX_AGE_S or isinstance(message, LabelsMessage):
                self._send(message)
            else:
                self._dropped.inc()
        self._output.close()

    def _send(self, message: Broadcast) -> None:
        try:
            self._output.send(message)
        except Exception as error:
            self._dropped.inc()
            if not self._failing:
                log.warning("The %s output is losing events: %s", self._output.name, error)
            self._failing = True
        else:
            self._failing = False
        self._up.set(not self._failing)
