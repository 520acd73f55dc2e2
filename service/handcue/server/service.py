"""What the endpoints share."""

import asyncio
import itertools
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends
from starlette.requests import HTTPConnection

from handcue.limits import MAX_PICTURE_STREAMS, MAX_UPLOADS
from handcue.outputs.courier import Courier
from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer, Tuning
from handcue.server.batching import Batcher
from handcue.server.capacity import Places
from handcue.server.hub import Hub
from handcue.server.pump import Feed, Pump
from handcue.settings import ServiceSettings, TuningOptions
from handcue.teaching.library import POLL_S, Library

# Further uploads wait their turn, so that they cannot take every core from the live hands.
UPLOAD_THREADS = 2
# Each runs the hand-part network for every picture.
MAX_PREVIEWS = 8


def known_labels(settings: ServiceSettings, bundle: Bundle, library: Library) -> list[str]:
    poses = settings.poses or any(camera.poses for camera in settings.cameras.values())
    return list(Recognizer(bundle, Tuning(poses=poses), library).labels)


class Service:
    def __init__(
        self,
        settings: ServiceSettings,
        bundle: Bundle,
        library: Library,
        feeds: Sequence[Feed],
        couriers: Sequence[Courier],
    ) -> None:
        self.settings = settings
        self.bundle = bundle
        self.library = library
        self.hub = Hub(known_labels(settings, bundle, library))
        self.pumps = [Pump(feed, self.hub) for feed in feeds]
        self.sockets = Places("websocket", settings.max_connections, "try later, or raise --max-connections")
        self.subscribers = Places("subscriber", settings.max_connections)
        self.streams = Places("stream", settings.max_connections)
        self.picture_streams = Places("picture_stream", MAX_PICTURE_STREAMS)
        self.previews = Places("preview", MAX_PREVIEWS, "close another of the service's pages")
        self.uploads = Places("upload", MAX_UPLOADS)
        self.stream_numbers = itertools.count(1)
        self.upload_threads = CapacityLimiter(UPLOAD_THREADS)
        self.skeletons = Batcher()
        self.stopping = threading.Event()
        self._couriers = couriers
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def failed(self) -> bool:
        """Whether recognition has stopped for good."""
        return any(pump.failed for pump in self.pumps)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with ExitStack() as listening:
            for courier in self._couriers:
                listening.enter_context(self.hub.listen(courier.offer, courier.types))
            work = [self.hub.beat(), self._watch_library(), *(pump.run() for pump in self.pumps)]
            work += [courier.run() for courier in self._couriers]
            self._tasks = [asyncio.create_task(each) for each in work]
            try:
                yield
            finally:
                self.stop()
                await asyncio.wait(self._tasks)

    def stop(self) -> None:
        """Begins to release the cameras and the outputs, all at once."""
        if not self.stopping.is_set():
            self.stopping.set()
            for task in self._tasks:
                task.cancel()

    def tuning(self, asked: TuningOptions) -> Tuning:
        """The service's own tuning, but for the fields that a request gives."""
        given = asked.model_dump(include=asked.model_fields_set & TuningOptions.model_fields.keys())
        return self.settings.model_copy(update=given).tuning()

    async def follow_library(self) -> None:
        """Tell subscribers and outputs if the taught gestures have changed."""
        await asyncio.to_thread(self.library.gestures)  # Reads the disk, which the event loop then need not.
        labels = known_labels(self.settings, self.bundle, self.library)
        if labels != self.hub.labels:
            self.hub.publish_labels(labels)

    async def _watch_library(self) -> None:
        """For the changes that `handcue teach`, or another service, makes."""
        while True:
            await asyncio.sleep(POLL_S)
            await self.follow_library()


async def _service_of(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


TheService = Annotated[Service, Depends(_service_of)]
