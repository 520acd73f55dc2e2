"""The two directions of /v1/stream, without the I/O."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from handcue_client.errors import Refused, Unavailable
from handcue_client.messages import Message, Problem, read_message

END = '{"type": "end"}'

type Line = Mapping[str, Any] | str
"""A header or a frame, or the line of a recording that holds it."""


def encode(line: Line) -> str:
    """Joints may be NumPy arrays."""
    return line if isinstance(line, str) else json.dumps(line, default=lambda array: array.tolist())


class Replies:
    def __init__(self) -> None:
        self.done = False
        self._problem: str | None = None

    def read(self, text: str | bytes) -> Message | None:
        values = json.loads(text)
        self.done = values["type"] == "done"
        message = read_message(values)
        self._problem = message.message if isinstance(message, Problem) else None
        return message

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """A service that ends a stream says why just before."""
        try:
            yield
        except ConnectionClosed as closed:
            code = closed.rcvd and closed.rcvd.code
            if code in (CloseCode.POLICY_VIOLATION, CloseCode.MESSAGE_TOO_BIG):
                raise Refused(self._problem or str(closed)) from None
            if code == CloseCode.TRY_AGAIN_LATER:
                raise Unavailable(self._problem) from None
            raise
