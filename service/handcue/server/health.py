"""Probes for a supervisor. They need no token."""

from typing import Literal

from fastapi import APIRouter, HTTPException

from handcue.server.messages import Model, Problem
from handcue.server.service import TheService

router = APIRouter(tags=["Health"], responses={503: {"model": Problem}})


class Health(Model):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def liveness(service: TheService) -> Health:
    """Fails only if the service must be restarted."""
    if service.pump and service.pump.failed:
        raise HTTPException(503, "recognition has stopped: restart handcue")
    return Health()


@router.get("/readyz")
async def readiness(service: TheService) -> Health:
    """Fails while a configured camera gives no frames."""
    if service.pump and service.pump.complaint:
        raise HTTPException(503, service.pump.complaint)
    return await liveness(service)
