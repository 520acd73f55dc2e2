"""/v1/events: what the live sources and the published streams see."""

import asyncio

from fastapi import APIRouter
from starlette.websockets import WebSocket

from handcue.errors import InputError, LimitError
from handcue.limits import MAX_IDLE_MESSAGES_PER_S
from handcue.server.capacity import Rate
from handcue.server.filters import EventFilter
from handcue.server.messages import HelloMessage, Model
from handcue.server.queries import read_query
from handcue.server.service import Service, TheService
from handcue.server.sockets import conversation, incoming, send
from handcue.server.subscription import Subscription

PATH = "/v1/events"

router = APIRouter()


@router.websocket(PATH)
async def events(websocket: WebSocket, service: TheService) -> None:
    hub = service.hub
    async with conversation(websocket):
        wanted = read_query(EventFilter, websocket)
        if unknown := [label for label in wanted.labels if label not in hub.labels]:
            raise InputError(f"labels: unknown label {unknown[0]!r}: choose from {', '.join(hub.labels)}")
        with (
            service.sockets.take(),
            service.subscribers.take(),
            hub.subscribe(wanted) as (owed, subscription),
        ):
            opening = [_hello(service, owed.after), *filter(None, [owed.gap]), *owed.gestures]
            forwarding = asyncio.create_task(_forward(opening, subscription, websocket))
            try:
                await _ignore_messages(websocket)
            finally:
                forwarding.cancel()


def _hello(service: Service, after: int) -> HelloMessage:
    hub = service.hub
    cameras = list(hub.cameras.values())
    return HelloMessage(
        epoch=hub.epoch,
        labels=hub.labels,
        device=service.bundle.device,
        camera=cameras[0] if cameras else None,
        cameras=cameras,
        after=after,
    )


async def _forward(opening: list[Model], subscription: Subscription, websocket: WebSocket) -> None:
    for message in opening:
        await send(websocket, message)
    while True:
        await send(websocket, await subscription.next())


async def _ignore_messages(websocket: WebSocket) -> None:
    rate = Rate(MAX_IDLE_MESSAGES_PER_S)
    async for _ in incoming(websocket):
        if not rate.allows():
            raise LimitError(
                f"over the limit of {MAX_IDLE_MESSAGES_PER_S} messages a second: send frames to /v1/stream"
            )
