"""Ways to hold the fingers and the hand. Each returns a pose that is zero in everything else."""

import numpy as np

from handcue.synthetic.kinematics import (
    CURL,
    KNUCKLE,
    PITCH,
    POSE_SIZE,
    ROLL,
    SPREAD,
    THUMB_PINCH,
    THUMB_TUCK,
    TWIST,
    YAW,
    Pose,
)
from handcue.synthetic.performer import Performer


def pose_of(values: dict[int, float]) -> Pose:
    pose = np.zeros(POSE_SIZE)
    pose[list(values)] = list(values.values())
    return pose


def _fingers(p: Performer, knuckle: float, curl: float, others: dict[int, float]) -> Pose:
    pose = pose_of(others)
    pose[KNUCKLE] = [knuckle + p.between(-6, 6) for _ in KNUCKLE]
    pose[CURL] = [max(curl + p.between(-6, 6), 0) for _ in CURL]
    return pose


def open_hand(p: Performer) -> Pose:
    return _fingers(p, p.between(-3, 18), p.between(0, 16), {SPREAD: p.between(0, 1.15)})


def relaxed(p: Performer) -> Pose:
    thumb = {SPREAD: p.between(0, 0.8), THUMB_TUCK: p.between(0, 0.3)}
    return _fingers(p, p.between(10, 35), p.between(10, 40), thumb)


def claw(p: Performer) -> Pose:
    thumb = {SPREAD: p.between(0.7, 1.4), THUMB_PINCH: p.between(0.1, 0.55)}
    return _fingers(p, p.between(15, 45), p.between(15, 45), thumb)


def fist(p: Performer) -> Pose:
    thumb = {SPREAD: p.between(0, 0.3), THUMB_TUCK: p.between(0.4, 1)}
    return _fingers(p, p.between(50, 90), p.between(85, 110), thumb)


def pinched(p: Performer) -> Pose:
    thumb = {SPREAD: p.between(-0.8, 0), THUMB_PINCH: p.between(0.9, 1)}
    return _fingers(p, p.between(48, 68), p.between(12, 38), thumb)


def only(count: int, pose: Pose, rest: Pose) -> Pose:
    """The first fingers as in `pose`, and the others as in `rest`."""
    mixed = pose.copy()
    for angles in (KNUCKLE, CURL):
        mixed[angles[count:]] = rest[angles[count:]]
    return mixed


def pointing(p: Performer, count: int = 1) -> Pose:
    return only(count, open_hand(p), fist(p)) + pose_of(
        {THUMB_TUCK: p.pick(1.0, 1.0, 0.1) * p.between(0.6, 1)}
    )


def any_shape(p: Performer) -> Pose:
    """Each finger by itself straight, bent or closed, as in counting, signing or holding something."""
    shape = p.pick(open_hand, fist, fist, claw, pinched)(p)
    for finger in zip(KNUCKLE, CURL, strict=True):
        if p.chance(0.45):
            shape[list(finger)] = p.pick(open_hand, open_hand, fist, fist, claw)(p)[list(finger)]
    shape[THUMB_TUCK] *= p.pick(1, 1, 0)
    shape[SPREAD] = p.pick(shape[SPREAD], p.between(0, 1.3))
    return shape


def upright(p: Performer) -> Pose:
    return pose_of({PITCH: p.between(-10, 45), ROLL: p.between(-15, 25), TWIST: p.between(-15, 30)})


def forward(p: Performer) -> Pose:
    return pose_of({PITCH: p.between(45, 95), YAW: p.between(-15, 25), TWIST: p.between(-10, 35)})


def edge_on(p: Performer) -> Pose:
    """As for a handshake, or more upright."""
    return pose_of({PITCH: p.between(10, 100), YAW: p.between(-10, 15), TWIST: p.between(45, 100)})


def any_attitude(p: Performer) -> Pose:
    return p.pick(upright, upright, forward, edge_on)(p)


def limp(p: Performer) -> Pose:
    """Fingers and attitude: drooping or closed, as on a desk, a mouse or a wheel."""
    attitude = pose_of({PITCH: p.between(65, 140), TWIST: p.between(-10, 70), YAW: p.between(-15, 45)})
    if p.chance(0.3):
        return np.asarray(fist(p) + p.pick(attitude, any_attitude(p)))
    return attitude + _half_closed(p)


def across(p: Performer) -> Pose:
    """Fingers and attitude: pointing across the body, as on the other arm, a cup or a handle."""
    attitude = pose_of({PITCH: p.between(45, 100), TWIST: p.between(40, 110), YAW: p.between(20, 85)})
    return attitude + _half_closed(p)


def inwards(p: Performer) -> Pose:
    """Fingers and attitude: the palm to one's own face."""
    attitude = pose_of({PITCH: p.between(-20, 25), TWIST: p.between(80, 180), ROLL: p.between(5, 55)})
    return attitude + _half_closed(p)


def _half_closed(p: Performer) -> Pose:
    loose = relaxed(p)
    return loose + p.between(0.15, 0.7) * (fist(p) - loose)
