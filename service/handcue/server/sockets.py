"""What the two WebSocket endpoints do alike."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from handcue.errors import HandcueError
from handcue.server.messages import ErrorMessage, Model


@asynccontextmanager
async def conversation(websocket: WebSocket) -> AsyncIterator[None]:
    """Accepts the client. A fault that ends the conversation reaches it as an `error`."""
    with suppress(WebSocketDisconnect):
        await websocket.accept()
        try:
            yield
        except HandcueError as error:
            await send(websocket, ErrorMessage(message=str(error)))
            await websocket.close(status.WS_1008_POLICY_VIOLATION)


async def incoming(websocket: WebSocket) -> AsyncIterator[str]:
    """Text and binary messages alike, until the client has gone."""
    while (message := await websocket.receive())["type"] == "websocket.receive":
        yield message.get("text") or (message.get("bytes") or b"").decode(errors="replace")


async def send(websocket: WebSocket, message: Model) -> None:
    await websocket.send_text(message.model_dump_json())
