import asyncio
import json

import numpy as np
import pytest

from handcue.hand.frame import Hand
from handcue.hand.pointer import Pointing
from handcue.recognition.events import Gesture, Leave
from handcue.server.filters import EventFilter
from handcue.server.history import KEPT
from handcue.server.hub import Hub
from handcue.server.messages import GestureMessage
from handcue.server.step import Step
from handcue.server.subscription import QUEUE_LENGTH

EVERYTHING = EventFilter(types="gesture,leave,hand")
TAP = Step([Gesture(1, "right", "tap", "one", 0.9, 0.0, 0.5, 0.6)])


def sighting(t, track=1):
    return Step(hands=[(track, "right", Hand(np.zeros((22, 3), np.float32)), Pointing(0, 0, 0))], t=t)


def drain(subscription):
    async def read_all():
        messages = []
        try:
            while True:
                async with asyncio.timeout(0):
                    messages.append(json.loads((await subscription.next()).text))
        except TimeoutError:
            return messages

    return asyncio.run(read_all())


def backlog_after(steps, wanted=EVERYTHING):
    hub = Hub()
    with hub.subscribe(wanted) as (_, subscription):
        for step in steps:
            hub.publish("webcam:0", step)
        return drain(subscription)


def test_only_the_newest_hand_of_each_track_waits_and_never_pushes_out_a_gesture():
    backlog = backlog_after([TAP, sighting(0, track=2), *map(sighting, range(2 * QUEUE_LENGTH))])
    assert [(m["type"], m["track"], m["t"]) for m in backlog] == [
        ("gesture", 1, 0.6),
        ("hand", 2, 0),
        ("hand", 1, 2 * QUEUE_LENGTH - 1),
    ]


def test_no_hand_follows_its_leave():
    assert [m["type"] for m in backlog_after([sighting(0), Step([Leave(1, "right", 1.0)])])] == ["leave"]


def test_a_subscriber_that_does_not_read_keeps_the_newest_and_is_told():
    error, *kept = backlog_after([TAP] * (QUEUE_LENGTH + 7))
    assert error["type"] == "error" and error["message"].startswith("7 events")
    assert [message["id"] for message in kept] == list(range(8, QUEUE_LENGTH + 8))


def test_hands_of_past_tracks_do_not_pile_up():
    # A hand that is seen only for a moment is never announced, so it has no `leave`.
    assert len(backlog_after([sighting(track, track) for track in range(2 * QUEUE_LENGTH)])) < QUEUE_LENGTH


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({"hand": "left"}, 0),
        ({"hand": "right"}, 1),
        ({"sources": "webcam"}, 1),
        ({"sources": "webcam:0"}, 1),
        ({"sources": "webcam:1,stream"}, 0),
        ({"min_confidence": 0.95}, 0),
        ({"types": "enter"}, 0),
    ],
)
def test_filters(query, count):
    assert len(backlog_after([TAP, sighting(0)], EventFilter(**query))) == count


def test_an_event_is_serialised_once_for_all(monkeypatch):
    made = []
    monkeypatch.setattr(GestureMessage, "model_dump_json", lambda self: made.append(self) or "{}")
    hub = Hub()
    with hub.subscribe(EVERYTHING) as (_, first), hub.subscribe(EVERYTHING) as (_, second):
        hub.publish("webcam:0", TAP)
        assert drain(first) == drain(second) == [{}]
    assert len(made) == 1


@pytest.mark.parametrize(
    ("query", "sent", "missed"),
    [
        ({"after": 0}, KEPT, 5),
        ({"after": 5}, KEPT, None),
        ({"after": 0, "hand": "left"}, 0, 5),
        ({"after": 0, "types": "hand"}, 0, None),
        ({"after": 10 * KEPT}, 0, None),
    ],
)
def test_gestures_that_are_no_longer_kept_are_a_gap(query, sent, missed):
    hub = Hub()
    for _ in range(KEPT + 5):
        hub.publish("webcam:0", TAP)
    with hub.subscribe(EventFilter(epoch=hub.epoch, max_age_s="inf", **query)) as (owed, _):
        assert (len(owed.gestures), owed.gap and owed.gap.missed) == (sent, missed)
        assert owed.after == KEPT + 5 - sent
