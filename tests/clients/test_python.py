"""What only the Python client has."""

import asyncio
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from handcue_client import AsyncClient, Client, Disconnected, Gesture, Hello
from websockets.sync.client import connect

from ..server.talking import lines_of, patched, publish, until
from .conftest import ROOT, Relay


def test_joints_may_be_arrays_and_frames_may_come_from_a_coroutine(service, one_swipe):
    async def lines():
        header, *frames = map(json.loads, lines_of(one_swipe))
        yield header
        for frame in frames:
            yield {"t": frame["t"], "hands": [{"joints": np.array(frame["hands"][0]["joints"])}]}

    async def labels():
        return [m.label async for m in AsyncClient(service.http).stream(lines()) if isinstance(m, Gesture)]

    assert asyncio.run(labels()) == ["swipe_left"]


def test_a_fault_in_the_callers_frames_is_raised_as_it_is(service):
    def lines():
        yield {"layout": "camera"}
        raise FileNotFoundError

    async def read():
        return [message async for message in AsyncClient(service.http).stream(lines())]

    for run in lambda: list(Client(service.http).stream(lines())), lambda: asyncio.run(read()):
        with pytest.raises(FileNotFoundError):
            run()


def test_heartbeats_carry_the_position_and_silence_ends_a_connection(serve, one_swipe, monkeypatch):
    service = serve(
        "--source", "none", program=patched("from handcue.server import hub", "hub.HEARTBEAT_S = 0.05")
    )
    with connect(f"{service.ws}/v1/events?types=heartbeat", max_queue=None) as events:
        publish(service, one_swipe)
        until(events, type="heartbeat", after=1)

    monkeypatch.setattr("handcue_client.client.SILENCE_S", 1)
    relay = Relay(service.port)
    messages = Client(relay.url).events()
    assert isinstance(next(messages), Hello)
    relay.flowing.clear()
    assert isinstance(next(messages), Disconnected)
    relay.flowing.set()
    assert isinstance(next(messages), Hello)
    messages.close()
    relay.close()


def test_it_builds_alone_and_needs_only_two_libraries(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT / "clients/python", check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "handcue_client/py.typed" in archive.namelist()
        assert archive.read("handcue_client-0.1.0.dist-info/METADATA").count(b"Requires-Dist") == 2
    code = "import sys, handcue_client; assert not {'handcue', 'numpy', 'pydantic'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", f"import sys; sys.path[0] = {str(wheel)!r}; {code}"], check=True)
