import cv2
import numpy as np
import pytest

from handcue.hand.axes import DHG_FOCAL_PX, View, dhg_pixels, from_dhg
from handcue.hand.crop import crop_hand
from handcue.hand.regions import REGIONS
from handcue.hand.rendering import label_parts, render_crop, render_depth, render_parts
from handcue.hand.skeleton import FINGERS, MIDDLE_KNUCKLE, PALM, TIPS, WRIST, with_palm

FOCAL, CENTRE, SIZE = (500.0, 500.0), (320.0, 240.0), (640, 480)
MIRROR = View(mirrored=True)


def open_hand(distance_m):
    """A right hand, up and to the right of the axis, that leans towards the camera."""
    joints = np.zeros((22, 3))
    for finger, angle in zip(FINGERS, (-0.9, -0.3, -0.05, 0.2, 0.45), strict=True):
        reach = np.array([0.03, 0.06, 0.09, 0.115] if angle < -0.5 else [0.085, 0.125, 0.15, 0.17])
        joints[finger] = reach[:, None] * (np.sin(angle), 0.94 * np.cos(angle), -0.34 * np.cos(angle))
    return with_palm(joints + np.array([0.04, -0.06, distance_m]))


def pixels(points):
    return points[..., :2] / points[..., 2:] * FOCAL * (1, -1) + CENTRE


def test_every_joint_lies_just_under_the_skin():
    hand = open_hand(0.5)
    columns, rows = np.rint(pixels(hand)).astype(int).T
    under_m = hand[:, 2] - render_depth(hand, FOCAL, CENTRE, SIZE)[rows, columns] / 1000
    assert under_m.min() > 0 and under_m.max() < 0.03


def test_the_palm_is_filled_and_spread_fingers_are_apart():
    hand = open_hand(0.5)
    depth = render_depth(hand, FOCAL, CENTRE, SIZE)
    column, row = pixels((hand[PALM] + hand[MIDDLE_KNUCKLE]) / 2).astype(int)
    assert depth[row - 10 : row + 10, column - 20 : column + 20].all()
    column, row = pixels(hand[TIPS[1:3]].mean(0)).astype(int)
    assert depth[row, column] == 0


def test_the_quick_crop_is_the_crop_of_the_whole_image():
    hand = open_hand(0.5)
    centre = hand.mean(0)
    slow = crop_hand(render_depth(hand, FOCAL, CENTRE, SIZE), 0.001, pixels(centre), centre[2], FOCAL, MIRROR)
    assert (np.abs(render_crop(hand).astype(int) - slow) > 4).mean() < 0.02


def test_fingers_are_labelled_in_order_and_the_skeleton_gives_the_same_labels():
    hand = open_hand(0.5)
    crop, mask = render_parts(hand)
    assert np.array_equal(mask > 0, crop > 0)
    rows, columns = np.array([np.argwhere(mask == region).mean(0) for region in range(len(REGIONS))]).T
    assert (np.diff(columns[REGIONS.index("thumb") :]) > 0).all()
    assert rows[REGIONS.index("forearm")] > rows[REGIONS.index("palm")] > rows[REGIONS.index("middle")]
    assert (label_parts(hand, crop) == mask)[crop > 0].mean() > 0.93


@pytest.mark.filterwarnings("error")
def test_degenerate_hands_are_harmless():
    assert render_crop(np.zeros((22, 3), np.float32)) is None
    assert render_crop(open_hand(-0.5)) is None
    assert render_depth(open_hand(0.5)[[WRIST] * 22], FOCAL, CENTRE, SIZE).any()
    assert not render_depth(open_hand(0.5) + np.float32([9, 0, 0]), FOCAL, CENTRE, SIZE).any()


def test_crops_resemble_real_ones(data):
    overlaps, offsets = [], []
    for line in (data / "shrec17/train_gestures.txt").read_text().splitlines()[::50]:
        folder = data / "shrec17/gesture_{}/finger_{}/subject_{}/essai_{}".format(*line.split())
        hand = from_dhg(np.loadtxt(folder / "skeletons_world.txt", max_rows=1).reshape(22, 3))
        depth, centre = cv2.imread(str(folder / "0_depth.png"), cv2.IMREAD_UNCHANGED), hand.mean(0)
        real = crop_hand(depth, 0.001, dhg_pixels(centre), centre[2], DHG_FOCAL_PX, MIRROR)
        if real is not None:
            drawn = render_crop(hand, forearm_m=0)
            both = (real > 0) & (drawn > 0)
            overlaps.append(both.sum() / ((real > 0) | (drawn > 0)).sum())
            offsets.extend(real[both].astype(int) - drawn[both])
    assert np.median(overlaps) > 0.55
    assert abs(np.median(offsets)) < 5
