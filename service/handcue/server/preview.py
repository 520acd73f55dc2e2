"""/v1/preview: what a camera sees, for the service's own page. Nothing of it is kept."""

import asyncio
import base64
from typing import Literal

from anyio import to_thread
from fastapi import APIRouter
from starlette.websockets import WebSocket, WebSocketState

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.recognition.bundle import Bundle
from handcue.recognition.parts import hand_parts
from handcue.server.access import is_own_page
from handcue.server.messages import Model
from handcue.server.pump import Pump
from handcue.server.service import Service, TheService
from handcue.server.sockets import conversation, incoming, send
from handcue.sources.camera import Camera
from handcue.sources.messages import parse
from handcue.sources.preview import PREVIEW_PERIOD_S, PreviewKind

PATH = "/v1/preview"

router = APIRouter()


class PreviewRequest(Model):
    source: str
    picture: PreviewKind | None = None
    parts: bool = False


class HandParts(Model):
    """Both are 40 by 40 bytes in base64, row by row and as in a mirror."""

    depth: str
    """0 is not hand; nearer is higher."""
    regions: str
    """Background, palm, forearm, then the fingers from the thumb on."""


class PreviewMessage(Model):
    type: Literal["preview"] = "preview"
    picture: str | None
    """A JPEG in base64, upright and as in a mirror."""
    tilt_deg: float
    """Joints are levelled by this much, and the picture is not."""
    hands: list[HandParts]


@router.websocket(PATH)
async def preview(websocket: WebSocket, service: TheService) -> None:
    """One answer for each request, so that a slow page gets fewer pictures and never old ones."""
    async with conversation(websocket):
        if not is_own_page(websocket):
            raise InputError("camera pictures are only for the service's own page: open it in a browser")
        with service.sockets.take(), service.previews.take():
            async for text in incoming(websocket):
                request = parse(PreviewRequest, text)
                pump = _pump_of(service, request.source)
                await asyncio.sleep(PREVIEW_PERIOD_S)
                await send(websocket, await to_thread.run_sync(_look, service.bundle, pump, request))
                if websocket.application_state is WebSocketState.DISCONNECTED:
                    return


def _pump_of(service: Service, source: str) -> Pump:
    for pump in service.pumps:
        if source in (pump.name, pump.feed.source.name):
            return pump
    raise InputError(f"source: there is no {source[:80]!r}: give one of the cameras that `hello` lists")


def _look(bundle: Bundle, pump: Pump, request: PreviewRequest) -> PreviewMessage:
    source, frame = pump.feed.source, pump.frame
    seen = source.preview(request.picture) if request.picture and isinstance(source, Camera) else None
    return PreviewMessage(
        picture=_text(seen.jpeg) if seen else None,
        tilt_deg=pump.feed.stepper.tilt_deg,
        hands=_parts(bundle, frame) if frame and request.parts else [],
    )


def _parts(bundle: Bundle, frame: Frame) -> list[HandParts]:
    return [
        HandParts(depth=_text(hand.crop.tobytes()), regions=_text(mask.tobytes()))
        for hand in frame.hands
        if hand.crop is not None and (mask := hand_parts(bundle, hand.crop)) is not None
    ]


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
