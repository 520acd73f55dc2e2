"""Runs the service until Ctrl-C or SIGTERM."""

import asyncio
import logging
import signal
import socket
from contextlib import ExitStack, suppress

import uvicorn

from handcue.limits import MAX_MESSAGE_BYTES
from handcue.server.app import create_app
from handcue.server.listening import listen
from handcue.server.service import Service
from handcue.server.sources import open_source
from handcue.settings import ServiceSettings, SourceSettings

log = logging.getLogger(__name__)

# How long a stalled client may hold up the exit. The camera gets the rest of two seconds.
GRACE_S = 0.3


def run_service(settings: ServiceSettings, choice: SourceSettings) -> None:
    # uvicorn raises the signal again after it has shut down. Both are the ordinary way to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listen(settings) as sockets, ExitStack() as stack:
        bundle = settings.load_bundle()
        if source := open_source(choice, settings):
            stack.callback(source.stop)
        _Server(Service(settings, bundle, source)).run(sockets)


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        self._service = service
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            # At the level below, uvicorn logs each query, and with it the token.
            log_level="warning",
            access_log=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            # Compression would be done again for each subscriber.
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=GRACE_S,  # type: ignore[arg-type]
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        host, port = self._service.settings.host, self.servers[0].sockets[0].getsockname()[1]
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        log.info(
            "Listening on http://%s (%s). Ctrl-C stops it.", address, self._service.bundle.device.upper()
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stopping.set()
        await super().shutdown(sockets)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """A request that is cut off at exit is no fault, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
