"""A client's side of the WebSockets."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from websockets.sync.client import connect

END = '{"type": "end"}'


def patched(*statements):
    """The `program` for a service that runs these statements first."""
    return (sys.executable, "-c", "\n".join([*statements, "from handcue.cli import main", "main()"]))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def receive(socket):
    return json.loads(socket.recv(timeout=60))


def until(socket, **fields):
    """Every message up to and including the first that has these fields."""
    messages = [receive(socket)]
    while not fields.items() <= messages[-1].items():
        messages.append(receive(socket))
    return messages


def lines_of(recording, **header):
    first, *frames = recording.read_text().splitlines()
    return [json.dumps(json.loads(first) | header), *frames]


def stream(service, lines, query=""):
    """Sends the lines and `end`, and returns all that came back before `done`."""
    with connect(f"{service.ws}/v1/stream?{query}") as socket, ThreadPoolExecutor(1) as reader:
        answers = reader.submit(until, socket, type="done")
        for line in lines:
            socket.send(line)
        socket.send(END)
        return answers.result()[:-1]


def publish(service, recording):
    return of_type("gesture", stream(service, lines_of(recording, publish=True)))


def of_type(kind, messages):
    return [message for message in messages if message["type"] == kind]


def labels(messages):
    return [message["label"] for message in of_type("gesture", messages)]
