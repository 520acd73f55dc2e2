"""The faults of a camera that runs for months, with the real SDK and a software device."""

import json
import multiprocessing
import os
import signal
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import httpx
import numpy as np
import pytest
from websockets.sync.client import connect

from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import spot
from handcue.sources.live import Status

from ..rig.watching import watching


def holdings(process):
    """Resident megabytes, threads and open files."""
    folder = Path(f"/proc/{process.pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) / 1024, int(status["Threads"]), len(list(folder.glob("fd/*")))


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="reads /proc")
def test_twenty_replugs_leak_nothing(rig):
    rig.switch(announcing=True)
    held = []
    with watching() as camera:
        for _ in range(20):
            rig.switch(plugged=True)
            camera.status("streaming")
            assert camera.hand().metric is not None
            camera.frames(10)
            held.append(holdings(*multiprocessing.active_children()))
            rig.switch(plugged=False)
            camera.status("waiting", "no RealSense camera found")
    assert any("has been unplugged" in item.message for item in camera.items if isinstance(item, Status))
    assert all(a < b for a, b in pairwise(camera.times))
    megabytes, threads, files = np.median(held[-5:], 0) - np.median(held[2:7], 0)
    assert megabytes < 25 and threads <= 1 and files <= 1, held


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="reads /proc")
def test_the_sdk_holds_no_network_socket(rig):
    """It gathers usage statistics, and can look for cameras on the network."""
    rig.switch(plugged=True)
    with watching() as camera:
        camera.hand()
        [child] = multiprocessing.active_children()
        held = {os.path.realpath(link).rpartition("/")[2] for link in Path(f"/proc/{child.pid}/fd").iterdir()}
        tables = [table for kind in ("tcp*", "udp", "udp6") for table in Path("/proc/net").glob(kind)]
        rows = [row.split() for table in tables for row in table.read_text().splitlines()[1:]]
    assert any(name.startswith("socket:") for name in held)  # Its pipe to this process
    assert not held & {f"socket:[{row[9]}]" for row in rows}


@pytest.mark.parametrize("fault", ["erratic", "blind"])
def test_a_gesture_survives_a_bad_clock_and_all_zero_depth(rig, bundle, fault):
    rig.switch(plugged=True, **{fault: True})
    with watching() as camera:
        camera.hand()
        frames = camera.frames(30)
        rig.switch(playing=True)
        until = frames[-1].t + 3
        while frames[-1].t < until:
            frames += camera.frames(1)
    assert 0 < min(np.diff(camera.times)) <= max(np.diff(camera.times)) < 60
    assert any(hand.metric is not None for frame in frames for hand in frame.hands) == (fault != "blind")
    assert [event.label for event in spot(bundle, frames) if isinstance(event, Gesture)] == ["swipe_left"]


def test_a_stall_escalates_while_the_service_goes_on(rig, serve, one_swipe):
    rig.switch(plugged=True)
    service, heard = serve("--source", "realsense"), []

    def hear(**wanted):
        while not (heard and wanted.items() <= heard[-1].items()):
            heard.append(json.loads(socket.recv(90)))

    with connect(f"{service.ws}/v1/events?types=status,enter,leave,gesture") as socket:
        hear(type="enter")
        rig.switch(stalled=True)
        hear(state="waiting")
        assert heard[-2]["type"] == "leave"
        assert httpx.get(f"{service.http}/readyz").status_code == 503
        while rig.calls().count("process") < 2:
            verdict = httpx.post(f"{service.http}/v1/classify", content=one_swipe.read_bytes(), timeout=60)
            assert verdict.json()["label"] == "swipe_left"
            with suppress(TimeoutError):
                heard.append(json.loads(socket.recv(2)))
        assert "gives no pictures" in heard[-1]["message"]
        assert " ".join(rig.calls()).endswith("reset stop stop process")
        # The hand comes back at the far end of the swipe, which nobody saw.
        rig.switch(finished=True, stalled=False)
        hear(type="enter")
        rig.switch(stalled=True, hanging=True)
        hear(state="waiting")
        assert not [message for message in heard if message["type"] == "gesture"]
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(30) == 0
