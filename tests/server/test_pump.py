import asyncio
import time

from prometheus_client import REGISTRY

from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.server.filters import EventFilter
from handcue.server.hub import Hub
from handcue.server.pump import Feed, Pump
from handcue.server.step import Stepper
from handcue.sources.live import Status
from handcue.sources.recording import read_recording


class Scripted:
    name = "webcam:0"

    def __init__(self, *items):
        self.items, self.stopped = list(items), False

    def recv(self, timeout_s):
        item = self.items.pop(0) if self.items else time.sleep(timeout_s)
        if isinstance(item, Exception):
            raise item
        return item

    def stop(self):
        self.stopped = True


def pump_until_ended(source):
    hub = Hub()
    pump = Pump(Feed(source, Stepper(Recognizer(Bundle.load(device="cpu"))), fps=30), hub)

    async def listen():
        heard = []
        with hub.subscribe(EventFilter(types="status,enter,leave")) as (_, subscription):
            running = asyncio.create_task(pump.run())
            async with asyncio.timeout(30):
                while "ended" not in heard:
                    message = (await subscription.next()).model_dump()
                    heard.append(message.get("state", message["type"]))
            running.cancel()
            await asyncio.wait([running])
        return heard

    return pump, asyncio.run(listen())


def test_no_track_spans_a_break_in_the_camera(one_swipe):
    frames = list(read_recording(one_swipe))
    source = Scripted(*frames[:30], Status("waiting", "unplugged"), *frames[30:], Status("ended", "gone"))
    pump, heard = pump_until_ended(source)
    assert heard == ["enter", "leave", "waiting", "enter", "leave", "ended"]
    assert source.stopped and not pump.failed


def test_an_internal_error_is_announced_and_fails_the_probes():
    pump, heard = pump_until_ended(Scripted(Status("streaming", ""), ValueError()))
    assert heard == ["streaming", "ended"]
    assert pump.failed and "restart" in pump.complaint


def test_frames_that_a_camera_skips_are_counted_but_not_those_of_a_break(one_swipe):
    frames = list(read_recording(one_swipe))
    source = Scripted(*frames[:3], *frames[7:9], Status("waiting", ""), *frames[20:22], Status("ended", ""))
    source.name = "webcam:7"
    pump_until_ended(source)
    assert REGISTRY.get_sample_value("handcue_frames_total", {"source": "webcam:7"}) == 7
    assert REGISTRY.get_sample_value("handcue_frames_dropped_total", {"source": "webcam:7"}) == 4
