"""100 clients that each send 30 skeleton frames a second to one real server, from this machine."""

import asyncio
import json
import tempfile
import time
from pathlib import Path

from tests.benchmarks import recordings
from tests.benchmarks.measuring import Result, cpu_s, p99
from tests.conftest import start_service
from tests.server.talking import END
from websockets.asyncio.client import connect

from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.sources.decoder import Decoder
from handcue.sources.messages import FrameMessage, Header, parse

CLIENTS, SECONDS = 100, 10
# The clients send different parts of the take, so that they do not all gesture at once.
PARTS, PART_STEP_S = 25, 5.3
# So many clients also ask for an answer to every frame.
PROBES = 10


def expected_of(bundle, lines):
    """The events of these lines with no server between."""
    decoder, recognizer = Decoder(parse(Header, lines[0])), Recognizer(bundle)
    frames = [decoder.decode(parse(FrameMessage, line)) for line in lines[1:]]
    events = [*(event for frame in frames for event in recognizer.update(frame)), *recognizer.finish()]
    return [(type(event).__name__.lower(), event.t, getattr(event, "label", None)) for event in events]


async def converse(socket, frames, start):
    """Each answer, with its delay from when its frame was due: a sender that is held up hides nothing."""

    async def send():
        for number, frame in enumerate(frames):
            await asyncio.sleep(start + number / recordings.FPS - time.monotonic())
            await socket.send(frame)
        await socket.send(END)

    sending = asyncio.create_task(send())
    heard = [(json.loads(text), time.monotonic()) async for text in socket]
    await sending
    return [message | {"delay": at - start - message["t"]} for message, at in heard if "t" in message]


async def converse_all(service, scripts):
    sockets = []
    for number, lines in enumerate(scripts):
        types = "enter,leave,gesture" + ",frame" * (number < PROBES)
        sockets.append(await connect(f"{service.ws}/v1/stream?types={types}", compression=None))
        await sockets[-1].send(lines[0])
    start = time.monotonic() + 0.2
    return await asyncio.gather(
        *(
            converse(socket, lines[1:], start + number / CLIENTS / recordings.FPS)
            for number, (socket, lines) in enumerate(zip(sockets, scripts, strict=True))
        )
    )


def measure(bench):
    bundle, seconds = Bundle.load(device="cpu"), 60 if bench.long else SECONDS
    parts = [recordings.lines(bench.data, seconds, 10 + part * PART_STEP_S) for part in range(PARTS)]
    expected = [expected_of(bundle, lines) for lines in parts] * (CLIENTS // PARTS)
    with tempfile.TemporaryDirectory() as folder:
        service = start_service(
            Path(folder), "--device", "cpu", "--source", "none", env={"HANDCUE_HOME": folder}
        )
        try:
            before_s = cpu_s(service.process.pid)
            heard = asyncio.run(converse_all(service, parts * (CLIENTS // PARTS)))
            used_s = cpu_s(service.process.pid) - before_s
        finally:
            service.stop()
    for kind in "gesture", "frame":
        delays = [message["delay"] for each in heard for message in each if message["type"] == kind]
        yield p99(f"frame due to `{kind}` received", delays, 50)
    found = [[(m["type"], m["t"], m.get("label")) for m in each if m["type"] != "frame"] for each in heard]
    wrong = sum(a != b for a, b in zip(found, expected, strict=True))
    note = f"{sum(map(len, found))} events of {sum(map(len, expected))}"
    yield Result("streams with an event lost, added or changed", wrong, "", 0, note=note)
    note = f"{1000 * used_s / (CLIENTS * seconds * recordings.FPS):.3f} ms a frame"
    yield Result("the server's CPU time", used_s / seconds, "cores", note=note)
