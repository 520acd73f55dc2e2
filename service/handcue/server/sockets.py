"""What the two WebSocket endpoints do alike."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from handcue.errors import HandcueError
from handcue.server.capacity import BusyError
from handcue.server.messages import ErrorMessage, Model

# Starlette and uvicorn raise the second when they have closed the socket themselves.
_CLIENT_GONE = (WebSocketDisconnect, RuntimeError)


@asynccontextmanager
async def conversation(websocket: WebSocket) -> AsyncIterator[None]:
    """Accepts the client, and closes afterwards. A fault that ends the conversation is sent as an `error`."""
    with suppress(*_CLIENT_GONE):
        await websocket.accept()
    code = status.WS_1000_NORMAL_CLOSURE
    try:
        yield
    except HandcueError as error:
        busy = isinstance(error, BusyError)
        await send(websocket, ErrorMessage(message=str(error), retry=busy))
        code = status.WS_1013_TRY_AGAIN_LATER if busy else status.WS_1008_POLICY_VIOLATION
    with suppress(*_CLIENT_GONE):
        await websocket.close(code)


async def incoming(websocket: WebSocket) -> AsyncIterator[str]:
    """Text and binary messages alike, up to the last that the client sent before it went."""
    while (message := await websocket.receive())["type"] == "websocket.receive":
        yield message.get("text") or (message.get("bytes") or b"").decode(errors="replace")


async def send(websocket: WebSocket, message: Model) -> None:
    """Does nothing if the client has gone: it is `incoming` that ends a conversation."""
    with suppress(*_CLIENT_GONE):
        await websocket.send_text(message.text)
