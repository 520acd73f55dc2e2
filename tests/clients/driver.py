"""Makes one call with a Python client, on a clock that is an hour fast, and prints the results."""

import asyncio
import dataclasses
import inspect
import json
import sys
import time
from pathlib import Path

from handcue_client import AsyncClient, Client, HandcueError, Unavailable

order = json.loads(sys.argv[1])
true_time = time.time
time.time = lambda: true_time() + 3600


def show(result):
    for each in result if isinstance(result, list) else filter(None, [result]):
        kind = type(each).__name__.lower().replace("problem", "error")
        print(json.dumps({"type": kind, **dataclasses.asdict(each)}), flush=True)


async def show_async(result):
    if inspect.isawaitable(result):
        show(await result)
    else:
        async for each in result:
            show(each)


async def manage():
    """One coroutine for both styles."""

    async def call(method, *arguments, **options):
        result = method(*arguments, **options)
        return await result if inspect.isawaitable(result) else result

    show(await call(client.teach, "my circle", order["files"], kind="movement"))
    show(await call(client.rename_gesture, "my circle", "l'été 2.0"))
    exported = await call(client.export_gestures, "l'été 2.0")
    await call(client.delete_gesture, "l'été 2.0")
    show(await call(client.list_gestures))
    show(await call(client.import_gestures, exported))
    await call(client.tour, False)


client = (AsyncClient if order["style"] == "async" else Client)(order["url"], order["token"])
options, file = order.get("options", {}), Path(order.get("file", ""))
calls = {
    "events": lambda: client.events(["gesture"], **options),
    "gestures": lambda: client.gestures(*options.pop("labels"), on_gap=show, **options),
    "hands": lambda: client.hands(**options),
    "stream": lambda: client.stream(file.read_text().splitlines(), **options),
    "classify": lambda: client.classify(file, **options),
    "spot": lambda: client.spot(file.read_bytes(), **options),
    "manage": manage,
    "perform": lambda: client.perform(order["label"]),
}
try:
    result = calls[order["call"]]()
    if order["style"] == "async" or inspect.isawaitable(result):
        asyncio.run(show_async(result))
    else:
        for each in result if inspect.isgenerator(result) else [result]:
            show(each)
except HandcueError as error:
    print(json.dumps({"failure": str(error), "retry": isinstance(error, Unavailable)}))
