"""Probes and metrics for a supervisor."""

from typing import Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from handcue.server.messages import Model, Problem
from handcue.server.service import TheService

router = APIRouter(tags=["Health"])


class Health(Model):
    status: Literal["ok"] = "ok"


@router.get("/healthz", responses={503: {"model": Problem, "description": "Restart the service"}})
async def liveness(service: TheService) -> Health:
    """Fails only if the service must be restarted."""
    if service.failed:
        raise HTTPException(503, "recognition has stopped: restart handcue")
    return Health()


@router.get("/readyz", responses={503: {"model": Problem, "description": "A camera gives no frames"}})
async def readiness(service: TheService) -> Health:
    """Fails while a configured camera gives no frames."""
    named = len(service.pumps) > 1
    complaints = [f"{pump.name}: " * named + pump.complaint for pump in service.pumps if pump.complaint]
    if complaints:
        raise HTTPException(503, "; ".join(complaints))
    return await liveness(service)


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> PlainTextResponse:
    """Frames, drops, time per stage, events and clients, for Prometheus."""
    return PlainTextResponse(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
