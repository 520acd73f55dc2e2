import numpy as np

from handcue.recognition.features import FEATURES, WINDOW_FRAMES
from handcue.synthetic import postures
from handcue.synthetic.kinematics import X, Y, joints_of, rotation
from handcue.synthetic.performer import Performer

FINGERS, ATTITUDE = slice(0, 120), slice(120, 147)


def hand_frame(joints):
    return FEATURES["hand_frame"](joints.astype(np.float32), np.float32(1))


def test_in_the_hand_s_frame_a_turn_changes_the_attitude_and_no_finger():
    p = Performer()
    closing = joints_of(np.linspace(postures.open_hand(p), postures.fist(p), WINDOW_FRAMES), p.build)
    angles = np.linspace(0, 90, WINDOW_FRAMES)
    plain, turning = hand_frame(closing), hand_frame(closing @ rotation(X, angles) @ rotation(Y, angles))
    assert np.ptp(plain[:, FINGERS], 0).max() > 1
    np.testing.assert_allclose(turning[:, FINGERS], plain[:, FINGERS], atol=1e-3)
    assert np.abs(turning - plain)[:, ATTITUDE].max() > 1


def test_a_hand_that_is_one_point_has_finite_features():
    point = np.ones((WINDOW_FRAMES, 22, 3), np.float32)
    assert all(np.isfinite(compute(point, np.float32(1))).all() for compute in FEATURES.values())
