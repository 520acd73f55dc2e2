"""The limits that uvicorn lacks. Without them, a client that misbehaves keeps its place or its memory."""

import asyncio
import sys

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import CloseCode, Frame
from websockets.http11 import Request

from handcue.limits import (
    MAX_FRAGMENTS,
    MAX_IDLE_MESSAGES_PER_S,
    MAX_SILENCE_S,
    MAX_SUBSCRIBER_MESSAGE_BYTES,
)
from handcue.server import events, metrics, preview
from handcue.server.capacity import Rate

# Models, cameras, pipes and uploads, and the connections that are accepted in one go and then refused.
_OTHER_FILES = 4096
_SMALL_MESSAGE_BYTES = 16 * 1024
_FULL = b'{"detail":"over the limit of connections at once: try later, or raise --max-connections"}'
_REFUSAL = (
    b"HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nconnection: close\r\n"
    b"content-length: %d\r\n\r\n%b" % (len(_FULL), _FULL)
)


def allow_open_files(connections: int) -> None:
    """A process starts with room for only 256 on macOS, and 1,024 on Linux."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = connections + _OTHER_FILES
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))


class HttpConnection(H11Protocol):
    """Counts from the moment of connecting, and must keep making requests."""

    _patience: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if self.limit_concurrency and len(self.connections) >= self.limit_concurrency:
            metrics.CLIENTS_REFUSED.labels("connection").inc()
            self.connections.discard(self)
            transport.write(_REFUSAL)
            transport.close()
        else:
            self._wait()

    def on_response_complete(self) -> None:
        self._wait()
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: object) -> None:
        self._stop_waiting()
        super().handle_websocket_upgrade(event)  # type: ignore[arg-type]

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _wait(self) -> None:
        self._stop_waiting()
        self._patience = self.loop.call_later(MAX_SILENCE_S, self._check)

    def _stop_waiting(self) -> None:
        if self._patience:
            self._patience.cancel()

    def _check(self) -> None:
        if self.cycle and not self.cycle.response_complete and not self.flow.write_paused:
            self._wait()
        else:
            self.transport.abort()


class SocketConnection(WebSocketsSansIOProtocol):
    _heard_at = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._pings = Rate(MAX_IDLE_MESSAGES_PER_S)
        self._patience = self.loop.call_later(MAX_SILENCE_S, self._check, False)

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(exc)

    def handle_connect(self, event: Request) -> None:
        if event.path.partition("?")[0] in (events.PATH, preview.PATH):
            self.conn.max_message_size = MAX_SUBSCRIBER_MESSAGE_BYTES
        super().handle_connect(event)

    def handle_ping(self) -> None:
        """The answers would pile up here if the client did not read them."""
        if self.transport.is_closing():
            return
        if self._pings.allows() and self.transport.get_write_buffer_size() < self.config.ws_max_size:
            super().handle_ping()
        else:
            self._fail(
                CloseCode.POLICY_VIOLATION, f"over the limit of {MAX_IDLE_MESSAGES_PER_S} pings a second"
            )

    def handle_cont(self, event: Frame) -> None:
        if len(self.frames) < MAX_FRAGMENTS:
            super().handle_cont(event)
        elif not self.transport.is_closing():
            self._fail(CloseCode.MESSAGE_TOO_BIG, f"over the limit of {MAX_FRAGMENTS} fragments")

    def send_receive_event_to_app(self) -> None:
        """uvicorn pauses reading at each message, for two system calls. One small one can do without."""
        if self.read_paused or not self.queue.empty() or sum(map(len, self.frames)) > _SMALL_MESSAGE_BYTES:
            super().send_receive_event_to_app()
        else:
            self.read_paused = True
            super().send_receive_event_to_app()
            self.read_paused = False

    async def receive(self):  # type: ignore[no-untyped-def]
        message = await super().receive()
        self._heard_at = self.loop.time()
        return message

    def keepalive_timeout(self) -> None:
        """A fast sender's answer to the ping waits behind its frames."""
        if self.loop.time() - self._heard_at < MAX_SILENCE_S:
            self.pong_timer = self.loop.call_later(MAX_SILENCE_S, self.keepalive_timeout)
        else:
            super().keepalive_timeout()
            self.transport.abort()

    def _check(self, was_closing: bool) -> None:
        """Closing waits for all that is unsent, which is for ever if the client does not read."""
        if was_closing:
            self.transport.abort()
        else:
            self._patience = self.loop.call_later(MAX_SILENCE_S, self._check, self.transport.is_closing())

    def _fail(self, code: CloseCode, reason: str) -> None:
        self.conn.fail(code, reason)
        self.transport.write(b"".join(self.conn.data_to_send()))
        self.close_sent = True
        self.transport.abort()
