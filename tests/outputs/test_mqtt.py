import json
import re
import signal
from contextlib import closing

import pytest
from pythonosc.osc_message import OscMessage

from handcue.errors import InputError
from handcue.outputs.mqtt import Mqtt, Topics
from handcue.outputs.opening import open_outputs
from handcue.server.messages import LabelsMessage
from handcue.settings import OutputSettings

from ..server.talking import eventually, lines_of, publish, stream

ODD_LABEL = 'a/+/# {{ 1 }} "é"\0\n'


def start(broker, name="desk", discovery="homeassistant"):
    output = Mqtt(broker.url, Topics("handcue", name, discovery), ["tap"])
    output.start()
    return closing(output)


def test_replicas_announce_themselves_publish_and_say_goodbye(broker, serve, one_swipe, two_swipes):
    availability, gestures = broker.listen("handcue/+/availability"), broker.listen("handcue/+/gesture")
    first, second = (serve("--source", "none", env={"HANDCUE_MQTT": broker.url}) for _ in range(2))
    assert [availability().payload for _ in range(2)] == [b"online", b"online"]

    discovery = broker.listen("homeassistant/#")
    announced = [discovery(), discovery()]
    entities = [json.loads(message.payload) for message in announced]
    assert all(
        re.fullmatch(r"homeassistant/event/\w+/\w+/config", each.topic, re.ASCII) for each in announced
    )
    assert len({entity["unique_id"] for entity in entities}) == 2 and len(entities[0]["event_types"]) == 14

    stream(first, lines_of(two_swipes))  # Not published.
    for service in first, second:
        [sent], heard = publish(service, one_swipe), gestures()
        assert json.loads(heard.payload) == sent | {"event_type": "swipe_left"}
        assert heard.topic in [entity["state_topic"] for entity in entities]
        assert heard.topic.endswith(f"-{service.port}/gesture")

    late = broker.listen("handcue/#")
    first.stop()
    second.process.kill()
    # All that was retained, then the goodbye and the will.
    assert [late().payload for _ in range(4)] == [b"online", b"online", b"offline", b"offline"]
    assert "p%40ss" not in first.log.read_text()


def test_a_dead_broker_delays_nothing_and_gets_nothing_old(broker, serve, udp, one_swipe, two_swipes):
    broker.stop()
    service = serve("--source", "none", "--mqtt", broker.url, "--osc", f"localhost:{udp.getsockname()[1]}")

    def reaches_osc():
        publish(service, one_swipe)
        return [OscMessage(udp.recv(999)).address for _ in range(3)][1] == "/handcue/gesture/swipe_left"

    assert reaches_osc()
    eventually(lambda: service.metric("handcue_events_dropped_total", receiver="mqtt") == 3)
    assert service.metric("handcue_output_up", output="mqtt") == 0
    assert "check --mqtt" in service.log.read_text()

    broker.start()
    gestures = broker.listen("handcue/+/gesture")
    assert broker.listen("handcue/+/availability")().payload == b"online"
    [fresh] = publish(service, one_swipe)
    assert json.loads(gestures().payload)["id"] == fresh["id"]

    broker.process.send_signal(signal.SIGSTOP)
    assert reaches_osc()
    service.stop()
    assert service.process.returncode == 0


def test_any_label_may_be_added_while_it_runs(broker, gesture):
    discovery, gestures = broker.listen("homeassistant/#"), broker.listen("handcue/desk/gesture")
    with start(broker) as output:
        first = discovery()
        output.send(LabelsMessage(labels=["tap", ODD_LABEL]))
        output.send(gesture(label=ODD_LABEL))
        second = discovery()
        assert (second.topic, json.loads(second.payload)["event_types"]) == (first.topic, ["tap", ODD_LABEL])
        assert json.loads(gestures().payload)["event_type"] == ODD_LABEL


def test_replicas_of_one_name_are_available_while_any_is(broker):
    availability = broker.listen("handcue/desk/availability")
    with start(broker):
        with start(broker):
            assert [availability().payload for _ in range(2)] == [b"online", b"online"]
        # The broker may send the will as well as the goodbye, so what counts is what it retains.
        assert availability().payload == b"offline"
        eventually(lambda: broker.listen("handcue/desk/availability")().payload == b"online")
    eventually(lambda: broker.listen("handcue/desk/availability")().payload == b"offline")


def test_a_wrong_password_is_logged_without_it(broker, caplog):
    broker.url = broker.url.replace("word", "wrong")
    with start(broker):
        eventually(lambda: "Not authorized" in caplog.text)
    assert "wrong" not in " ".join(caplog.messages)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"mqtt": "http://me:secret@localhost"}, "--mqtt"),
        ({"mqtt": "mqtt://me:secret/x@localhost"}, "--mqtt"),
        ({"mqtt": "mqtt://"}, "--mqtt"),
        ({"mqtt": "localhost", "mqtt_name": "a/b"}, "--mqtt-name"),
        ({"mqtt": "localhost", "mqtt_topic": "#"}, "--mqtt-topic"),
        ({"osc": "localhost"}, "HOST:PORT"),
        ({"osc": "localhost:99999"}, "HOST:PORT"),
    ],
)
def test_a_wrong_setting_is_named(settings, named):
    with pytest.raises(InputError, match=named) as refusal:
        open_outputs(OutputSettings(**settings), 1, [])
    assert "secret" not in str(refusal.value)
