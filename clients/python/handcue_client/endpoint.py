"""Where a service is, and how each request to it is put together."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import httpx

from handcue_client.errors import from_answer

DEFAULT_URL = "http://localhost:8722"
_CONNECT_S = 5.0
_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}

type File = str | os.PathLike[str] | bytes


class Endpoint:
    def __init__(self, url: str = DEFAULT_URL, token: str | None = None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in _SCHEMES or not parts.hostname or parts.query:
            raise ValueError(f"give the service's address as {DEFAULT_URL}, and a token as token=")
        self.url = f"{_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # A proxy from the environment has a loopback of its own.
        self._direct = parts.hostname in ("localhost", "127.0.0.1", "::1")

    def _socket(self, path: str, query: Mapping[str, object]) -> dict[str, Any]:
        """Arguments for `connect`."""
        return {
            "uri": f"ws{self.url.removeprefix('http')}{path}?{_encode(query)}",
            "additional_headers": self._headers,
            "proxy": None if self._direct else True,
            "open_timeout": _CONNECT_S,
            "close_timeout": 0.5,
            # On a stream, the answer would wait behind the frames. Subscribers have the heartbeat.
            "ping_timeout": None,
        }

    def _http(self) -> dict[str, Any]:
        """Arguments for an httpx client. A long video takes as long as it takes."""
        timeout = httpx.Timeout(None, connect=_CONNECT_S)
        return {"headers": self._headers, "timeout": timeout, "trust_env": not self._direct}

    @contextmanager
    def _request(
        self, path: str, query: Mapping[str, object], files: Iterable[File]
    ) -> Iterator[dict[str, Any]]:
        """Arguments for `request`. A file's name can tell its layout."""
        if isinstance(files, str | bytes | os.PathLike):
            raise TypeError("give the examples as a list of paths or of bytes")
        with ExitStack() as stack:
            contents = [
                BytesIO(file) if isinstance(file, bytes) else stack.enter_context(Path(file).open("rb"))
                for file in files
            ]
            yield {
                "url": f"{self.url}{path}?{_encode(query)}",
                "files": [("file", each) for each in contents],
            }


def path_of(name: str) -> str:
    return f"/v1/gestures/{quote(name, safe='')}"


def checked(answer: httpx.Response) -> httpx.Response:
    if not answer.is_success:
        raise from_answer(answer.status_code, answer.content)
    return answer


def _encode(query: Mapping[str, object]) -> str:
    return urlencode({name: value for name, value in query.items() if value is not None}, doseq=True)
