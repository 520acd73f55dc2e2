from dataclasses import replace

import numpy as np
import pytest

from handcue.hand.axes import View
from handcue.hand.skeleton import PALM, WRIST
from handcue.hand.zone import Zone
from handcue.tracking.picture import Depth, Pinhole

from .scenes import LENS, darkened, read_shots, track


@pytest.fixture(scope="module")
def shots(data):
    return read_shots(data)


@pytest.fixture(scope="module")
def plain(shots):
    return [hand for (hand,) in track(shots)]


def test_lifted_joints_are_within_15_mm_of_the_fitted_ones(shots, plain):
    errors = [np.linalg.norm(hand.metric - shot[2], axis=1) for hand, shot in zip(plain, shots, strict=True)]
    assert np.median(errors) < 0.015
    assert np.max(errors) < 0.08
    assert all(hand.crop is not None for hand in plain)


def test_depth_leaves_the_image_plane_joints_alone(shots, plain):
    rgb, depth, _ = shots[0]
    for nothing in None, replace(depth, image=0 * depth.image):
        [[hand]] = track([(rgb, nothing)])
        assert np.array_equal(hand.image, plain[0].image)
        assert hand.metric is None and hand.crop is None


def mounted(rgb, depth, view):
    """What a camera that is mounted like this would deliver."""
    focal, centre, (height, width) = LENS.focal_px, LENS.centre_px, depth.image.shape
    image = depth.image
    if view.mirrored:
        rgb, image, centre = rgb[:, ::-1], image[:, ::-1], (width - 1 - centre[0], centre[1])
    for _ in range(view.turn // 90):
        focal, centre, width, height = focal[::-1], (centre[1], width - 1 - centre[0]), height, width
        rgb, image = np.rot90(rgb), np.rot90(image)
    return rgb, Depth(image, 0.001, Pinhole(focal, centre), Pinhole(focal, centre))


@pytest.mark.parametrize("view", [View(turn=90), View(turn=180), View(turn=270), View(True), View(True, 90)])
def test_mounting_changes_nothing(shots, plain, view):
    frames = track([mounted(*shot[:2], view) for shot in shots[:3]], view=view)
    for (hand,), expected in zip(frames, plain, strict=False):
        assert hand.side == expected.side == "right"
        assert np.array_equal(hand.image, expected.image)
        assert hand.metric == pytest.approx(expected.metric, abs=1e-4)
        assert np.array_equal(hand.crop, expected.crop)


def test_a_camera_that_looks_up_sees_a_higher_hand(shots, plain):
    [[hand]] = track(shots[:1], view=View(tilt_deg=20))
    elevation = [np.degrees(np.arctan2(*h.metric[PALM, 1:])) for h in (hand, plain[0])]
    assert elevation[0] - elevation[1] == pytest.approx(20, abs=0.1)
    assert hand.image[PALM, 1] - plain[0].image[PALM, 1] > 0.3


def test_a_very_dark_picture_is_tracked(shots, plain):
    dark = [(darkened(rgb, 0.04),) for rgb, *_ in shots[:4]]
    for (hand,), expected in zip(track(dark), plain, strict=False):
        assert np.median(np.abs(hand.image - expected.image)) < 0.01


def test_a_hand_with_no_depth_counts_by_its_size(shots):
    rgb, depth, _ = shots[0]
    assert track([(rgb, replace(depth, image=0 * depth.image))], zone=Zone(far_m=0.25)) == [()]


@pytest.fixture(scope="module")
def room(shots):
    """Makes a shot of three places side by side, each empty or with a hand at the given distance."""
    rgb, depth, _ = shots[21]
    rgb, near = rgb[60:360, 120:400], depth.image[60:360, 120:400]
    lens = Pinhole(LENS.focal_px, (420, 150))

    def shot(*distances_m):
        colours = [rgb if distance_m else np.full_like(rgb, 200) for distance_m in distances_m]
        depths = [np.where((near > 0) & (d > 0), near + 1000 * (d - 0.45), 4000) for d in distances_m]
        return np.hstack(colours), Depth(np.hstack(depths).astype(np.uint16), 0.001, lens, lens)

    return shot


def test_two_hands_are_tracked(room):
    assert len(track([room(0.5, 0, 0.5)])[0]) == 2


@pytest.mark.parametrize(
    ("zone", "others_m"),
    [(Zone(), 2.5), (Zone(rectangle=(0, 0, 0.33, 1)), 0.5)],
    ids=["behind", "beside"],
)
@pytest.mark.parametrize("tracker", ["tuned", "mediapipe"])
def test_bystanders_give_no_hands_and_hold_no_slots(room, zone, others_m, tracker):
    shots = [room(others_m, others_m, 0)] * 2 + [room(others_m, others_m, 0.5)] * 4
    without_zone = track(shots, zone=Zone(far_m=9), tracker=tracker)
    assert [len(hands) for hands in without_zone] == [2] * 6
    # The user is on the picture's right, which is the left in a mirror.
    assert all(hand.image[WRIST, 0] > -0.2 for hand in without_zone[-1])

    frames = track(shots, zone=zone, tracker=tracker)
    assert [len(hands) for hands in frames[:2] + frames[4:]] == [0, 0, 1, 1]
    assert frames[-1][0].image[WRIST, 0] < -0.2
