"""The live page, and the JavaScript client that it imports."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.responses import Response
from starlette.types import Scope

# After an upgrade, a browser must not mix old scripts with new ones.
_FRESH = {"Cache-Control": "no-cache"}
# In another page's frame, the buttons could be clicked unawares.
_POLICY = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_FRESH)
        return response


def add_page(app: FastAPI) -> None:
    # The wheel has both inside the package; a checkout has them at the top.
    package = Path(__file__).resolve().parents[1]
    clients = package.parents[1] / "clients"
    web, js = [package / "web"] * 2 if (package / "web").is_dir() else [clients / "web", clients / "js"]
    app.mount("/assets", _Assets(directory=web / "assets"))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(web / "index.html", headers=_FRESH | _POLICY)

    @app.get("/handcue.js", include_in_schema=False)
    async def client() -> FileResponse:
        return FileResponse(js / "handcue.js", headers=_FRESH, media_type="text/javascript")
