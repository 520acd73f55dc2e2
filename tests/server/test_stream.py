import base64
import io
import json

import httpx
import pytest
from PIL import Image, ImageSequence
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from handcue.limits import MAX_MESSAGE_BYTES

from .talking import labels, lines_of, of_type, receive, stream, until


def essence(messages):
    """All but where and when they were sent."""
    return [{k: v for k, v in m.items() if k not in ("source", "time", "file")} for m in messages]


def assert_all_paths_agree(recording, serve, handcue):
    service = serve("--source", recording, "--speed", 1000)
    with connect(f"{service.ws}/v1/events") as events:
        replayed = [m for m in until(events, type="status", state="ended") if "track" in m]
    streamed = stream(service, lines_of(recording))
    posted = httpx.post(f"{service.http}/v1/spot", content=recording.read_bytes(), timeout=60).json()[
        "events"
    ]
    printed = map(json.loads, handcue("spot", "--json", recording).stdout.splitlines())

    assert len(posted) >= 2
    assert essence(replayed) == essence(streamed)
    assert essence(of_type("gesture", streamed)) == essence(posted) == essence(printed)


def test_replay_stream_and_spot_agree(two_swipes, serve, handcue):
    assert_all_paths_agree(two_swipes, serve, handcue)


def test_they_agree_on_a_real_recording(data, tmp_path, serve, handcue):
    recording = tmp_path / "start.jsonl"
    recording.write_text("\n".join(lines_of(min((data / "streams/cued").rglob("*.jsonl")))[:800]))
    assert_all_paths_agree(recording, serve, handcue)


@pytest.mark.parametrize(
    ("position", "bad", "named"),
    [
        (0, '{"t": 0, "hands": []}', "layout"),
        (0, '{"layout": "mediapipe"}', "width"),
        (30, '{"t": "soon", "hands": []}', "t:"),
        (30, '{"t": -5, "hands": []}', "t:"),
        (30, '{"t": 99, "hands": [{"joints": [[0, 0, 0]]}]}', "hands.0.joints"),
        (30, "hello", "JSON"),
        (30, b"\xff\x00", "JSON"),
    ],
)
def test_a_bad_message_is_named_and_the_stream_goes_on(service, one_swipe, position, bad, named):
    lines = lines_of(one_swipe)
    lines.insert(position, bad)
    messages = stream(service, lines)
    [error] = of_type("error", messages)
    assert named in error["message"]
    assert labels(messages) == ["swipe_left"]


def test_hands_come_on_request_and_no_frame_is_lost(service, two_swipes):
    lines = lines_of(two_swipes)
    hands = stream(service, lines, "types=hand")
    assert [hand["t"] for hand in hands] == [json.loads(line)["t"] for line in lines[1:]]
    assert len(hands[0]["joints"]) == 22 and 0.3 < hands[0]["distance"] < 1


@pytest.mark.parametrize(("query", "expected"), [("labels=swipe_up", ["swipe_up"]), ("far_m=0.2", [])])
def test_the_query_tunes_recognition(service, two_swipes, query, expected):
    assert labels(stream(service, lines_of(two_swipes), query)) == expected


def test_an_oversized_message_closes_the_stream(service):
    with connect(f"{service.ws}/v1/stream") as socket, pytest.raises(ConnectionClosedError):
        socket.send(" " * (MAX_MESSAGE_BYTES + 1))
        receive(socket)
    assert stream(service, []) == []


def test_pictures_are_tracked(service, data):
    lines = [json.dumps({"layout": "image", "mirrored": True})]
    with Image.open(data / "video/swipe_left.gif") as gif:
        for number, picture in enumerate(ImageSequence.Iterator(gif)):
            picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=90)
            lines.append(json.dumps({"t": number / 10, "image": base64.b64encode(jpeg.getvalue()).decode()}))
    gestures = of_type("gesture", stream(service, lines))
    assert [(gesture["hand"], gesture["label"]) for gesture in gestures] == [("right", "swipe_left")]
