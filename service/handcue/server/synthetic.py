"""/v1/synthetic: the synthetic hand as a stand-in for a performer, and as a guide to the gestures."""

from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from handcue.errors import InputError
from handcue.server.access import OWN_PAGES_ONLY
from handcue.server.capacity import BusyError
from handcue.server.messages import Model, Problem
from handcue.server.queries import QueryOptions
from handcue.server.service import TheService
from handcue.sources.labels import MOTIONS
from handcue.sources.synthetic import GUIDE_FPS, MAX_WAITING, TOUR, SyntheticSource, demonstration

router = APIRouter(prefix="/v1/synthetic", tags=["Synthetic hand"])

_ABSENT: dict[int | str, dict[str, Any]] = {
    409: {"model": Problem, "description": "The service has no synthetic hand"}
}
_REFUSED = _ABSENT | {422: {"model": Problem, "description": "A query field cannot be used"}}


class PerformQuery(QueryOptions):
    label: str
    """One of the 14 built-in gestures."""


class TourQuery(QueryOptions):
    on: bool = True


class Programme(Model):
    """What the synthetic hand will do after the gesture that it is making."""

    waiting: list[str]
    touring: bool
    """With nothing waiting, it makes each gesture in turn."""


class Demonstration(Model):
    label: str
    motion: str
    frames: list[list[list[float]]]
    """Each has 22 of [x, y], as the `joints` of a `hand` message."""


class Guide(Model):
    fps: int = GUIDE_FPS
    gestures: list[Demonstration]


async def _hand_of(service: TheService) -> SyntheticSource:
    for pump in service.pumps:
        if isinstance(pump.feed.source, SyntheticSource):
            return pump.feed.source
    raise HTTPException(409, "this service has no synthetic hand: start it with --source synthetic")


TheHand = Annotated[SyntheticSource, Depends(_hand_of)]


@router.get("", responses=_ABSENT)
async def programme(hand: TheHand) -> Programme:
    """What the synthetic hand will do next."""
    return Programme(waiting=hand.waiting, touring=hand.touring)


@router.post(
    "/perform",
    status_code=202,
    dependencies=[OWN_PAGES_ONLY],
    responses=_REFUSED | {503: {"model": Problem, "description": "Too many gestures are waiting"}},
)
async def perform(hand: TheHand, query: Annotated[PerformQuery, Query()]) -> Programme:
    """Have the synthetic hand make a gesture, which is then recognised like any other. It ends the tour."""
    if query.label not in TOUR:
        raise InputError(
            f"the synthetic hand cannot make {query.label[:80]!r}: choose from {', '.join(TOUR)}"
        )
    if len(hand.waiting) >= MAX_WAITING:
        raise BusyError(f"over the limit of {MAX_WAITING} gestures waiting: try again in a few seconds")
    hand.ask(query.label)
    return await programme(hand)


@router.post("/tour", dependencies=[OWN_PAGES_ONLY], responses=_REFUSED)
async def tour(hand: TheHand, query: Annotated[TourQuery, Query()]) -> Programme:
    """Start or stop making each gesture in turn."""
    hand.touring = query.on
    return await programme(hand)


@router.get("/guide", response_model=Guide)
def guide() -> Response:
    """How each built-in gesture is made, frame by frame. It needs no synthetic source."""
    return Response(_guide_text(), media_type="application/json")


@cache
def _guide_text() -> str:
    frames = {label: demonstration(label)[..., :2].astype(float).round(3).tolist() for label in TOUR}
    gestures = [Demonstration(label=label, motion=MOTIONS[label], frames=frames[label]) for label in TOUR]
    return Guide(gestures=gestures).text
