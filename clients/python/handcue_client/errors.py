"""What can go wrong, whichever library met it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from websockets.exceptions import InvalidStatus, WebSocketException


class HandcueError(Exception):
    pass


class Refused(HandcueError):
    """The request is wrong, and would be wrong again."""


class Unavailable(HandcueError):
    """The service is away or full. Trying again may help."""


def from_answer(status: int, body: bytes | bytearray) -> HandcueError:
    try:
        detail = json.loads(body)["detail"]
    except ValueError, KeyError, TypeError:
        detail = f"the answer was HTTP {status}: check the service's address"
    return (Unavailable if status in (408, 429) or status >= 500 else Refused)(detail)


@contextmanager
def reaching(url: str) -> Iterator[None]:
    try:
        yield
    except InvalidStatus as error:
        raise from_answer(error.response.status_code, error.response.body) from None
    except (OSError, EOFError, WebSocketException, httpx.TransportError) as error:
        cause = str(error) or type(error).__name__
        raise Unavailable(f"no connection to {url} ({cause}): is `handcue serve` running?") from error
