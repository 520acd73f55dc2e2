"""Puts the endpoints, the guards and the page together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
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
from handcue.server.queries import describe
from handcue.server.service import Service

DESCRIPTION = """Live events come over two WebSockets, which OpenAPI cannot describe:
`/v1/events` gives what the camera sees, and `/v1/stream` takes your own skeletons or pictures."""


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service.pump.running() if service.pump else nullcontext():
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
    )
    app.state.service = service
    for endpoints in (clips, events, stream, health):
        app.include_router(endpoints.router)
    _add_page(app)
    _add_error_answers(app)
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
        status = 413 if isinstance(error, LimitError) else 422 if isinstance(error, InputError) else 424
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    async def refuse_query(request: Request, error: RequestValidationError) -> JSONResponse:
        return await refuse(request, InputError(describe(error.errors())))
