from contextlib import closing

import pytest
from pythonosc.osc_message import OscMessage

from handcue.outputs.osc import Osc

from ..server.talking import lines_of, stream


def test_hands_are_sent_on_request(serve, udp, one_swipe):
    service = serve("--source", "none", "--osc", f"127.0.0.1:{udp.getsockname()[1]}", "--osc-hands")
    lines = lines_of(one_swipe, publish=True)[:2]
    stream(service, lines)
    heard = OscMessage(udp.recv(999))
    [hand] = stream(service, lines, "types=hand")
    assert heard.address == "/handcue/hand"
    assert heard.params == pytest.approx([*hand["pointer"], hand["pinch"], "right", 1, "stream:1"])


def test_a_label_is_never_a_pattern_or_a_path(udp, gesture):
    with closing(Osc(f"localhost:{udp.getsockname()[1]}", False)) as output:
        output.send(gesture(label="../* {é}\0", confidence=0.5, source="webcam:0"))
    heard = OscMessage(udp.recv(999))
    assert heard.address == "/handcue/gesture/..%2F%2A%20%7B%C3%A9%7D%00"
    assert heard.params == [0.5, "right", 1, "webcam:0"]
