"""MLF-LSTM's skeleton normalisation (3.3)."""

import numpy as np

from handcue.hand.skeleton import FINGERS, JOINT_COUNT, PALM, WRIST, Floats, Joints, norm, with_palm

BASE_JOINTS = np.array([WRIST, PALM, *FINGERS[:, 0]])


def in_unit_sphere(hand: Joints) -> Joints:
    """Eq. 4 to 6: the palm at the origin, and the farthest joint at a distance of 1."""
    centred = hand - hand[PALM]
    return np.asarray(centred / norm(centred).max(), np.float32)


def _open_hand() -> Joints:
    """A flat right hand that faces the camera: each finger's degrees from upright, and its joints' reach."""
    angles = np.radians([-50, -17, 0, 14, 28])[:, None]
    reach_mm = np.array(
        [
            [35, 70, 100, 125],
            [88, 128, 152, 172],
            [88, 132, 160, 182],
            [83, 123, 149, 170],
            [78, 110, 129, 148],
        ]
    )
    joints = np.zeros((JOINT_COUNT, 3))
    joints[FINGERS, 0], joints[FINGERS, 1] = reach_mm * np.sin(angles), reach_mm * np.cos(angles)
    return with_palm(joints)


REFERENCE = in_unit_sphere(_open_hand())


def rigid_fit(points: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Eq. 7 to 16: R (..., 3, 3) and t (..., 3) such that R x + t is nearest to the target, for (..., n, 3).

    Eq. 13 takes the SVD of a reflection, whose axes are arbitrary. The one to flip is the covariance's last.
    """
    centre, target_centre = points.mean(-2), target.mean(-2)
    covariance = (points - centre[..., None, :]).swapaxes(-1, -2) @ (target - target_centre[..., None, :])
    u, _, vt = np.linalg.svd(covariance)
    vt[..., 2, :] *= np.sign(np.linalg.det(u @ vt))[..., None]
    rotation = (u @ vt).swapaxes(-1, -2)
    return rotation, target_centre - (rotation @ centre[..., None])[..., 0]


def normalise_skeleton(joints: Joints, turn: bool = True) -> Joints:
    """(..., frames, 22, 3), all moved by what lays the first frame's base joints on the reference's.

    Without `turn` the hand is only moved and scaled, so that a swipe keeps its direction.
    """
    base, target = joints[..., 0, BASE_JOINTS, :], REFERENCE[BASE_JOINTS]
    scale = (_spread(target) / (_spread(base) + 1e-6))[..., None, None]
    rotation, shift = rigid_fit(scale * base, target)
    if not turn:
        rotation, shift = np.eye(3, dtype=np.float32), target.mean(0) - (scale * base).mean(-2)
    points = joints.reshape(*joints.shape[:-3], -1, 3) @ (scale * rotation.swapaxes(-1, -2))
    return np.asarray(points + shift[..., None, :], np.float32).reshape(joints.shape)


def _spread(points: Floats) -> Floats:
    return np.asarray(norm(points - points.mean(-2, keepdims=True)).mean(-1))
