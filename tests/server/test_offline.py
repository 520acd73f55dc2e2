"""An audit hook sees the sockets that Python uses, though not those of a native library."""

import base64
import io
import json
import sys

import httpx
from PIL import Image
from websockets.sync.client import connect

from handcue.tracking.weights import fetch_models

from .talking import labels, lines_of, stream, until

WATCHED_SERVICE = """
import sys

def note(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        print("audit:", event, arguments[1], flush=True)
    elif event == "subprocess.Popen" and "pip" in arguments[1]:
        print("audit: pip", flush=True)

sys.addaudithook(note)
from handcue.cli import main
main()
"""


def test_the_service_listens_and_never_connects(serve, one_swipe):
    fetch_models()
    service = serve("--source", "synthetic", program=(sys.executable, "-c", WATCHED_SERVICE))
    with connect(f"{service.ws}/v1/events?types=hand", max_queue=None) as events:
        until(events, type="hand")
    for page in "/", "/docs", "/openapi.json", "/readyz":
        httpx.get(service.http + page).raise_for_status()
    for endpoint in "classify", "spot":
        httpx.post(
            f"{service.http}/v1/{endpoint}", content=one_swipe.read_bytes(), timeout=60
        ).raise_for_status()
    assert labels(stream(service, lines_of(one_swipe))) == ["swipe_left"]
    Image.new("RGB", (64, 64)).save(png := io.BytesIO(), "PNG")
    picture = {"t": 0, "image": base64.b64encode(png.getvalue()).decode()}
    assert stream(service, [json.dumps({"layout": "image"}), json.dumps(picture)]) == []
    service.stop()

    noted = [line for line in service.log.read_text().splitlines() if line.startswith("audit:")]
    assert {line.split()[1] for line in noted} == {"socket.bind"}, noted
