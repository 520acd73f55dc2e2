import numpy as np
import pytest

from handcue.hand.axes import View, from_dhg, project
from handcue.hand.pointer import Pointer
from handcue.sources.recording import read_recording

from .talking import lines_of, stream


@pytest.fixture(scope="module")
def joints(one_swipe):
    return next(read_recording(one_swipe)).hands[0].image


def follow(images, tilt_deg=0):
    pointer = Pointer(tilt_deg)
    return [pointer.update(number / 30, image) for number, image in enumerate(images)]


def test_it_moves_as_on_a_screen(service, two_swipes):
    x, y = np.array([hand["pointer"] for hand in stream(service, lines_of(two_swipes), "types=hand")]).T
    assert np.diff(x).min() < -np.diff(x).max() and np.diff(y).min() < -np.diff(y).max()
    assert min(*x, *y) >= 0 and max(*x, *y) <= 1


def test_jitter_is_damped_and_a_quick_move_is_followed(joints):
    shifts = np.random.default_rng(0).normal(0, 0.002, 200)
    shifts[150:] -= 0.2
    images = [joints + np.array([shift, 0, 0]) for shift in shifts]
    raw, smooth = [follow([image])[0].x for image in images], [each.x for each in follow(images)]
    assert np.std(smooth[20:150]) < np.std(raw[20:150]) / 2
    assert smooth[153] == pytest.approx(np.mean(raw[150:]), abs=0.02)


def test_a_tilted_camera_keeps_the_same_reach(one_swipe):
    level = next(read_recording(one_swipe)).hands[0].metric
    raised = (level * (-1, -1, 1)) @ View(tilt_deg=30).to_performer
    [straight], [tilted] = follow([project(level)]), follow([project(raised)], tilt_deg=30)
    assert 0 < straight.y < 1 and (tilted.x, tilted.y) == pytest.approx((straight.x, straight.y), abs=1e-3)


def test_real_pinches_go_from_open_to_closed(data):
    files = sorted(data.glob("shrec17/gesture_4/finger_1/subject_[12]/essai_*/skeletons_world.txt"))
    takes = [project(from_dhg(np.loadtxt(file).reshape(-1, 22, 3))) for file in files]
    pinches = [[each.pinch for each in follow(take)] for take in takes]
    assert np.median([*map(min, pinches)]) < 0.2 and np.median([*map(max, pinches)]) > 0.8
