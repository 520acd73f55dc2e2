import asyncio
import threading

from handcue.outputs import courier
from handcue.outputs.opening import open_outputs
from handcue.server.messages import LabelsMessage
from handcue.settings import OutputSettings

from ..server.talking import eventually


class Scripted:
    name, types = "scripted", ("gesture", "labels")

    def __init__(self, start=lambda: None):
        self.start, self.sent = start, []

    def send(self, message):
        if getattr(message, "label", "") == "fault":
            raise OSError("no route")
        self.sent.append(message)

    def close(self):
        self.sent.append("closed")


def deliver(outputs, messages):
    async def run():
        couriers = [courier.Courier(output) for output in outputs]
        tasks = [asyncio.create_task(each.run()) for each in couriers]
        await asyncio.sleep(0)
        for message in messages:
            for each in couriers:
                each.offer(message)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    asyncio.run(run())


def test_there_is_no_output_by_default():
    assert open_outputs(OutputSettings(), 1, []) == []


def test_a_hung_output_holds_up_nothing_and_then_skips_what_is_old(gesture, monkeypatch):
    awake = threading.Event()
    hung, healthy = Scripted(start=awake.wait), Scripted()
    messages = [gesture(), gesture(label="fault"), gesture(id=2), LabelsMessage(labels=[])]
    deliver([hung, healthy], messages)
    eventually(lambda: "closed" in healthy.sent)
    assert (hung.sent, healthy.sent) == ([], [messages[0], *messages[2:], "closed"])
    monkeypatch.setattr(courier, "MAX_AGE_S", 0.1)
    awake.set()
    assert eventually(lambda: "closed" in hung.sent and hung.sent) == [messages[3], "closed"]


def test_what_waits_for_a_hung_output_is_bounded(gesture, monkeypatch):
    monkeypatch.setattr(courier, "MAX_AGE_S", 600)
    awake = threading.Event()
    deliver([hung := Scripted(start=awake.wait)], [gesture()] * 10 * courier.QUEUE_LENGTH)
    awake.set()
    eventually(lambda: "closed" in hung.sent)
    assert len(hung.sent) == courier.QUEUE_LENGTH + 1
