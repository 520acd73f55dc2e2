import multiprocessing
import time
from contextlib import closing
from itertools import pairwise

import numpy as np
import pyrealsense2 as rs
import pytest

from handcue.errors import HandcueError
from handcue.sources.live import CameraSettings, Profile
from handcue.sources.realsense import feed, open_realsense
from handcue.sources.realsense.devices import attached

from ..rig.software_camera import DEPTH_FOCAL_PX, FPS, SERIAL, SoftwareCamera, add_stream
from ..rig.watching import watching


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
def plug_in(monkeypatch):
    """Attaches a software camera to this process."""
    context, held = rs.context(), []
    context.set_devices_changed_callback(lambda change: held.append(change.get_new_devices()))
    monkeypatch.setattr(feed, "_context", lambda: context)
    yield lambda camera: camera.device.add_to(context) or camera
    held.clear()


@pytest.fixture
def camera(plug_in):
    return plug_in(SoftwareCamera(64, 48))


@pytest.mark.parametrize(("usb", "depth"), [("3.2", "640x480@30"), ("2.1", "480x270@30")])
def test_usb_2_gets_a_profile_that_it_can_carry(plug_in, usb, depth):
    camera = SoftwareCamera(640, 480, usb=usb)
    add_stream(camera.depth, rs.stream.depth, rs.format.z16, 2, 480, 270, DEPTH_FOCAL_PX, uid=9)
    plug_in(camera)
    with closing(feed.RealSenseFeed(None, CameraSettings())) as opened:
        assert opened.description.endswith(f"USB {usb}): colour 640x480@30, depth {depth}")


@pytest.mark.parametrize("colour_clock", ["hardware_clock", "system_time"])
def test_depth_that_has_stopped_is_not_used_on_either_clock(camera, colour_clock):
    colour, depth, used = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64), np.uint16), {}
    with closing(feed.RealSenseFeed(None, CameraSettings())) as opened:
        for number in range(1, 30):
            camera.push(number, number / FPS, colour, depth if number < 10 else None, colour_clock)
            if picture := opened.read(0.03):
                used[round(picture.stamp_s * FPS)] = picture.depth.image.any()
    assert any(used.values()) and max(used) > 20
    assert not any(is_used for number, is_used in used.items() if number > min(n for n in used if n >= 10))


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
    feed.RealSenseFeed(None, CameraSettings()).close()


def test_a_wrong_folder_of_hand_models_is_refused_at_once(tmp_path):
    with pytest.raises(HandcueError, match="handcue fetch-models"):
        open_realsense(None, CameraSettings(hand_models=tmp_path))
