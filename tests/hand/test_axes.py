import numpy as np
import pytest

from handcue.hand import axes
from handcue.hand.axes import View
from handcue.hand.crop import CROP_PX, crop_hand
from handcue.hand.skeleton import MIDDLE_KNUCKLE, PALM, WRIST, rightness, with_palm
from handcue.sources.synthetic import performance

HAND = next(performance("swipe_left")).hands[0].metric


@pytest.mark.parametrize("count", [21, 22])
def test_the_palm_is_always_recomputed(count):
    joints = np.random.default_rng(0).random((count, 3))
    full = with_palm(joints)
    assert full[PALM] == pytest.approx((full[WRIST] + full[MIDDLE_KNUCKLE]) / 2)
    assert full[2:] == pytest.approx(joints[-20:])


@pytest.mark.parametrize(
    ("view", "in_picture", "for_performer"),
    [
        (View(), (1, 0, 0), (-1, 0, 0)),
        (View(), (0, 1, 0), (0, -1, 0)),
        (View(mirrored=True), (1, 0, 0), (1, 0, 0)),
        # Turned clockwise, the picture's left edge comes to the top.
        (View(turn=90), (-1, 0, 0), (0, 1, 0)),
        (View(turn=180), (0, 1, 0), (0, 1, 0)),
        (View(tilt_deg=90), (0, 0, 1), (0, 1, 0)),
    ],
)
def test_directions_become_the_performer_s(view, in_picture, for_performer):
    assert in_picture @ view.to_performer == pytest.approx(for_performer, abs=1e-6)


@pytest.mark.parametrize(
    "view", [View(mirrored, turn) for mirrored in (False, True) for turn in (0, 90, 180, 270)]
)
def test_pictures_and_joints_are_turned_alike(view):
    picture = np.zeros((9, 9))
    picture[4 + 1, 4 + 3] = 1
    x, y, _ = (3, 1, 0) @ view.to_performer
    assert view.as_in_a_mirror(picture)[4 - round(y), 4 + round(x)] == 1


def test_dhg_s_shear_is_undone():
    on_the_axis = np.tile([0.7265 * 0.5, -0.5206 * 0.5, 0.5], (22, 1))
    metric = axes.from_dhg(on_the_axis)
    assert metric[0] == pytest.approx([0, 0, 0.5], abs=1e-6)
    assert axes.dhg_pixels(metric[0]) == pytest.approx([320, 240], abs=0.1)


def test_projection_loses_only_the_distance():
    assert axes.unproject(axes.project(HAND)) * HAND[WRIST, 2] == pytest.approx(HAND, abs=1e-6)


def test_a_hand_s_shape_tells_its_side():
    assert rightness(HAND) > 0.5 > -0.5 > rightness(axes.reflect(HAND))


@pytest.mark.parametrize("unit_m", [0.001, 0.000125])
def test_a_crop_keeps_the_hand_and_drops_the_wall(unit_m):
    depth_m = np.full((480, 640), 0.9)
    depth_m[190:290, 320:400] = 0.5
    depth = (depth_m / unit_m).astype(np.uint16)
    crop = crop_hand(depth, unit_m, (320, 240), 0.5, (500, 500), View())
    assert set(crop.flat) == {0, 128}
    # The camera's right is the performer's left.
    assert crop[:, : CROP_PX // 2].any() and not crop[:, CROP_PX // 2 :].any()
    assert crop_hand(0 * depth, unit_m, (320, 240), 0.5, (500, 500), View()) is None
