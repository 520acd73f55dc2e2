"""The view and the rectangle, on skeletons, by every way in."""

import json

import httpx
import numpy as np
import pytest

from .talking import labels, of_type, stream


def remounted(recording, turn=0, tilt_deg=0):
    """The lines of the `camera` recording that a camera mounted in this way would have made."""
    cos, sin = np.cos(np.radians(tilt_deg)), np.sin(np.radians(tilt_deg))
    lines = [json.dumps({"layout": "camera", "side": "right"})]
    for frame in map(json.loads, recording.read_text().splitlines()[1:]):
        x, y, z = np.array(frame["hands"][0]["metric"]).T
        # A camera that looks up sees things lower down.
        y, z = y * cos + z * sin, z * cos - y * sin
        for _ in range(turn // 90):
            x, y = y, -x
        lines.append(json.dumps({"t": frame["t"], "hands": [{"joints": np.c_[x, y, z].tolist()}]}))
    return lines


def as_landmarks(lines, across=0.0):
    """The same through a square picture, with the hand moved by this share of it."""
    converted = [json.dumps(json.loads(lines[0]) | {"layout": "mediapipe", "width": 900, "height": 900})]
    for frame in map(json.loads, lines[1:]):
        joints = np.array(frame["hands"][0]["joints"])
        depth = joints[:, 2:]
        landmarks = 0.8 * np.c_[joints[:, :2] / depth, depth / depth[0] - 1] + (0.5 + across, 0.5, 0)
        converted.append(json.dumps({"t": frame["t"], "hands": [{"joints": landmarks.tolist()}]}))
    return converted


@pytest.fixture
def spot_every_way(service, handcue, tmp_path):
    """The gestures from the command, REST and the stream, which must agree."""

    def spot(lines, **options):
        path = tmp_path / "take.jsonl"
        path.write_text("\n".join(lines))
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        posted = httpx.post(f"{service.http}/v1/spot", params=options, content=path.read_bytes(), timeout=60)
        printed, answered, streamed = (
            [(event["label"], event["hand"], event["t"]) for event in events]
            for events in (
                map(json.loads, handcue("spot", "--json", path, *flags).stdout.splitlines()),
                posted.json()["events"],
                of_type("gesture", stream(service, lines, httpx.QueryParams(options))),
            )
        )
        assert printed == answered == streamed
        return printed

    return spot


@pytest.mark.parametrize("layout", [list, as_landmarks], ids=["camera", "mediapipe"])
def test_a_turned_and_tilted_recording_gives_the_same_events(spot_every_way, two_swipes, layout):
    upright = spot_every_way(layout(remounted(two_swipes)))
    assert [label for label, *_ in upright] == ["swipe_left", "swipe_up"]
    assert spot_every_way(layout(remounted(two_swipes, 90, 20)), turn=90, tilt_deg=20) == upright


def test_the_header_wins_over_the_query(service, one_swipe):
    lines = remounted(one_swipe, 270)
    lines[0] = json.dumps(json.loads(lines[0]) | {"turn": 270})
    assert labels(stream(service, lines, "turn=90")) == ["swipe_left"]


def test_only_landmarks_in_the_rectangle_count(spot_every_way, one_swipe):
    # The left of a camera's picture is the performer's right.
    lines = as_landmarks(remounted(one_swipe), across=-0.5)
    assert len(spot_every_way(lines, rectangle="0.5,0,1,1")) == 1
    assert spot_every_way(lines, rectangle="0,0,0.5,1") == []


@pytest.mark.parametrize(("rectangle", "found"), [("0.5,0,1,1", True), ("0,0,0.5,1", False)])
def test_classify_takes_the_zone(service, handcue, one_swipe, tmp_path, rectangle, found):
    path = tmp_path / "take.jsonl"
    path.write_text("\n".join(as_landmarks(remounted(one_swipe), across=-0.5)))
    posted = httpx.post(f"{service.http}/v1/classify?rectangle={rectangle}", content=path.read_bytes())
    printed = handcue("classify", path, "--rectangle", rectangle)
    assert (posted.status_code, printed.returncode) == ((200, 0) if found else (422, 1))
