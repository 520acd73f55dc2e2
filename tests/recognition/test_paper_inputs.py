import numpy as np
import pytest

from handcue.hand.skeleton import PALM, TIPS, WRIST, norm
from handcue.recognition.papers import depth, skeleton
from handcue.recognition.papers.alignment import BASE_JOINTS, REFERENCE, normalise_skeleton, rigid_fit
from handcue.recognition.papers.streams import STREAMS, edge_padded, equal_steps
from handcue.synthetic.kinematics import X, Z, rotation

TURN = np.asarray(rotation(X, 30) @ rotation(Z, 70), np.float32)
QUARTER_TURN = np.float32([[0, -1, 0], [1, 0, 0], [0, 0, 1]])


def moving(*steps):
    return REFERENCE + np.float32(steps)[:, None]


def test_the_reference_hand_fills_the_unit_sphere_about_its_palm():
    assert not REFERENCE[PALM].any() and norm(REFERENCE).max() == pytest.approx(1)


def test_a_known_rotation_and_shift_are_found():
    found, shift = rigid_fit(REFERENCE[BASE_JOINTS], REFERENCE[BASE_JOINTS] @ TURN.T + (1, 2, 3))
    np.testing.assert_allclose(found, TURN, atol=1e-5)
    np.testing.assert_allclose(shift, (1, 2, 3), atol=1e-5)


def test_a_mirror_image_gets_the_best_proper_rotation():
    box = np.float32([[3, 0, 0], [0, 2, 0], [0, 0, 1]])
    points = np.vstack([box, -box])
    found, _ = rigid_fit(points, points * (1, 1, -1) @ TURN.T)
    np.testing.assert_allclose(found, TURN, atol=1e-5)


def test_normalisation_undoes_the_camera_and_the_size_of_the_hand():
    clip = moving((0, 0, 0), (0.5, 0, 0), (1, 1, 0))
    np.testing.assert_allclose(normalise_skeleton(0.1 * clip @ TURN + 0.4), clip, atol=1e-3)


def test_the_turn_to_the_first_pose_takes_the_swipe_with_it():
    lying = REFERENCE @ QUARTER_TURN.T
    swipe_right = np.stack([lying, lying + np.float32([1, 0, 0])])
    for turn, expected in (True, (0, -1, 0)), (False, (1, 0, 0)):
        np.testing.assert_allclose(
            skeleton.direction(normalise_skeleton(swipe_right, turn))[1], expected, atol=1e-4
        )


def test_features_of_the_world_coordinates_keep_the_swipe_and_the_place():
    lying = REFERENCE @ QUARTER_TURN.T
    swipe_right = np.stack([lying, lying + np.float32([1, 0, 0])])
    np.testing.assert_allclose(STREAMS["mlf_world_motion"].compute(swipe_right)[1, :3], (1, 0, 0), atol=1e-6)
    palms = STREAMS["mlf_world_points"].compute(swipe_right)[:, PALM]
    np.testing.assert_allclose(palms, [(0, 0, -5), (10, 0, -5)], atol=1e-5)


def test_direction_is_a_unit_step_and_zero_at_rest():
    found = skeleton.direction(moving((0, 0, 0), (3, 4, 0), (3, 4, 0)))
    np.testing.assert_allclose(found, [(0, 0, 0), (0.6, 0.8, 0), (0, 0, 0)], atol=1e-6)


def test_rotation_is_the_cosine_between_wrist_and_palm():
    hand = REFERENCE.copy()
    hand[WRIST], hand[PALM] = (2, 0, 0), (1, np.sqrt(3), 0)
    assert skeleton.rotation(hand) == pytest.approx([0.5])


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_the_major_axes_turn_with_the_hand_and_never_flip(degrees):
    hand, turn = REFERENCE * np.float32([0.1, 1, 1]), np.asarray(rotation(Z, degrees) @ TURN, np.float32)
    along, across, out_of_the_palm = (0, 1, 0), (1, 0, 0), (0, 0, -1)
    np.testing.assert_allclose(
        skeleton.major_axes(hand @ turn), [along, across, out_of_the_palm] @ turn, atol=0.02
    )


def test_skeleton_shape_is_231_displacements_and_1540_angles():
    hand = REFERENCE.copy()
    hand[:4] = (0, 0, 0), (1, 0, 0), (1, 2, 0), (2, 1, 0)
    found = skeleton.skeleton_shape(np.stack([REFERENCE, hand]))[1]
    displacements, cosines = (
        found[: 3 * 231].reshape(231, 3),
        dict(zip(skeleton.TRIPLES, found[3 * 231 :], strict=True)),
    )
    assert len(cosines) == 1540
    np.testing.assert_allclose(
        displacements[[0, 1, 21, -1]], [(1, 0, 0), (1, 2, 0), (0, 2, 0), hand[TIPS[-1]] - hand[-2]]
    )
    assert [cosines[0, 1, 2], cosines[0, 1, 3], cosines[1, 2, 3]] == pytest.approx(
        [0, 0.5**0.5, -(0.5**0.5)], abs=1e-5
    )


@pytest.mark.filterwarnings("error")
def test_a_collapsed_hand_gives_finite_features():
    joints = normalise_skeleton(np.zeros((3, 22, 3), np.float32))
    assert np.isfinite(skeleton.motion(joints)).all() and np.isfinite(skeleton.skeleton_shape(joints)).all()


def test_depth_loses_specks_and_what_is_far_from_the_mode_but_keeps_a_finger():
    crop = np.zeros((40, 40), np.uint8)
    crop[20:30, 10:20], crop[10:20, 10:12], crop[3, 30], crop[34:, 34:] = 150, 169, 150, 20
    expected = np.zeros_like(crop)
    # The finger is 18 mm nearer, which is a fifth of the threshold.
    expected[20:30, 10:20], expected[10:20, 10:12] = 128, 128 + 127 // 5
    assert np.array_equal(depth.about_mode(crop), expected)


def test_hsfe_centres_on_the_middle_of_the_sorted_depths():
    crop = np.zeros((40, 40), np.uint8)
    crop[:10, :4] = np.array([5, 5, 110, 110, 120, 120, 130, 130, 200, 250])[:, None]
    found = depth.about_middle(crop)[:10, 0]
    assert found[4] == 128 and list(found > 0) == [False] * 2 + [True] * 7 + [False]


@pytest.mark.parametrize("normalise", [depth.about_mode, depth.about_middle])
def test_crops_are_normalised_each_by_itself(normalise):
    crops = np.random.default_rng(0).integers(256, size=(2, 3, 40, 40), dtype=np.uint8) // 40 * 40
    crops[0, 1] = 0
    assert np.array_equal(normalise(crops), [[normalise(crop) for crop in clip] for clip in crops])
    assert not normalise(crops)[0, 1].any()


def test_a_short_clip_is_padded_with_its_ends_and_a_long_one_loses_frames():
    assert list(np.rint(30 * edge_padded(1, 1 + 10 / 30))) == [30] * 32 + list(range(30, 41)) + [40] * 32
    for rng in None, np.random.default_rng(0):
        frames = np.rint(30 * edge_padded(0, 4, rng))
        assert len(frames) == 75 and np.diff(frames).min() >= 1 and 0 <= frames[0] < frames[-1] <= 120


def test_training_moves_the_first_frame_and_keeps_the_steps_equal():
    times = equal_steps(2, 4, np.random.default_rng(0))
    assert len(times) == 32 and 2 < times[0] < times[-1] <= 4 and np.ptp(np.diff(times)) < 1e-9
