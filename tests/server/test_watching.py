"""What the live page needs beyond gestures."""

import base64
import json
from itertools import islice

import httpx
import numpy as np
import pytest
from websockets.sync.client import connect

from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import spot
from handcue.server.filters import EventFilter
from handcue.server.step import Pace, Step
from handcue.sources.synthetic import MAX_WAITING, SyntheticSource

from ..conftest import start_service
from .talking import eventually, labels, lines_of, of_type, receive, stream, until
from .test_hub import backlog_after


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    trusting = "--trust-origins", "http://localhost:4000"
    service = start_service(tmp_path_factory.mktemp("synthetic"), "--source", "synthetic", *trusting)
    yield service
    service.stop()


def post(service, path, **headers):
    return httpx.post(f"{service.http}/v1/synthetic/{path}", headers=headers, timeout=60)


def look(socket, **request):
    socket.send(json.dumps({"source": "synthetic", **request}))
    return receive(socket)


def test_probabilities_follow_their_gesture_and_leave_it_flat(service, two_swipes):
    lines = lines_of(two_swipes, side="right")
    messages = stream(service, lines, "types=gesture,probabilities")
    assert [message["type"] for message in messages] == ["gesture", "probabilities"] * 2
    for gesture, odds in zip(messages[::2], messages[1::2], strict=True):
        shares = odds["probabilities"]
        assert max(shares, key=shares.get) == odds["label"] == gesture["label"] and odds["t"] == gesture["t"]
        assert len(shares) == 14 and sum(shares.values()) == pytest.approx(1)
        assert "probabilities" not in gesture


def test_a_left_hands_probabilities_have_the_performers_directions(service, one_swipe):
    lines = [line.replace('"right"', '"left"') for line in lines_of(one_swipe, mirrored=True)]
    [odds] = stream(service, lines, "types=probabilities")
    assert odds["hand"] == "left" and odds["probabilities"]["swipe_right"] > 0.5


def test_a_stream_answers_each_frame_and_subscribers_get_them_only_on_request(service, one_swipe):
    header, *frames = lines_of(one_swipe, publish=True)
    with connect(f"{service.ws}/v1/events?types=frame&hand=left") as events:
        answers = stream(service, [header, *frames[:3], '{"t": 9, "hands": []}'], "types=frame")
        assert until(events, number=4)[-1] == answers[-1]
    assert [(m["number"], m["hands"]) for m in answers] == [(1, 1), (2, 1), (3, 1), (4, 0)]
    assert all(message["latency_ms"] > 0 for message in answers[:3])
    before = service.metric("handcue_events_total", type="frame")
    eventually(lambda: service.metric("handcue_clients", kind="subscriber") == 0)
    stream(service, [header, *frames[:3]])
    assert service.metric("handcue_events_total", type="frame") == before


def test_only_the_newest_frame_message_waits():
    steps = [Step(pace=Pace(number, 0, 1.0)) for number in range(2000)]
    assert [message["number"] for message in backlog_after(steps, EventFilter(types="frame"))] == [1999]


def test_asked_gestures_follow_the_one_under_way_and_then_the_hand_rests(bundle):
    source = SyntheticSource()
    source.ask("grab")
    source.ask("grab")
    frames = [source._next, *islice(source._frames, 600)]
    found = [event.label for event in spot(bundle, frames) if isinstance(event, Gesture)]
    assert found == ["swipe_right", "grab", "grab"] and not any(frame.hands for frame in frames[-90:])
    source.touring = True
    assert next(source._frames).hands


@pytest.mark.parametrize("origin", [None, "http://localhost:3000", "http://localhost:4000"])
def test_previews_are_refused_to_programs_and_to_other_pages_even_if_trusted(synthetic, origin):
    with connect(f"{synthetic.ws}/v1/preview", origin=origin) as socket:
        assert "own page" in receive(socket)["message"]


def test_its_own_page_gets_the_hand_parts(synthetic):
    with connect(f"{synthetic.ws}/v1/preview", origin=synthetic.http) as socket:
        [hand] = eventually(lambda: look(socket, parts=True)["hands"])
        depth, regions = (
            np.frombuffer(base64.b64decode(hand[key]), np.uint8) for key in ("depth", "regions")
        )
        assert len(regions) == 1600 and len(set(regions)) >= 6 and not regions[depth == 0].any()
        assert look(socket, picture="colour") == {
            "type": "preview",
            "picture": None,
            "tilt_deg": 0,
            "hands": [],
        }
        assert "there is no 'webcam:0'" in look(socket, source="webcam:0")["message"]


def test_the_synthetic_hand_performs_on_request(synthetic):
    with connect(f"{synthetic.ws}/v1/events") as events:
        assert post(synthetic, "perform?label=shake", origin="http://localhost:3000").status_code == 403
        answer = post(synthetic, "perform?label=rotate_ccw")
        assert answer.status_code == 202 and not answer.json()["touring"]
        messages = until(events, label="rotate_ccw")
    assert len(labels(messages)) <= 2 and of_type("gesture", messages)[-1]["source"] == "synthetic"
    assert "choose from" in post(synthetic, "perform?label=wave").json()["detail"]
    with httpx.Client(base_url=synthetic.http, timeout=60) as client:
        answers = [client.post("/v1/synthetic/perform?label=tap") for _ in range(2 * MAX_WAITING)]
    assert 503 in {answer.status_code for answer in answers}


def test_a_service_without_the_synthetic_hand_says_so_and_still_has_the_guide(service):
    assert "--source synthetic" in post(service, "perform?label=tap").json()["detail"]
    guide = httpx.get(f"{service.http}/v1/synthetic/guide", timeout=60).json()
    frames = {gesture["label"]: np.array(gesture["frames"]) for gesture in guide["gestures"]}
    assert len(frames) == 14 and frames["tap"].shape[1:] == (22, 2)
    for label, axis, sign in ("swipe_left", 0, -1), ("swipe_up", 1, 1):
        assert sign * (frames[label][-1] - frames[label][0]).mean(0)[axis] > 0.2
