"""From the real SDK to a subscriber of a real server."""

import json

from websockets.sync.client import connect

from ..rig.scenes import GIF_FPS
from ..rig.software_camera import SERIAL, record


def until(socket, wanted):
    """The messages up to and including the first that is wanted."""
    messages = []
    while not messages or not wanted(messages[-1]):
        messages.append(json.loads(socket.recv(60)))
    return messages


def gestures(messages):
    return [(m["label"], m["hand"], m["source"]) for m in messages if m["type"] == "gesture"]


def test_a_live_camera_gives_swipe_left(rig, serve):
    service = serve("--source", "realsense")
    with connect(f"{service.ws}/v1/events") as socket:
        rig.switch(plugged=True)
        until(socket, lambda message: message["type"] == "enter")
        rig.switch(playing=True)
        messages = until(socket, lambda message: message["type"] == "gesture")
        rig.switch(plugged=False)
        messages += until(socket, lambda message: message["type"] == "status")
    assert gestures(messages) == [("swipe_left", "right", f"realsense:{SERIAL}")]
    frames = service.metric("handcue_frames_total", source="realsense")
    assert service.metric("handcue_stage_seconds_count", stage="track") == frames > 0
    assert service.metric("handcue_stage_seconds_sum", stage="track") > 0
    service.stop()
    assert "Traceback" not in service.log.read_text()


def test_a_recording_gives_swipe_left(swipe, serve, tmp_path):
    colours, depths, _ = swipe
    # The hand rests before and after.
    order = [0] * GIF_FPS + list(range(len(colours))) + [-1] * (GIF_FPS // 2)
    shots = [(step / GIF_FPS, colours[i], depths[i]) for step, i in enumerate(order)]
    service = serve("--source", record(tmp_path / "swipe.db3", shots))
    with connect(f"{service.ws}/v1/events") as socket:
        messages = until(socket, lambda message: message.get("state") == "ended")
    assert [gesture[:2] for gesture in gestures(messages)] == [("swipe_left", "right")]
