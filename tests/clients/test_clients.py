"""The same behaviour from the sync, async and JavaScript clients, against real services."""

import time

import httpx
import pytest

from ..server.talking import eventually, lines_of, publish, stream
from .conftest import TOKEN


def subscribed(service, start):
    eventually(lambda: service.metric("handcue_clients", kind="subscriber") == 0)
    heard = start()
    eventually(lambda: service.metric("handcue_clients", kind="subscriber") == 1)
    return heard


def summary(heard, count):
    messages = [heard() for _ in range(count)]
    return [message.get("id") or message["type"] for message in messages]


def test_gestures_are_filtered(client, service, two_swipes):
    options = {"labels": ["swipe_up", "tap"], "hand": "right", "min_confidence": 0.1}
    heard = subscribed(service, lambda: client(service.http, "gestures", options=options))
    assert publish(service, two_swipes)[1] == heard()


def test_hands_are_streamed(client, service, one_swipe):
    heard = subscribed(service, lambda: client(service.ws, "hands"))
    assert stream(service, lines_of(one_swipe, publish=True)[:2], "types=hand") == [heard()]


def test_it_resumes_with_nothing_lost_or_repeated(client, service, relay, one_swipe, two_swipes):
    heard = client(relay.url, "events", options={"max_age_s": 600})
    assert heard()["type"] == "hello"
    [first] = publish(service, one_swipe)
    assert heard() == first
    relay.cut()
    publish(service, two_swipes)
    relay.port = service.port
    assert summary(heard, 4) == ["disconnected", "hello", first["id"] + 1, first["id"] + 2]
    publish(service, one_swipe)
    assert heard()["id"] == first["id"] + 3


def test_it_backs_off_and_drops_what_is_two_seconds_old(client, service, relay, one_swipe):
    heard = client(relay.url, "events")
    assert heard()["type"] == "hello"
    relay.cut()
    publish(service, one_swipe)
    time.sleep(2.1)  # Age is what is being tested.
    assert relay.attempts <= 12  # JavaScript asks twice for each try.
    relay.port = service.port
    assert summary(heard, 2) == ["disconnected", "hello"]
    assert heard() == {"type": "gap", "restarted": False, "missed": 1}
    assert publish(service, one_swipe) == [heard()]


def test_a_gesture_that_was_held_up_on_the_way_is_dropped(client, service, relay, one_swipe):
    heard = client(relay.url, "events", options={"max_age_s": 0.5})
    assert heard()["type"] == "hello"
    relay.flowing.clear()
    publish(service, one_swipe)
    time.sleep(1)
    relay.flowing.set()
    assert summary(heard, 3) == ["disconnected", "hello", "gap"]


def test_it_waits_for_a_service_and_reports_a_restart(client, service, guarded, relay):
    relay.cut()
    heard = client(relay.url, "events", token=TOKEN, options={"max_age_s": 0})
    assert heard()["type"] == "disconnected"
    relay.port = service.port
    assert heard()["type"] == "hello"
    relay.cut()
    relay.port = guarded.port
    assert summary(heard, 2) == ["disconnected", "hello"]
    assert heard() == {"type": "gap", "restarted": True, "missed": 0}


def test_a_refusal_is_not_tried_again(client, service, guarded):
    for heard, named in [
        (client(guarded.http, "events", token="wrong"), "token"),
        (client(service.http, "gestures", options={"labels": ["wave"]}), "swipe_left"),
    ]:
        refusal = heard()
        assert named in refusal["failure"] and not refusal["retry"] and heard() is None


def test_skeletons_are_sent_and_their_events_come_back(client, guarded, two_swipes, tmp_path):
    header, *frames = lines_of(two_swipes)
    (file := tmp_path / "take.jsonl").write_text("\n".join([header, "{}", *frames]))
    heard = client(guarded.http, "stream", TOKEN, file=file, options={"labels": ["swipe_up"]})
    assert [m.get("label", m["type"]) for m in iter(heard, None)] == ["error", "enter", "swipe_up", "leave"]
    *_, refusal = iter(client(guarded.http, "stream", TOKEN, file=file, options={"far_m": "far"}), None)
    assert "far_m" in refusal["failure"] and not refusal["retry"]


def test_files_are_classified_and_spotted(client, guarded, one_swipe, two_swipes):
    assert client(guarded.http, "classify", TOKEN, file=one_swipe)()["label"] == "swipe_left"
    heard = client(guarded.http, "spot", TOKEN, file=two_swipes, options={"rectangle": [0, 0, 1, 1]})
    assert [gesture["label"] for gesture in iter(heard, None)] == ["swipe_left", "swipe_up"]


@pytest.mark.parametrize("is_away", [False, True])
def test_a_failed_upload_says_whether_to_try_again(client, relay, one_swipe, is_away):
    if is_away:
        relay.close()
    failure = client(relay.url, "classify", file=one_swipe, options={"tilt_deg": 99})()
    assert ("handcue serve" if is_away else "tilt_deg") in failure["failure"] and failure["retry"] == is_away


def test_gestures_are_taught_and_managed(client, pupil, circles):
    taught, renamed, emptied, imported, no_tour = iter(client(pupil.http, "manage", files=circles[:2]), None)
    assert (taught["name"], taught["examples"], taught["warnings"][0]["kind"]) == ("my circle", 2, "few")
    assert renamed["name"] == imported["name"] == "l'été 2.0"
    assert emptied["taught"] == [] and len(emptied["labels"]) == 14
    assert "--source synthetic" in no_tour["failure"] and not no_tour["retry"]


def test_the_synthetic_hand_is_asked_for_a_gesture(client, synthetic):
    assert client(synthetic.http, "perform", label="tap")() is None
    assert not httpx.get(f"{synthetic.http}/v1/synthetic").json()["touring"]
    assert "cannot make 'wave'" in client(synthetic.http, "perform", label="wave")()["failure"]


def test_frames_and_probabilities_come_on_request(client, service, one_swipe):
    options = {"types": ["frame", "probabilities"]}
    messages = list(iter(client(service.http, "stream", file=one_swipe, options=options), None))
    assert [m["label"] for m in messages if "probabilities" in m] == ["swipe_left"]
    assert messages[-1]["number"] == len(lines_of(one_swipe)) - 1
