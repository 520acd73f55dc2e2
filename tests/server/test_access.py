from types import SimpleNamespace

import httpx
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from handcue.server.access import OWN_PAGES_ONLY, guards
from handcue.settings import ServiceSettings

from .talking import receive

TOKEN = "open-sesame"


def handshake(service, path="/v1/events", **options):
    try:
        with connect(service.ws + path, **options) as socket:
            return receive(socket)["type"]
    except InvalidStatus as refusal:
        return refusal.response.status_code


def get(service, path="/openapi.json", **headers):
    return httpx.get(service.http + path, headers=headers)


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://127.0.0.1:3000", "https://[::1]"])
def test_loopback_pages_are_let_in(service, origin):
    assert handshake(service, origin=origin) == "hello"
    assert get(service, origin=origin).headers["access-control-allow-origin"] == origin


@pytest.mark.parametrize(
    "origin",
    ["https://site.example", "null", "http://localhost.site.example", "http://127.0.0.1.site.example"],
)
def test_other_sites_are_refused_and_the_log_names_the_setting(service, origin):
    assert handshake(service, origin=origin) == handshake(service, "/v1/stream", origin=origin) == 403
    answer = httpx.post(f"{service.http}/v1/classify", headers={"origin": origin})
    assert answer.status_code == 403 and "access-control-allow-origin" not in answer.headers
    assert f"--allow-origins {origin!r}" in service.log.read_text()


def test_a_foreign_host_name_is_refused_except_for_probes(service):
    answer = get(service, host="site.example:8722", origin="http://site.example:8722")
    assert answer.status_code == 403 and "--allow-hosts" in answer.json()["detail"]
    assert get(service, "/healthz", host="site.example").status_code == 200


def test_settings_let_sites_and_names_in(serve):
    service = serve(
        "--source", "none", "--allow-origins", "https://App.example/", "--allow-hosts", "proxy.example"
    )
    assert handshake(service, origin="https://app.example") == "hello"
    assert handshake(service, origin="http://app.example") == 403
    assert get(service, host="proxy.example:443").status_code == 200


def test_a_token_guards_everything_but_the_probes(serve):
    service = serve("--source", "none", env={"HANDCUE_TOKEN": TOKEN})
    for path in ("/", "/metrics", "/docs", "/openapi.json", "/assets/main.js", "/?token=wr%C3%B6ng"):
        assert get(service, path).status_code == 401
    assert httpx.post(f"{service.http}/v1/spot", headers={"authorization": "Bearer no"}).status_code == 401
    assert handshake(service) == handshake(service, "/v1/stream") == 401
    assert get(service, "/healthz").status_code == get(service, "/readyz").status_code == 200

    assert get(service, authorization=f"Bearer {TOKEN}", host="any-name.example").status_code == 200
    assert handshake(service, f"/v1/events?token={TOKEN}") == "hello"
    assert handshake(service, f"/v1/events?token={TOKEN}", origin="https://site.example") == 403
    assert "empty" in httpx.post(f"{service.http}/v1/classify?token={TOKEN}").json()["detail"]
    preflight = {"origin": "http://localhost:3000", "access-control-request-method": "POST"}
    assert httpx.options(f"{service.http}/v1/classify", headers=preflight).status_code == 200

    cookie = get(service, f"/?token={TOKEN}").headers["set-cookie"].partition(";")[0]
    assert get(service, cookie=cookie, origin=service.http).status_code == 200
    assert get(service, cookie=cookie, origin="http://localhost:3000").status_code == 401
    picture = {"sec-fetch-site": "same-site", "sec-fetch-dest": "image", "referer": "http://localhost:3000/"}
    assert get(service, cookie=cookie, **picture).status_code == 401
    assert TOKEN not in service.log.read_text() + cookie


@pytest.mark.parametrize(
    ("used_as", "referer", "status"),
    [
        ("image", "https://site.example/page", 403),
        ("iframe", "https://site.example/", 403),
        ("script", "", 403),
        ("image", "http://127.0.0.1:3000/", 200),
        ("document", "https://site.example/", 200),
    ],
)
def test_other_sites_may_link_to_it_but_not_embed_it(service, used_as, referer, status):
    headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": used_as, "referer": referer}
    assert get(service, **headers).status_code == status


@pytest.mark.parametrize(
    ("origin", "changes"),
    [
        (None, True),
        ("http://localhost:8722", True),
        ("https://trusted.example", True),
        ("http://localhost:3000", False),
        ("https://reader.example", False),
    ],
)
def test_only_programs_and_its_own_or_trusted_pages_change_things(caplog, origin, changes):
    settings = ServiceSettings(
        allow_origins="https://reader.example", trust_origins="https://trusted.example"
    )
    app = FastAPI(middleware=guards(settings))
    app.state.service = SimpleNamespace(settings=settings)
    app.get("/")(lambda: None)
    app.post("/", dependencies=[OWN_PAGES_ONLY])(lambda: None)
    client = TestClient(app, "http://localhost:8722", headers={"origin": origin} if origin else {})
    assert (client.get("/").status_code, client.post("/").status_code) == (200, 200 if changes else 403)
    assert (f"--trust-origins {origin!r}" in caplog.text) != changes
