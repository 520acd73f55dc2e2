"""Runs the service until Ctrl-C or SIGTERM, or until recognition stops for good."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from types import FrameType

import uvicorn

from handcue.errors import HandcueError
from handcue.limits import MAX_MESSAGE_BYTES, MAX_SILENCE_S, SPARE_CONNECTIONS
from handcue.outputs.opening import open_outputs
from handcue.server.app import create_app
from handcue.server.connections import HttpConnection, SocketConnection, allow_open_files
from handcue.server.listening import listen
from handcue.server.service import Service, known_labels
from handcue.server.sources import open_feeds
from handcue.settings import ServiceSettings, SourceSettings
from handcue.teaching.library import Library

log = logging.getLogger(__name__)

# How long a stalled client may hold up the exit, and how long anything at all may.
GRACE_S, DEADLINE_S = 0.3, 1.4
# An event takes the interpreter back several times on its way. An upload would keep it for 5 ms each time.
SWITCH_INTERVAL_S = 0.0005


def run_service(settings: ServiceSettings, choice: SourceSettings) -> None:
    # uvicorn raises the signal again after it has shut down. Both are the ordinary way to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listen(settings) as sockets:
        bundle = settings.load_bundle()
        library = Library(bundle)
        couriers = open_outputs(
            settings, sockets[0].getsockname()[1], known_labels(settings, bundle, library)
        )
        with open_feeds(choice, settings, bundle, library) as feeds:
            service = Service(settings, bundle, library, feeds, couriers)
            _Server(service).run(sockets)
        if service.failed:
            raise HandcueError("recognition has stopped on the internal error above: restart handcue")


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        self._service = service
        logging.getLogger("uvicorn.error").addFilter(_is_our_fault)
        connections = service.settings.max_connections + SPARE_CONNECTIONS
        allow_open_files(connections)
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            # At the level below, uvicorn logs each query, and with it the token.
            log_level="warning",
            access_log=False,
            http=HttpConnection,
            ws=SocketConnection,
            # uvicorn refuses at this number, and counts the connection that asks.
            limit_concurrency=connections + 1,
            ws_ping_interval=MAX_SILENCE_S,
            ws_ping_timeout=MAX_SILENCE_S,
            ws_max_size=MAX_MESSAGE_BYTES,
            # Compression would be done again for each subscriber.
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=GRACE_S,  # type: ignore[arg-type]
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        gc.freeze()  # Or each full collection would stall every client, to walk all that was imported.
        host, port = self._service.settings.host, self.servers[0].sockets[0].getsockname()[1]
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        log.info(
            "Listening on http://%s (%s). Ctrl-C stops it.", address, self._service.bundle.device.upper()
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stop()
        await super().shutdown(sockets)

    async def on_tick(self, counter: int) -> bool:
        """A supervisor restarts a service that exits, but Docker only reports one that is unhealthy."""
        if self._service.failed:
            self._set_deadline(exit_code=1)
            self.should_exit = True
        return await super().on_tick(counter)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._set_deadline(exit_code=0)
        super().handle_exit(sig, frame)

    def _set_deadline(self, exit_code: int) -> None:
        if not self.should_exit:
            deadline = threading.Timer(DEADLINE_S, _exit_now, [exit_code])
            deadline.daemon = True
            deadline.start()


def _exit_now(exit_code: int) -> None:
    """Python would wait for a thread that is deep in a large file or a driver, and cannot interrupt it."""
    for child in multiprocessing.active_children():
        child.kill()
    os._exit(exit_code)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A request that is cut off at exit needs no traceback, nor does a client's broken text."""
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, asyncio.CancelledError) or str(record.msg).startswith("Invalid UTF-8"))
