"""/v1/events: what the live source and the published streams see."""

import anyio
from fastapi import APIRouter
from starlette.websockets import WebSocket

from handcue.recognition.recognizer import Recognizer, Tuning
from handcue.server.filters import EventFilter
from handcue.server.hub import Subscription
from handcue.server.messages import HelloMessage
from handcue.server.queries import read_query
from handcue.server.service import TheService
from handcue.server.sockets import conversation, incoming, send

router = APIRouter()


@router.websocket("/v1/events")
async def events(websocket: WebSocket, service: TheService) -> None:
    hub, bundle = service.hub, service.bundle
    async with conversation(websocket):
        wanted = read_query(EventFilter, websocket)
        Recognizer(bundle, Tuning(labels=wanted.labels))  # Refuses a label that could never come.
        with hub.subscribe(wanted) as subscription:
            hello = HelloMessage(
                epoch=hub.epoch, labels=[*bundle.labels], device=bundle.device, camera=hub.camera
            )
            await send(websocket, hello)
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_forward, subscription, websocket)
                async for _ in incoming(websocket):
                    pass
                tasks.cancel_scope.cancel()


async def _forward(subscription: Subscription, websocket: WebSocket) -> None:
    while True:
        await send(websocket, await subscription.next())
