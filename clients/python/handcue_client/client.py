"""The client for programs without an event loop."""

import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from typing import Any, Unpack

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from handcue_client.endpoint import Endpoint, File, checked, path_of
from handcue_client.errors import Unavailable, reaching
from handcue_client.following import DEFAULT_TYPES, SILENCE_S, Filter, Follower, OnGap, log_gap
from handcue_client.messages import Gap, Gesture, Gestures, Hand, Message, Taught, Verdict
from handcue_client.streaming import END, Line, Replies, encode


class Client(Endpoint):
    def events(
        self, types: Sequence[str] = DEFAULT_TYPES, labels: Sequence[str] = (), **wanted: Unpack[Filter]
    ) -> Generator[Message]:
        """These types, with `Hello`, `Gap` and `Disconnected`. It reconnects and resumes for ever."""
        follower = Follower(types, labels, wanted)
        while True:
            try:
                with reaching(self.url), connect(**self._socket("/v1/events", follower.query)) as socket:
                    while True:
                        if message := follower.read(socket.recv(SILENCE_S)):
                            yield message
            except Unavailable as error:
                yield from follower.lose(error)
            time.sleep(follower.pause_s())

    def gestures(self, *labels: str, on_gap: OnGap = log_gap, **wanted: Unpack[Filter]) -> Generator[Gesture]:
        """The gestures with these labels, or all."""
        with closing(self.events(["gesture"], labels, **wanted)) as messages:
            for message in messages:
                if isinstance(message, Gesture):
                    yield message
                elif isinstance(message, Gap):
                    on_gap(message)

    def hands(self, **wanted: Unpack[Filter]) -> Generator[Hand]:
        """Each hand's skeleton, pointer and pinch, frame by frame."""
        with closing(self.events(["hand"], **wanted)) as messages:
            yield from (message for message in messages if isinstance(message, Hand))

    def stream(self, lines: Iterable[Line], **options: object) -> Generator[Message]:
        """Sends a header and frames, from another thread, and yields their events."""
        replies = Replies()
        failures: list[Exception] = []
        try:
            with (
                reaching(self.url),
                replies.explaining(),
                connect(**self._socket("/v1/stream", options)) as socket,
            ):
                threading.Thread(target=_send_all, args=(socket, lines, failures), daemon=True).start()
                while not replies.done:
                    if message := replies.read(socket.recv()):
                        yield message
        except Unavailable:
            if not failures:
                raise
        if failures:
            raise failures[0]

    def classify(self, file: File, **options: object) -> Verdict:
        """The one gesture in a file, given by its path or its bytes."""
        return Verdict.read(self._post("/v1/classify", options, [file]))

    def spot(self, file: File, **options: object) -> list[Gesture]:
        """Every gesture in a recording or video."""
        found = self._post("/v1/spot", options, [file])
        return [Gesture.read(event) for event in found["events"]]

    def list_gestures(self) -> Gestures:
        answer = self._call("GET", "/v1/gestures", {})
        return Gestures.read(answer.json())

    def teach(self, name: str, examples: Iterable[File], **options: object) -> Taught:
        """Learn a gesture from one performance in each file. Give three, and read the `warnings`."""
        return Taught.read(self._post("/v1/gestures", {**options, "name": name}, examples))

    def rename_gesture(self, name: str, new_name: str) -> Taught:
        answer = self._call("PATCH", path_of(name), {"new_name": new_name})
        return Taught.read(answer.json())

    def delete_gesture(self, name: str) -> None:
        self._call("DELETE", path_of(name), {})

    def export_gestures(self, *names: str) -> bytes:
        """The content of a file that holds these taught gestures, or all."""
        answer = self._call("GET", "/v1/gestures/export", {"names": names})
        return answer.content

    def import_gestures(self, file: File, overwrite: bool = False) -> list[Taught]:
        added = self._post("/v1/gestures/import", {"overwrite": overwrite}, [file])
        return [Taught.read(taught) for taught in added["taught"]]

    def perform(self, label: str) -> None:
        """Have the synthetic hand make a gesture soon. It ends the hand's tour."""
        self._post("/v1/synthetic/perform", {"label": label})

    def tour(self, on: bool = True) -> None:
        """Start or stop the synthetic hand's tour of every gesture."""
        self._post("/v1/synthetic/tour", {"on": on})

    def _post(self, path: str, query: dict[str, object], files: Iterable[File] = ()) -> Any:
        answer = self._call("POST", path, query, files)
        return answer.json()

    def _call(
        self, method: str, path: str, query: dict[str, object], files: Iterable[File] = ()
    ) -> httpx.Response:
        with (
            self._request(path, query, files) as request,
            reaching(self.url),
            httpx.Client(**self._http()) as http,
        ):
            return checked(http.request(method, **request))


def _send_all(socket: ClientConnection, lines: Iterable[Line], failures: list[Exception]) -> None:
    try:
        for line in lines:
            socket.send(encode(line))
        socket.send(END)
    except ConnectionClosed:
        pass  # The reader meets it too.
    except Exception as error:
        failures.append(error)
        socket.close()
