#!/usr/bin/env python
"""Runs `handcue` in a container, where it listens on every address and so needs a token.

It adds three commands: `url`, `make-token` and `health`.
"""

import os
import secrets
import sys
import tempfile
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import quote

PORT = os.environ.get("HANDCUE_PORT") or "8722"


def main(arguments: list[str]) -> None:
    match arguments:
        case ["url"]:
            print(f"http://localhost:{PORT}/?token={quote(token(), safe='')}")
        case ["make-token"]:
            token()
        case ["health"]:
            check_health()
        case _:
            if arguments[:1] in (["serve"], ["demo"]):
                export_token()
            os.execv(sys.executable, [sys.executable, "-P", "-m", "handcue", *arguments])


def token() -> str:
    if given := os.environ.get("HANDCUE_TOKEN"):
        return given
    path = Path(os.environ["HANDCUE_HOME"], "token")
    try:
        if not path.exists():
            store_once(path, secrets.token_hex(24))
        return path.read_text().strip() or sys.exit(f"error: {path} is empty: delete it to get a new token")
    except (OSError, UnicodeError) as error:
        cure = f"give the folder to user {os.getuid()}, delete the file, or set HANDCUE_TOKEN"
        sys.exit(f"error: cannot keep a token in {path} ({error}): {cure}")


def store_once(path: Path, text: str) -> None:
    """Of replicas that start together, the first wins, and none reads half a file."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(text, file=draft, flush=True)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)


def export_token() -> None:
    os.environ["HANDCUE_TOKEN"] = secret = token()
    if broker := os.environ.get("HANDCUE_MQTT"):
        os.environ["HANDCUE_MQTT"] = broker.replace("{token}", quote(secret, safe=""))


def check_health() -> None:
    """Not by urllib, which would ask the proxy that Docker may have set."""
    connection = HTTPConnection(f"127.0.0.1:{PORT}", timeout=7)
    try:
        connection.request("GET", "/healthz")
        answer = connection.getresponse()
        if answer.status != 200:
            sys.exit(answer.read().decode())
    except (OSError, HTTPException) as error:
        sys.exit(f"nothing answers on port {PORT} ({error}): give another port by HANDCUE_PORT, not --port")


if __name__ == "__main__":
    main(sys.argv[1:])
