"""Runs a live source through its recogniser, in a thread of its own, and publishes the result."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from handcue.hand.frame import Frame
from handcue.server import metrics
from handcue.server.hub import Hub
from handcue.server.messages import StatusMessage
from handcue.server.step import Stepper
from handcue.sources.camera import Camera
from handcue.sources.live import LiveSource, Status
from handcue.sources.replay import Replay

log = logging.getLogger(__name__)

STOP_CHECK_S = 0.1


@dataclass(frozen=True)
class Feed:
    source: LiveSource
    stepper: Stepper
    fps: float | None = None
    """What a camera was asked for. Other sources skip nothing."""


class Pump:
    def __init__(self, feed: Feed, hub: Hub) -> None:
        self.failed = False
        self.feed = feed
        self.frame: Frame | None = None
        """The latest, while the source gives any."""
        self._source, self._stepper, self._fps, self._hub = feed.source, feed.stepper, feed.fps, hub
        self._is_replay = isinstance(feed.source, Replay)
        # A camera gains its serial number once it is found, and a metric's label must stay.
        self.name = feed.source.name
        self._stopping = threading.Event()
        self._publish(
            Status(
                "waiting", "the replay starts with the first subscriber" if self._is_replay else "starting"
            )
        )

    @property
    def complaint(self) -> str | None:
        """Why a camera gives no frames. A replay has no camera to wait for."""
        status = self._hub.cameras[self]
        return None if self._is_replay or status.state == "streaming" else status.message

    async def run(self) -> None:
        """Until it is cancelled, which releases the source."""
        loop = asyncio.get_running_loop()
        # Its own threads, so that all cameras stop at once however many there are.
        threads = ThreadPoolExecutor(2)
        try:
            if self._is_replay:
                # A file plays once, and would be over before anyone had connected.
                await self._hub.has_audience.wait()
            await loop.run_in_executor(threads, self._pump, loop)
        except Exception:
            log.exception("Recognition has stopped")
            self.failed = True
            self._announce(Status("ended", "recognition has stopped on an internal error: restart handcue"))
        finally:
            self._stopping.set()
            await loop.run_in_executor(threads, self._source.stop)
            await asyncio.to_thread(threads.shutdown)

    def _pump(self, loop: asyncio.AbstractEventLoop) -> None:
        frames, dropped = metrics.FRAMES.labels(self.name), metrics.FRAMES_DROPPED.labels(self.name)
        last_t = None
        while not self._stopping.is_set():
            item = self._source.recv(STOP_CHECK_S)
            if isinstance(item, Frame):
                self.frame = item
                frames.inc()
                if self._fps and last_t is not None:
                    dropped.inc(max(round((item.t - last_t) * self._fps) - 1, 0))
                last_t = item.t
                read_at = None
                if isinstance(self._source, Camera):
                    read_at = self._source.read_at
                    metrics.TRACK.observe(self._source.tracking_s)
                step = self._stepper.take(item, self._hub.wants_hands, read_at)
                loop.call_soon_threadsafe(self._hub.publish, self._source.name, step)
            elif item:
                self.frame = last_t = None
                loop.call_soon_threadsafe(self._hub.publish, self._source.name, self._stepper.finish())
                loop.call_soon_threadsafe(self._announce, item)

    def _announce(self, status: Status) -> None:
        log.info("%s is %s: %s", self._source.name, status.state, status.message)
        self._publish(status)

    def _publish(self, status: Status) -> None:
        metrics.SOURCE_UP.labels(self.name).set(status.state == "streaming")
        message = StatusMessage(source=self._source.name, state=status.state, message=status.message)
        self._hub.publish_status(self, message)
