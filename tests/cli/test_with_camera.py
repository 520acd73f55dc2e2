"""`demo` and `doctor` with the real SDK and a software camera."""

import httpx
from websockets.sync.client import connect

from ..server.talking import receive
from ..sources.realsense.conftest import rig, swipe

__all__ = ["rig", "swipe"]


def streaming_source(service):
    with connect(f"{service.ws}/v1/events?types=status") as events:
        status = receive(events)["camera"]
        while status["state"] != "streaming":
            status = receive(events)
    assert httpx.get(f"{service.http}/readyz").status_code == 200
    return status["source"]


def test_demo_takes_the_camera_if_there_is_one(rig, serve):
    without = serve(command="demo")
    assert streaming_source(without) == "synthetic"
    without.stop()
    rig.switch(plugged=True)
    assert streaming_source(serve(command="demo")) == "realsense:0123"


def test_the_doctor_looks_through_the_camera(rig, handcue):
    absent = handcue("doctor")
    assert absent.returncode == 1 and "FAIL RealSense" in absent.stdout and "Live view" not in absent.stdout
    rig.switch(plugged=True)
    report = handcue("doctor").stdout
    assert "serial 0123" in report and "fps, a hand in" in report and "with depth in 0" not in report
