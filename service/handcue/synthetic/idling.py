"""What a hand does when it makes no gesture."""

import numpy as np

from handcue.synthetic import postures
from handcue.synthetic.errands import change_rest, errand, gesticulate
from handcue.synthetic.kinematics import (
    CURL,
    FINGERING,
    KNUCKLE,
    PITCH,
    PLACE,
    ROLL,
    THUMB_TUCK,
    TWIST,
    YAW,
    Pose,
    X,
    Y,
    Z,
)
from handcue.synthetic.performer import Performer
from handcue.synthetic.postures import pose_of


def idle(p: Performer) -> None:
    p.pick(
        _rest,
        _fidget,
        _fidget,
        _wander,
        _show_fingers,
        _show_fingers,
        _stand,
        _stand,
        _talk,
        _talk,
        *[_sign] * 4,
        *[_reposition] * 4,
        *[_shift_limply, change_rest] * 4,
        *[_present] * 10,
    )(p)


def _idle_pose(p: Performer) -> Pose:
    fingering = p.pick(
        *[postures.open_hand, postures.relaxed] * 2, postures.pointing, postures.any_shape, postures.any_shape
    )
    pose: Pose = p.at_home() + fingering(p) + postures.any_attitude(p)
    return pose


def _outside(p: Performer, sideways: float) -> Pose:
    """The way to where the arm rests: mostly below the picture."""
    return pose_of({
        X: p.between(-0.1, 0.25) + sideways, Y: -p.between(0.18, 0.4), Z: p.between(-0.05, 0.15),
        PITCH: p.between(0, 60), ROLL: p.between(-20, 30),
    })  # fmt: skip


def enter(p: Performer) -> None:
    """The tracker finds the hand when it is already on its way."""
    target, away = _idle_pose(p), _outside(p, p.pick(0, 0, 0, 0.2, -0.25))
    start = target + away
    if p.chance(0.65):
        _let_go(p, start)
    p.settle(start)
    seconds = p.pick(1, 1, 1.6) * p.between(0.45, 1.2)
    p.wait(-seconds * p.between(0.2, 0.65))
    p.move(target - start, seconds)
    p.wait(p.pick(1, 1, 3) * p.between(0, 0.6))


def _let_go(p: Performer, pose: Pose) -> None:
    """Where it rests, the hand hangs limp or holds something."""
    pose[FINGERING] = p.pick(postures.relaxed, postures.relaxed, postures.claw, postures.fist)(p)[FINGERING]
    pose[[Z, TWIST, YAW]] += p.between(0, 0.2), p.between(-20, 60), p.between(-20, 40)


def leave(p: Performer) -> None:
    away = p.pose + _outside(p, p.pick(0, 0, 0, 0.15, -0.25))
    if p.chance(0.65):
        _let_go(p, away)
    seconds = p.between(0.45, 1.2)
    p.move(away - p.pose, seconds)
    p.wait(-seconds * p.between(0.25, 0.6))


def _rest(p: Performer) -> None:
    p.settle(p.at_home() + postures.fist(p) + postures.any_attitude(p) if p.chance(0.15) else _idle_pose(p))
    p.wait(p.between(1, 8))


def _fidget(p: Performer) -> None:
    """Quick motions that are too small to be gestures."""
    p.settle(base := _idle_pose(p))
    for _ in range(p.pick(3, 5, 8)):
        offset = pose_of({axis: p.between(-0.011, 0.011) for axis in (X, Y, Z)})
        offset[[ROLL, YAW, PITCH, TWIST]] = [p.between(-5, 5) for _ in range(4)]
        if p.chance(0.5):
            finger = p.pick(0, 1, 2, 3)
            offset[KNUCKLE[finger]], offset[CURL[finger]] = p.between(0, 25), p.between(0, 25)
        p.move(base + offset - p.pose, p.between(0.2, 0.7))
        p.wait(p.between(0, 0.7))


def _wander(p: Performer) -> None:
    """Large motions that are too slow to be gestures."""
    for _ in range(3):
        p.settle(_idle_pose(p) + pose_of({axis: p.between(-0.06, 0.06) for axis in (X, Y, Z)}))
        p.wait(p.between(0, 0.8))


def drift(p: Performer) -> None:
    """The hand keeps its pose and moves straight, as in a swipe, but too slowly or too little."""
    nudge = p.chance(0.3)
    metres = p.between(0.01, 0.038) if nudge else p.pick(0.6, 1) * p.between(0.06, 0.17)
    heading = np.radians(p.pick(0, 90, 180, 270) + p.between(-25, 25))
    change = metres * pose_of({X: np.cos(heading), Y: np.sin(heading), Z: p.between(-0.3, 0.3)})
    change[p.pick(ROLL, YAW, PITCH)] = p.pick(0, 1) * p.between(-60, 60) * metres
    p.move(change, p.between(0.25, 0.9) if nudge else p.between(1, 1.7) * (0.3 + metres / 0.09))
    p.wait(p.between(0.4, 1.5))


def _reposition(p: Performer) -> None:
    p.settle(_idle_pose(p))
    p.wait(p.between(0.2, 2))
    for _ in range(p.pick(1, 2, 3)):
        drift(p)


def _shift_limply(p: Performer) -> None:
    """A hand that is only carried from place to place makes no swipe, however briskly it goes."""
    p.settle(p.at_home() + postures.limp(p))
    for _ in range(p.pick(1, 2, 3)):
        p.wait(p.between(0.3, 1.5))
        change = p.between(0, 0.7) * (postures.limp(p) - p.pose)
        heading = np.radians(p.pick(0, 90, 90, 180, 270, 270) + p.between(-45, 45))
        change[PLACE] = p.between(0.05, 0.2) * np.array(
            [np.cos(heading), np.sin(heading), p.between(-0.3, 0.3)]
        )
        p.move(change, p.between(0.3, 0.8))
    p.wait(p.between(0.8, 1.3))


def _present(p: Performer) -> None:
    """From a rest, the hand comes up to show some shape or only to be ready, and goes back."""
    fingering = p.pick(*[postures.any_shape] * 3, postures.relaxed, postures.pointing, postures.open_hand)
    shown = p.at_home() + fingering(p) + p.pick(postures.upright, postures.upright, postures.any_attitude)(p)
    with errand(p):
        p.get_ready(shown)
        p.wait(p.between(0.5, 1.8))


def _talk(p: Performer) -> None:
    p.settle(_idle_pose(p))
    gesticulate(p, p.pick(5, 9, 14))
    p.wait(p.between(0.5, 1))


def _sign(p: Performer) -> None:
    """Signing or handling things: brisk, but oblique, small and repeated, or with all changing at once."""

    def somewhere() -> Pose:
        turned = pose_of({ROLL: p.between(-15, 80), TWIST: p.pick(0, 1, 1) * p.between(0, 160)})
        return p.at_home() + postures.any_shape(p) + postures.any_attitude(p) + turned

    p.settle(somewhere())
    for _ in range(p.pick(1, 2, 3)):
        p.wait(p.between(0.1, 0.9))
        heading = np.radians(p.pick(0, 90, 180, 270) + p.between(35, 55))
        oblique = pose_of({X: np.cos(heading), Y: np.sin(heading), Z: p.between(-0.5, 1)})
        if p.chance(0.5):
            p.move(somewhere() + oblique * p.between(0.04, 0.16) - p.pose, p.between(0.3, 0.8))
            continue
        beat = p.pick(
            oblique * p.between(0.015, 0.05),
            pose_of({Y: p.between(-0.05, 0.05), PITCH: p.between(-20, 20)}),
            pose_of({Z: p.between(-0.04, 0.04), PITCH: p.between(-15, 15)}),
            pose_of({TWIST: p.between(-35, 35)}),
            pose_of({int(KNUCKLE[0]): p.between(10, 35), int(CURL[0]): p.between(0, 35)}),
        )
        seconds = p.between(0.12, 0.3)
        for index in range(p.pick(3, 4, 6, 9)):
            p.move(beat * (-1) ** index, seconds)
    p.wait(p.between(0.6, 1.2))


def _show_fingers(p: Performer) -> None:
    """Putting up a finger or three, from a fist or an open hand, is neither an expand nor a grab."""
    place = p.at_home() + p.pick(postures.upright, postures.any_attitude)(p)
    before = place + p.pick(postures.fist, postures.fist, postures.relaxed, postures.open_hand)(p)
    shown = place + postures.pointing(p, p.pick(1, 1, 3)) + pose_of({PITCH: p.between(-20, 10)})
    shown[THUMB_TUCK] = p.between(0.7, 1)
    p.settle(before)
    p.wait(p.between(0.1, 1))
    p.move(shown - before, p.between(0.15, 0.5))
    p.wait(p.between(0.8, 3))
    p.move(place + p.pick(postures.relaxed, postures.open_hand)(p) - shown, p.between(0.25, 0.7))
    p.wait(p.between(0.5, 1.2))


def _stand(p: Performer) -> None:
    """A standing person's arm hangs in view, swings, and goes up to be ready or to touch the head."""
    place = pose_of({X: p.between(0, 0.15), Y: -p.between(0.3, 0.5), Z: p.between(0.1, 0.3)})
    limp = pose_of({PITCH: p.between(145, 185), TWIST: p.between(0, 110), ROLL: p.between(-15, 15)})
    hanging = p.at_home() + place + limp + postures.relaxed(p)
    if p.has_begun:
        p.move(hanging - p.pose, p.between(0.7, 1.4))
    else:
        p.settle(hanging)
    for _ in range(p.pick(1, 2, 4)):
        swing = pose_of({X: p.between(-0.12, 0.12), Y: p.between(-0.03, 0.03), Z: p.between(-0.1, 0.1)})
        p.move(hanging + swing - p.pose, p.between(0.4, 1.0))
    if touches := p.chance(0.5):
        head = pose_of(
            {Y: p.between(0, 0.3), Z: p.between(0.1, 0.3), ROLL: p.between(10, 80), TWIST: p.between(70, 180)}
        )
        p.move(p.at_home() + head + postures.relaxed(p) - p.pose, p.between(0.5, 1.3))
        for _ in range(p.pick(0, 2, 4)):
            p.move(pose_of({X: p.between(-0.06, 0.06), Y: p.between(-0.06, 0.06)}), p.between(0.25, 0.7))
    p.move((hanging if touches else _idle_pose(p)) - p.pose, p.between(0.6, 1.3))
    p.wait(p.between(0.3, 1.2))
