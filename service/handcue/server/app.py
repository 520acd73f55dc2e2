"""Puts the endpoints, the guards and the page together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from handcue.errors import HandcueError, InputError, LimitError
from handcue.server import clips, events, health, stream
from handcue.server.access import guards
from handcue.server.capacity import BusyError
from handcue.server.openapi import DESCRIPTION, complete
from handcue.server.queries import describe
from handcue.server.service import Service

# The first that fits applies.
STATUSES = {BusyError: 503, LimitError: 413, InputError: 422, HandcueError: 424}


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
    for endpoints in (clips, events, stream, health):
        app.include_router(endpoints.router)
    _add_page(app)
    _add_error_answers(app)
    describe_routes = app.openapi
    app.openapi = cache(lambda: complete(describe_routes()))  # type: ignore[method-assign]
    return app


def _add_page(app: FastAPI) -> None:
    # The wheel has the page inside the package; a checkout has it at the top.
    package = Path(__file__).resolve().parents[1]
    folder = package / "web" if (package / "web").is_dir() else package.parents[1] / "clients" / "web"
    app.mount("/assets", StaticFiles(directory=folder / "assets"))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(folder / "index.html", headers={"Content-Security-Policy": "default-src 'self'"})


def _add_error_answers(app: FastAPI) -> None:
    @app.exception_handler(HandcueError)
    async def refuse(_: Request, error: HandcueError) -> JSONResponse:
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    async def refuse_query(request: Request, error: RequestValidationError) -> JSONResponse:
        return await refuse(request, InputError(describe(error.errors())))
