"""Who may talk to the service. It sees a camera, so by default no other website or machine may."""

import hashlib
import hmac
import logging
import re

from fastapi import Depends, HTTPException
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handcue.server.capacity import Rate
from handcue.server.service import TheService
from handcue.settings import ServiceSettings

log = logging.getLogger(__name__)

LOOPBACK = r"(([a-z0-9-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?"
PROBES = ("/healthz", "/readyz")
COOKIE = "handcue-token"
# A page that keeps trying must not fill the disk.
_LOGGED_REFUSALS = Rate(per_s=1, burst=100)


def guards(settings: ServiceSettings) -> list[Middleware]:
    """Outermost first. CORS admits whatever passed the site check, and a preflight carries no token."""
    middleware = [
        Middleware(SiteGuard, settings),
        Middleware(CORSMiddleware, allow_origin_regex=".*", allow_methods=["*"], allow_headers=["*"]),
    ]
    if settings.token:
        middleware.append(Middleware(TokenGuard, settings.token.get_secret_value()))
    return middleware


def _is_guarded(scope: Scope) -> bool:
    return scope["type"] == "websocket" or (scope["type"] == "http" and scope["path"] not in PROBES)


def _page_of(connection: HTTPConnection) -> str | None:
    """The origin of the page that asks. None for a program, a followed link, or the service's own page."""
    headers = connection.headers
    origin = headers.get("origin")
    # A picture, script or frame is fetched with no `Origin`.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if origin is None and from_elsewhere and headers.get("sec-fetch-dest") != "document":
        referrer = re.match(r"https?://[^/?#]+", headers.get("referer", ""))
        origin = referrer[0] if referrer else "null"
    host = headers.get("host", "").lower()
    return None if origin in (f"http://{host}", f"https://{host}") else origin


def is_own_page(websocket: HTTPConnection) -> bool:
    """Neither a program nor a trusted page. A browser names its page on every WebSocket."""
    return "origin" in websocket.headers and _page_of(websocket) is None


async def _require_own_page(connection: HTTPConnection, service: TheService) -> None:
    page = _page_of(connection)
    if page is not None and page not in service.settings.trust_origins:
        reason = (
            f"pages from {page!r} may not change anything: start the service with --trust-origins {page!r}"
        )
        _log(reason)
        raise HTTPException(403, reason)


OWN_PAGES_ONLY = Depends(_require_own_page)
"""Among the `dependencies` of a route that changes something: other loopback pages may only read."""


def _log(reason: str) -> None:
    if _LOGGED_REFUSALS.allows():
        log.warning("Refused a request: %.500s", reason)


def _refusal(status: int, reason: str, headers: dict[str, str] | None = None) -> ASGIApp:
    _log(reason)
    return JSONResponse({"detail": reason}, status, headers)


class SiteGuard:
    """Refuses other websites by `Origin`, and by `Host` those that point their own name at this machine."""

    def __init__(self, app: ASGIApp, settings: ServiceSettings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = _is_guarded(scope) and self._objection(HTTPConnection(scope))
        await (_refusal(403, objection) if objection else self._app)(scope, receive, send)

    def _objection(self, connection: HTTPConnection) -> str | None:
        host = connection.headers.get("host", "localhost").lower()
        name = re.sub(r":\d+$", "", host)
        # A borrowed name is no use without the token, so with one the machine may go by any name.
        if not (self._settings.token or re.fullmatch(LOOPBACK, host) or name in self._settings.allow_hosts):
            return f"the host {name!r} is not allowed: start the service with --allow-hosts {name!r}"
        origin = _page_of(connection)
        if origin is None or re.fullmatch(rf"https?://{LOOPBACK}", origin):
            return None
        if origin in self._settings.allow_origins + self._settings.trust_origins:
            return None
        return f"pages from {origin!r} are not allowed: start the service with --allow-origins {origin!r}"


class TokenGuard:
    """Takes the token as a bearer or as `?token=`, which sets a cookie so that a page can load its parts."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._digest = _digest(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._choose(HTTPConnection(scope)) if _is_guarded(scope) else self._app)(scope, receive, send)

    def _choose(self, connection: HTTPConnection) -> ASGIApp:
        if self._matches(_digest(connection.query_params.get("token", ""))):
            return self._with_cookie
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._matches(_digest(bearer)):
            return self._app
        # Browsers send a cookie from any port of the host, but it is meant for the service's own pages.
        if _page_of(connection) is None and self._matches(connection.cookies.get(COOKIE, "")):
            return self._app
        reason = "the token is missing or wrong: send 'Authorization: Bearer TOKEN' or add ?token=TOKEN"
        return _refusal(401, reason, {"WWW-Authenticate": "Bearer"})

    def _matches(self, digest: str) -> bool:
        return hmac.compare_digest(digest.encode(), self._digest.encode())

    async def _with_cookie(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={self._digest}; HttpOnly; Path=/; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        await self._app(scope, receive, send_with_cookie)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
