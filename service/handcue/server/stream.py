"""/v1/stream: a client's own hands or pictures in, their events out."""

import itertools
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial

from anyio import to_thread
from fastapi import APIRouter
from starlette.websockets import WebSocket

from handcue.errors import InputError, LimitError
from handcue.limits import MAX_IDLE_MESSAGES_PER_S
from handcue.recognition.recognizer import Recognizer
from handcue.server import metrics
from handcue.server.capacity import Rate
from handcue.server.filters import TypeFilter
from handcue.server.messages import DoneMessage, ErrorMessage, Sighting
from handcue.server.queries import read_query
from handcue.server.service import Service, TheService
from handcue.server.sockets import conversation, incoming, send
from handcue.server.step import Step
from handcue.server.stream_session import StreamSession
from handcue.settings import TuningOptions, ViewOptions
from handcue.sources.recording import is_end

router = APIRouter()


class StreamQuery(TypeFilter, TuningOptions, ViewOptions):
    pass


@router.websocket("/v1/stream")
async def stream(websocket: WebSocket, service: TheService) -> None:
    async with conversation(websocket):
        with ExitStack() as held:
            held.enter_context(service.sockets.take())
            held.enter_context(service.streams.take())
            await _Stream(websocket, service, held).run()


class _Stream:
    """Reads the next message only when the last is dealt with, which is the back-pressure."""

    def __init__(self, websocket: WebSocket, service: Service, held: ExitStack) -> None:
        query = read_query(StreamQuery, websocket)
        tuning = service.tuning(query)
        self._session = StreamSession(
            Recognizer(service.bundle, tuning, service.library),
            service.settings.tracking(query.view(), tuning.zone),
            admit_pictures=lambda: held.enter_context(service.picture_streams.take()),
        )
        self._skeletons = service.skeletons
        self._refusals = Rate(MAX_IDLE_MESSAGES_PER_S)
        self._websocket, self._hub, self._types = websocket, service.hub, query.types
        self._name = f"stream:{next(service.stream_numbers)}"
        self._gesture_ids = itertools.count(1)

    async def run(self) -> None:
        try:
            ended = await self._feed_until_end()
        finally:
            # Subscribers are owed the last gesture and the `leave`, even of a client that has vanished.
            last = self._report(await self._off_the_loop(self._session.finish))
        if ended:
            await self._reply(last)
            try:
                self._session.check_hands_were_usable()
            except InputError as error:
                await send(self._websocket, ErrorMessage(message=str(error)))
            await send(self._websocket, DoneMessage())

    async def _feed_until_end(self) -> bool:
        async for message in incoming(self._websocket):
            if is_end(message):
                return True
            pointing = "hand" in self._types or (self._session.publish and self._hub.wants_hands)
            try:
                step = await self._off_the_loop(partial(self._session.feed, message, pointing))
            except InputError as error:
                await self._refuse(error)
            else:
                await self._reply(self._report(step))
        return False

    def _off_the_loop(self, work: Callable[[], Step]) -> Awaitable[Step]:
        """A picture, or a header that opens a tracker, takes too long to keep other streams waiting."""
        return self._skeletons.run(work) if self._session.has_skeletons else to_thread.run_sync(work)

    async def _refuse(self, error: InputError) -> None:
        metrics.FRAMES_DROPPED.labels("stream").inc()
        if not self._refusals.allows():
            raise LimitError(f"over the limit of {MAX_IDLE_MESSAGES_PER_S} bad messages a second: {error}")
        await send(self._websocket, ErrorMessage(message=str(error)))

    def _report(self, step: Step) -> list[Sighting]:
        if self._session.publish:
            return self._hub.publish(self._name, step, self._types)
        return step.messages(self._name, self._gesture_ids, self._types)

    async def _reply(self, messages: list[Sighting]) -> None:
        for message in messages:
            if message.type in self._types:
                await send(self._websocket, message)
