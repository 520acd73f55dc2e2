import pytest
from websockets.sync.client import connect

from .talking import publish, receive, until


def come_back(service, recording, query):
    """The hello, and what follows it up to a gesture that is published afterwards."""
    with connect(f"{service.ws}/v1/events?types=gesture&{query}") as events:
        hello = receive(events)
        [live] = publish(service, recording)
        return hello, until(events, id=live["id"])[:-1]


@pytest.fixture
def hello(service):
    with connect(f"{service.ws}/v1/events") as events:
        return receive(events)


def test_what_was_missed_comes_once_and_in_order(service, hello, one_swipe, two_swipes):
    seen, *missed = publish(service, two_swipes) + publish(service, one_swipe)
    assert seen["id"] == hello["after"] + 1
    again, owed = come_back(service, one_swipe, f"epoch={hello['epoch']}&after={seen['id']}&max_age_s=inf")
    assert (again["after"], owed) == (seen["id"], missed)


def test_old_gestures_are_a_gap_if_the_filter_wanted_them(service, hello, one_swipe, two_swipes):
    last = publish(service, two_swipes)[-1]
    query = f"epoch={hello['epoch']}&after={hello['after']}&max_age_s=0&labels=swipe_left"
    again, owed = come_back(service, one_swipe, query)
    assert (again["after"], owed) == (last["id"], [{"type": "gap", "restarted": False, "missed": 1}])


def test_a_restart_is_reported(service, one_swipe):
    _, [gap] = come_back(service, one_swipe, "epoch=earlier&after=99999&max_age_s=0")
    assert gap["type"] == "gap" and gap["restarted"]


def test_a_new_subscriber_gets_nothing_old(service, one_swipe):
    publish(service, one_swipe)
    assert come_back(service, one_swipe, "max_age_s=inf")[1] == []


@pytest.mark.parametrize(("query", "named"), [("after=3", "epoch"), ("max_age_s=nan", "max_age_s")])
def test_a_bad_position_is_explained(service, query, named):
    with connect(f"{service.ws}/v1/events?{query}") as events:
        assert named in receive(events)["message"]
