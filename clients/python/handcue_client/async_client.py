"""The client for asyncio. Its methods are those of `Client`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Sequence
from contextlib import aclosing
from typing import Any, Unpack

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from handcue_client.endpoint import Endpoint, File, checked, path_of
from handcue_client.errors import Unavailable, reaching
from handcue_client.following import DEFAULT_TYPES, SILENCE_S, Filter, Follower, OnGap, log_gap
from handcue_client.messages import Gap, Gesture, Gestures, Hand, Message, Taught, Verdict
from handcue_client.streaming import END, Line, Replies, encode

type Lines = Iterable[Line] | AsyncIterable[Line]


class AsyncClient(Endpoint):
    async def events(
        self, types: Sequence[str] = DEFAULT_TYPES, labels: Sequence[str] = (), **wanted: Unpack[Filter]
    ) -> AsyncGenerator[Message]:
        follower = Follower(types, labels, wanted)
        while True:
            try:
                with reaching(self.url):
                    async with connect(**self._socket("/v1/events", follower.query)) as socket:
                        while True:
                            async with asyncio.timeout(SILENCE_S):
                                text = await socket.recv()
                            if message := follower.read(text):
                                yield message
            except Unavailable as error:
                for notice in follower.lose(error):
                    yield notice
            await asyncio.sleep(follower.pause_s())

    async def gestures(
        self, *labels: str, on_gap: OnGap = log_gap, **wanted: Unpack[Filter]
    ) -> AsyncGenerator[Gesture]:
        async with aclosing(self.events(["gesture"], labels, **wanted)) as messages:
            async for message in messages:
                if isinstance(message, Gesture):
                    yield message
                elif isinstance(message, Gap):
                    on_gap(message)

    async def hands(self, **wanted: Unpack[Filter]) -> AsyncGenerator[Hand]:
        async with aclosing(self.events(["hand"], **wanted)) as messages:
            async for message in messages:
                if isinstance(message, Hand):
                    yield message

    async def stream(self, lines: Lines, **options: object) -> AsyncGenerator[Message]:
        replies = Replies()
        failures: list[Exception] = []
        try:
            with reaching(self.url), replies.explaining():
                async with connect(**self._socket("/v1/stream", options)) as socket:
                    sending = asyncio.create_task(_send_all(socket, lines, failures))
                    try:
                        while not replies.done:
                            if message := replies.read(await socket.recv()):
                                yield message
                    finally:
                        sending.cancel()
        except Unavailable:
            if not failures:
                raise
        if failures:
            raise failures[0]

    async def classify(self, file: File, **options: object) -> Verdict:
        return Verdict.read(await self._post("/v1/classify", options, [file]))

    async def spot(self, file: File, **options: object) -> list[Gesture]:
        found = await self._post("/v1/spot", options, [file])
        return [Gesture.read(event) for event in found["events"]]

    async def list_gestures(self) -> Gestures:
        answer = await self._call("GET", "/v1/gestures", {})
        return Gestures.read(answer.json())

    async def teach(self, name: str, examples: Iterable[File], **options: object) -> Taught:
        return Taught.read(await self._post("/v1/gestures", {**options, "name": name}, examples))

    async def rename_gesture(self, name: str, new_name: str) -> Taught:
        answer = await self._call("PATCH", path_of(name), {"new_name": new_name})
        return Taught.read(answer.json())

    async def delete_gesture(self, name: str) -> None:
        await self._call("DELETE", path_of(name), {})

    async def export_gestures(self, *names: str) -> bytes:
        answer = await self._call("GET", "/v1/gestures/export", {"names": names})
        return answer.content

    async def import_gestures(self, file: File, overwrite: bool = False) -> list[Taught]:
        added = await self._post("/v1/gestures/import", {"overwrite": overwrite}, [file])
        return [Taught.read(taught) for taught in added["taught"]]

    async def perform(self, label: str) -> None:
        await self._post("/v1/synthetic/perform", {"label": label})

    async def tour(self, on: bool = True) -> None:
        await self._post("/v1/synthetic/tour", {"on": on})

    async def _post(self, path: str, query: dict[str, object], files: Iterable[File] = ()) -> Any:
        answer = await self._call("POST", path, query, files)
        return answer.json()

    async def _call(
        self, method: str, path: str, query: dict[str, object], files: Iterable[File] = ()
    ) -> httpx.Response:
        with self._request(path, query, files) as request, reaching(self.url):
            async with httpx.AsyncClient(**self._http()) as http:
                return checked(await http.request(method, **request))


async def _send_all(socket: ClientConnection, lines: Lines, failures: list[Exception]) -> None:
    try:
        if isinstance(lines, AsyncIterable):
            async for line in lines:
                await socket.send(encode(line))
        else:
            for line in lines:
                await socket.send(encode(line))
                await asyncio.sleep(0)  # `send` lets the reader run only when the buffers are full.
        await socket.send(END)
    except ConnectionClosed:
        pass  # The reader meets it too.
    except Exception as error:
        failures.append(error)
        await socket.close()
