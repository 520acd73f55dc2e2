"""Puts the endpoints, the guards and the page together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

from handcue.errors import HandcueError, InputError, LimitError
from handcue.server import clips, events, gestures, health, preview, stream, synthetic
from handcue.server.access import guards
from handcue.server.capacity import BusyError
from handcue.server.openapi import DESCRIPTION, complete
from handcue.server.page import add_page
from handcue.server.queries import describe
from handcue.server.service import Service
from handcue.teaching.library import NameTakenError, UnknownGestureError

# The first that fits applies.
STATUSES = {
    BusyError: 503,
    LimitError: 413,
    UnknownGestureError: 404,
    NameTakenError: 409,
    InputError: 422,
    HandcueError: 424,
}


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service.running():
            yield

    app = FastAPIOffline(
        title="handcue",
        version=version("handcue"),
        description=DESCRIPTION,
        lifespan=lifespan,
        middleware=guards(service.settings),
        # Nothing may leave the machine: not OpenTelemetry's data, nor a request for a validator or a logo.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        swagger_ui_parameters={"validatorUrl": None},
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for endpoints in (clips, gestures, synthetic, events, stream, preview, health):
        app.include_router(endpoints.router)
    add_page(app)
    _add_error_answers(app)
    describe_routes = app.openapi
    app.openapi = cache(lambda: complete(describe_routes()))  # type: ignore[method-assign]
    return app


def _add_error_answers(app: FastAPI) -> None:
    @app.exception_handler(HandcueError)
    async def refuse(_: Request, error: HandcueError) -> JSONResponse:
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    async def refuse_query(request: Request, error: RequestValidationError) -> JSONResponse:
        return await refuse(request, InputError(describe(error.errors())))
