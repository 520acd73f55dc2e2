"""Runs the live source through the recogniser, in a thread of its own, and publishes the result."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from handcue.hand.frame import Frame
from handcue.recognition.recognizer import Recognizer
from handcue.server.hub import Hub
from handcue.server.messages import StatusMessage
from handcue.server.step import Step
from handcue.sources.live import LiveSource, Status
from handcue.sources.replay import Replay

log = logging.getLogger(__name__)

STOP_CHECK_S = 0.1


class Pump:
    def __init__(self, source: LiveSource, recognizer: Recognizer, hub: Hub) -> None:
        self.failed = False
        self._source, self._recognizer, self._hub = source, recognizer, hub
        self._is_replay = isinstance(source, Replay)
        self._stopping = threading.Event()
        opening = "the replay starts with the first subscriber" if self._is_replay else "starting"
        hub.camera = StatusMessage(source=source.name, state="waiting", message=opening)

    @property
    def complaint(self) -> str | None:
        """Why a camera gives no frames. A replay has no camera to wait for."""
        status = self._hub.camera
        return None if self._is_replay or not status or status.state == "streaming" else status.message

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run())
        try:
            yield
        finally:
            self._stopping.set()
            task.cancel()
            await asyncio.to_thread(self._source.stop)

    async def _run(self) -> None:
        if self._is_replay:
            # A file plays once, and would be over before anyone had connected.
            await self._hub.has_audience.wait()
        try:
            await asyncio.to_thread(self._pump, asyncio.get_running_loop())
        except Exception:
            log.exception("Recognition has stopped")
            self.failed = True
            self._announce(Status("ended", "recognition has stopped on an internal error: restart handcue"))

    def _pump(self, loop: asyncio.AbstractEventLoop) -> None:
        while not self._stopping.is_set():
            item = self._source.recv(STOP_CHECK_S)
            if isinstance(item, Frame):
                loop.call_soon_threadsafe(
                    self._hub.publish, self._source.name, Step.take(self._recognizer, item)
                )
            elif item:
                loop.call_soon_threadsafe(
                    self._hub.publish, self._source.name, Step(self._recognizer.finish())
                )
                loop.call_soon_threadsafe(self._announce, item)

    def _announce(self, status: Status) -> None:
        log.info("%s is %s: %s", self._source.name, status.state, status.message)
        self._hub.publish_status(
            StatusMessage(source=self._source.name, state=status.state, message=status.message)
        )
