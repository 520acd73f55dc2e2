import json
import time

import httpx
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from .talking import labels, lines_of, of_type, receive, stream, until

SWIPE_RIGHT = "7"  # Its number in SHREC'17.


def test_hello_describes_the_service(service):
    with connect(f"{service.ws}/v1/events") as events:
        hello = receive(events)
    assert (hello["type"], hello["protocol"], hello["camera"]) == ("hello", 1, None)
    assert len(hello["labels"]) == 14 and hello["epoch"]


def test_subscribers_get_published_streams_only(service, one_swipe, two_swipes):
    with connect(f"{service.ws}/v1/events") as events:
        receive(events)
        stream(service, lines_of(one_swipe))
        httpx.post(f"{service.http}/v1/spot", content=one_swipe.read_bytes(), timeout=60).raise_for_status()
        own = stream(service, lines_of(two_swipes, publish=True))
        assert until(events, type="leave") == own
    assert [message["type"] for message in own] == ["enter", "gesture", "gesture", "leave"]
    assert own[2]["id"] == own[1]["id"] + 1


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("labels=swipe_up,tap", ["swipe_up"]),
        ("labels=swipe_up&labels=swipe_left&hand=right&sources=stream", ["swipe_left", "swipe_up"]),
        ("min_confidence=1", []),
    ],
)
def test_the_query_filters_gestures(service, two_swipes, query, expected):
    with connect(f"{service.ws}/v1/events?types=gesture,leave&{query}") as events:
        receive(events)
        stream(service, lines_of(two_swipes, publish=True))
        messages = until(events, type="leave")
    assert [message["label"] for message in messages[:-1]] == expected


@pytest.mark.parametrize(
    ("query", "named"), [("types=wave", "types"), ("label=tap", "label"), ("labels=wave", "swipe_left")]
)
def test_a_bad_query_is_explained(service, query, named):
    with connect(f"{service.ws}/v1/events?{query}") as events:
        error = receive(events)
        with pytest.raises(ConnectionClosedError):
            receive(events)
    assert error["type"] == "error" and named in error["message"]


def test_a_client_that_sends_and_goes_without_end_loses_nothing(service, two_swipes):
    with connect(f"{service.ws}/v1/events") as events:
        receive(events)
        with connect(f"{service.ws}/v1/stream") as source:
            for line in lines_of(two_swipes, publish=True):
                source.send(line)
        assert labels(until(events, type="leave")) == ["swipe_left", "swipe_up"]


def test_a_real_sequence_at_30_fps_reaches_a_subscriber(service, data):
    rows = map(str.split, (data / "shrec17/test_gestures.txt").read_text().splitlines())
    row = next(row for row in rows if row[0] == SWIPE_RIGHT)
    file = data / "shrec17/gesture_{}/finger_{}/subject_{}/essai_{}/skeletons_world.txt".format(*row)
    skeletons = np.loadtxt(file).reshape(-1, 22, 3)
    with_rests = np.pad(skeletons, ((30, 45), (0, 0), (0, 0)), "edge")

    with (
        connect(f"{service.ws}/v1/events?types=gesture") as events,
        connect(f"{service.ws}/v1/stream") as source,
    ):
        receive(events)
        source.send(json.dumps({"layout": "dhg", "publish": True}))
        for number, joints in enumerate(with_rests):
            source.send(json.dumps({"t": number / 30, "hands": [{"joints": joints.tolist()}]}))
            time.sleep(1 / 30)
        # Before `end`, which would settle a gesture by itself.
        heard = receive(events)
        source.send('{"type": "end"}')
        assert of_type("gesture", until(source, type="done")) == [heard]

    answer = httpx.post(f"{service.http}/v1/classify", files={"file": (file.name, file.read_bytes())})
    assert labels([heard]) == [answer.json()["label"]] == ["swipe_right"]
