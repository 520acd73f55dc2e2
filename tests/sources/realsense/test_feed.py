import multiprocessing
import time
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pyrealsense2 as rs
import pytest

from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.sources.live import CameraSettings, Profile, Status
from handcue.sources.realsense import feed, open_realsense
from handcue.sources.realsense.devices import attached

from ..rig.software_camera import SERIAL, SoftwareCamera


class Watcher:
    def __init__(self, source):
        self.source, self.times = source, []

    def until(self, wanted, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline:
            item = self.source.recv(0.5)
            if isinstance(item, Frame):
                self.times.append(item.t)
            if wanted(item):
                return item
        pytest.fail("the camera never did it")

    def status(self, state, words=""):
        return self.until(lambda s: isinstance(s, Status) and s.state == state and words in s.message)

    def hand(self):
        return self.until(lambda item: isinstance(item, Frame) and item.hands).hands[0]


@contextmanager
def watching():
    source = open_realsense(None, CameraSettings())
    try:
        yield Watcher(source)
    finally:
        source.stop()
        source.stop()
    assert not multiprocessing.active_children()
    assert source.recv(0) is None


def test_a_camera_is_awaited_and_comes_back_after_each_fault(rig, swipe, capfd):
    with watching() as camera:
        camera.status("waiting", "plug one into a USB 3 port")
        rig.switch(plugged=True)
        camera.status("streaming", "colour 640x480@30")
        assert camera.source.name == f"realsense:{SERIAL}"
        hand = camera.hand()
        assert hand.side == "right" and hand.crop is not None
        assert np.median(np.linalg.norm(hand.metric - swipe[2][0], axis=1)) < 0.015

        rig.switch(plugged=False)
        camera.status("waiting", "no RealSense camera found")
        rig.switch(plugged=True)
        camera.status("streaming")
        camera.hand()

        rig.switch(stalled=True, hanging=True)
        (hung,) = multiprocessing.active_children()
        camera.status("waiting", "gives no pictures")
        camera.until(lambda _: not hung.is_alive())
        rig.switch(stalled=False, hanging=False)
        camera.status("streaming")
        camera.hand()

        multiprocessing.active_children()[0].kill()
        camera.status("waiting", "stopped answering")
        camera.status("streaming")
        camera.hand()
    assert camera.times[0] == 0
    assert all(a < b for a, b in pairwise(camera.times))
    assert capfd.readouterr().err == ""


def test_a_slow_reader_skips_to_the_newest_picture(rig):
    rig.switch(plugged=True)
    with watching() as camera:
        camera.hand()
        before = camera.times[-1]
        time.sleep(0.8)
        camera.hand()  # Already on its way.
        camera.hand()
    assert camera.times[-1] - before > 0.6


@pytest.fixture
def camera(monkeypatch):
    """A software camera in this process."""
    camera, context, held = SoftwareCamera(64, 48), rs.context(), []
    context.set_devices_changed_callback(lambda change: held.append(change.get_new_devices()))
    camera.device.add_to(context)
    monkeypatch.setattr(feed, "_context", lambda: context)
    yield camera
    held.clear()


def test_an_attached_camera_is_described(camera):
    ((device, _),) = attached(feed._context())
    assert str(device) == f"Software camera (serial {SERIAL})"


@pytest.mark.parametrize(("exposure_ms", "automatic", "exposure"), [(None, 1, 166), (8, 0, 80)])
def test_exposure_never_slows_the_frame_rate(camera, exposure_ms, automatic, exposure):
    feed.RealSenseFeed(SERIAL, CameraSettings(exposure_ms=exposure_ms)).close()
    options = rs.option.auto_exposure_priority, rs.option.enable_auto_exposure, rs.option.exposure
    assert [camera.colour.get_option(option) for option in options] == [0, automatic, exposure]


@pytest.mark.parametrize(
    ("serial", "profile", "cure"),
    [("9", None, f"--source realsense:{SERIAL}"), (None, Profile(1, 2, 3), "try 64x48@30")],
)
def test_a_wrong_choice_lists_the_right_ones(camera, serial, profile, cure):
    with pytest.raises(HandcueError, match=cure):
        feed.RealSenseFeed(serial, CameraSettings(profile))


def test_a_camera_in_use_says_so(camera):
    first = feed.RealSenseFeed(None, CameraSettings())
    with pytest.raises(HandcueError, match="close any program that uses it"):
        feed.RealSenseFeed(None, CameraSettings())
    first.close()


def test_a_wrong_folder_of_hand_models_is_refused_at_once(tmp_path):
    with pytest.raises(HandcueError, match="handcue fetch-models"):
        open_realsense(None, CameraSettings(hand_models=tmp_path))
