"""The 14 gestures in the many ways that people make them."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from handcue.hand.skeleton import TIPS
from handcue.recognition.events import Fingers
from handcue.synthetic import postures
from handcue.synthetic.kinematics import (
    CURL,
    FINGERING,
    KNUCKLE,
    PITCH,
    PLACE,
    ROLL,
    SPREAD,
    TWIST,
    YAW,
    X,
    Y,
    Z,
    joints_of,
)
from handcue.synthetic.performer import Performer, Stroke
from handcue.synthetic.postures import pose_of
from handcue.synthetic.strokes import DIRECTIONS, any_fingering, linger, there_and_back
from handcue.synthetic.swipes import swipe


def perform(p: Performer, label: str) -> None:
    GESTURES[label](p, label)


def follow_up(p: Performer, labels: Collection[str]) -> None:
    """Another of these gestures, straight from the pose that the last one left the hand in."""
    label = p.pick(*DIRECTIONS, *DIRECTIONS, "grab")
    if label not in labels:
        return
    if label == "grab":
        if p.pose[CURL].max() < 40 and p.pose[KNUCKLE].max() < 40:
            change = np.zeros_like(p.pose)
            change[FINGERING] = (postures.fist(p) - p.pose)[FINGERING]
            there_and_back(p, label, "whole", None, change, p.between(0.15, 0.5), 2.0)
        return
    axis, sign = DIRECTIONS[label]
    travel = p.between(0.08, 0.25)
    # Going back to where it came from would be a late return stroke.
    if sign * (p.pose[axis] - p.home[axis]) > -travel / 2:
        change = pose_of({axis: sign * travel, YAW if axis == X else PITCH: -sign * p.between(0, 45)})
        there_and_back(p, label, None, None, change, p.between(0.16, 0.4) + p.between(0, 1) * travel)


def _tap(p: Performer, label: str) -> None:
    fingering, fingers = any_fingering(p)
    push = p.between(0.2, p.pick(0.4, 0.4, 0.55)) * p.home[Z]
    change = pose_of({Z: -push, PITCH: p.pick(0.3, 1, 2) * p.between(-8, 30)})
    # People push either straight ahead or at the lens.
    change[[X, Y]] = -p.home[:2] * push / p.home[Z] * p.between(0.3, 1) + p.between(-0.02, 0.02)
    attitude = p.pick(postures.upright, postures.upright, postures.forward)(p)
    seconds = p.between(0.2, 0.6) * p.pick(1, 1, 5 * push / p.home[Z])
    there_and_back(p, label, fingers, fingering + attitude, change, seconds)


def _grab(p: Performer, label: str) -> None:
    start = postures.open_hand(p)
    start += p.pick(0, 0, 1) * p.between(0, 0.6) * (postures.claw(p) - start)
    change = postures.fist(p) - start + pose_of({PITCH: p.between(-15, 20), Y: p.between(-0.02, 0.02)})
    change[Z] = p.pick(0, 0, 1) * p.between(0.03, 0.15)
    change[[Y, PITCH]] += p.pick(0, 0, 1) * np.array([p.between(-0.07, 0.03), p.between(-10, 35)])
    attitude = p.pick(postures.upright, postures.any_attitude)(p)
    there_and_back(p, label, "whole", start + attitude, change, p.pick(1, 1, 2) * p.between(0.15, 0.6), 3.0)


def _pinch_or_expand(p: Performer, label: str) -> None:
    wide, closed = postures.open_hand(p), postures.pinched(p)
    wide += p.between(0, 0.4) * (postures.claw(p) - wide)
    fingers: Fingers = p.pick("whole", "one")
    if fingers == "one":
        rest = p.pick(postures.fist, postures.fist, postures.relaxed)(p)
        wide, closed = postures.only(1, wide, rest), postures.only(1, closed, rest)
    elif label == "expand" and (p.from_rest or not p.has_begun) and p.pick(0, 0, 1, 1, 1):
        # Only a fist that was brought along: one that was made in view reopens with no event.
        wide, closed = postures.open_hand(p), postures.fist(p)
        wide[SPREAD] = p.between(0.9, 1.5)
    start, end = (wide, closed) if label == "pinch" else (closed, wide)
    change = end - start + pose_of({PITCH: p.between(-10, 10), Z: p.between(-0.03, 0.03)})
    attitude = p.pick(postures.upright, postures.any_attitude)(p)
    there_and_back(
        p, label, fingers, start + attitude, change, p.pick(1, 1, 1.7) * p.between(0.15, 0.55), 2.0
    )


def _rotate(p: Performer, label: str, sign: int) -> None:
    fingers: Fingers = p.pick("whole", "whole", "one")
    fingering = p.pick(postures.claw, postures.claw, postures.open_hand)(p)
    if fingers == "one":
        fingering = postures.only(1, postures.claw(p), postures.fist(p))
    if p.chance(0.3):
        # Quickly, from the attitude of a handshake to palm up or palm down.
        start = pose_of({PITCH: p.between(35, 100), TWIST: p.between(60, 115), YAW: p.between(-15, 25)})
        change = pose_of(
            {TWIST: -sign * p.between(75, 130), PITCH: p.between(-20, 20), YAW: p.between(-20, 20)}
        )
        there_and_back(p, label, fingers, fingering + start, change, p.between(0.2, 0.6))
        return
    angle = sign * p.between(55, 135)
    start = fingering + pose_of(
        {PITCH: p.between(15, 100), ROLL: p.between(0, 35) - angle * p.between(0.1, 0.7)}
    )
    change = pose_of({ROLL: angle})
    # The fingertips stay about the knob, which is what tells a turn from a wipe.
    before, after = joints_of(np.stack([start, start + change]), p.build)[:, TIPS].mean(1)
    change[PLACE] = (before - after) * p.between(0.25, 1)
    if p.chance(0.45):
        # About the forearm, wherever it points: a light bulb is turned with the hand upright.
        change = pose_of({TWIST: -sign * p.between(85, 200), ROLL: p.between(-20, 20)})
        attitude = {
            PITCH: p.pick(0.3, 1) * p.between(0, 90),
            ROLL: p.between(-15, 25),
            TWIST: p.between(25, 85),
        }
        start = fingering + pose_of(attitude) - change / 2
    there_and_back(p, label, fingers, start, change, p.pick(1, 1, 2.3) * p.between(0.35, 1.0))


def _draw(p: Performer, label: str, *outlines: Sequence[tuple[float, float]]) -> None:
    fingering, fingers = any_fingering(p)
    size = p.between(0.045, 0.15)
    corners = np.array(p.pick(*outlines)) * (p.pick(1, -1) * p.between(0.7, 1.2), 1) * size
    corners += [[p.between(-0.15, 0.15) * size for _ in corner] for corner in corners]
    from_wrist = p.pick(0.0, 0.0, 1.0) * p.between(100, 250)
    poses = [pose_of({X: x, Y: y, YAW: -from_wrist * x, PITCH: -from_wrist * y}) for x, y in corners]
    attitude = postures.forward(p) if from_wrist else postures.any_attitude(p)
    pace = p.pick(1, 1, 0.6) * p.between(0.22, 0.8)
    # Some go to the first corner as briskly as they draw.
    approach = poses[0] * (not p.from_rest and p.pick(0, 0, 1))
    p.get_ready(p.at_home() + fingering + attitude + poses[0] - approach)
    if approach.any():
        p.move(approach, pace * p.between(1, 1.5))
        p.wait(p.between(-0.1, 0.15))
    began = p.t
    for before, after in pairwise(poses):
        p.wait(p.between(-0.25, 0.15) * pace if before is not poses[0] else 0)
        p.move(after - before + p.slop() * size / 0.2, pace * p.between(0.8, 1.2))
    p.strokes.append(Stroke(label, began, p.t, fingers))
    if not p.from_rest and p.chance(0.7):
        p.wait(p.between(0, 0.8))
        p.move(-poses[-1], pace * p.between(1, 2))
    linger(p)


def _shake(p: Performer, label: str) -> None:
    fingering, fingers = any_fingering(p)
    half_period = p.pick(0.6, 1.0, 1.0) * p.between(0.17, 0.36)
    reach = p.between(0.6, 1.4) * half_period / 0.25
    swing = reach * p.pick(
        pose_of({ROLL: -32, X: 0.05}), pose_of({ROLL: -8, X: 0.11}), pose_of({ROLL: -42, TWIST: -12})
    )
    attitude = p.pick(postures.upright, postures.upright, postures.any_attitude)(p)
    trailing = p.slop()
    if p.chance(0.45):
        # An open hand that flutters about its own axis, or wags a little and fast.
        fingering, fingers, attitude = postures.open_hand(p), "whole", postures.upright(p)
        half_period = p.between(0.08, 0.2)
        swing = p.pick(
            pose_of({TWIST: p.between(25, 100), ROLL: p.between(-10, 25), YAW: p.between(-25, 25)}),
            pose_of({ROLL: -p.between(15, 40), X: p.between(0, 0.03), TWIST: p.between(-40, 40)}),
        )
        swing[PITCH] = p.pick(0, 1) * p.between(-40, 40)
        swing[KNUCKLE] = p.pick(0, 1) * p.between(-30, 30)
        attitude[PITCH] += abs(swing[PITCH]) / 2
        attitude[TWIST] += p.between(0, 0.4) * swing[TWIST]
    p.get_ready(p.at_home() + fingering + attitude, flows=True)
    began, direction = p.t, p.pick(1, -1)
    swings = max(4, round(p.pick(1.0, 1.0, 0.5, 2.4) * p.between(0.8, 2.2) / half_period))
    for index in range(swings + 1):
        share = 0.5 if index in (0, swings) else p.between(0.9, 1.1)
        signed, seconds = share * direction * (-1) ** index, half_period * p.between(0.9, 1.1)
        p.move(swing * signed + p.slop() / 4, seconds)
        # What lags half a swing behind makes the path a loop.
        p.wait(-seconds / 2)
        p.move(trailing * signed, seconds)
        p.wait(-seconds / 2)
    p.strokes.append(Stroke(label, began, p.t, fingers))
    linger(p)


_X_OUTLINES = ([(-1, 1), (1, -1), (1, 1), (-1, -1)], [(-1, 1), (1, -1), (-1, -1), (1, 1)])
_PLUS_OUTLINES = (
    *[[(0, 1), (0, -1), (-1, 0), (1, 0)], [(0, 1), (0, -1), (0, 0), (-1, 0), (1, 0)]] * 2,
    [(-1, 0), (1, 0), (0, 1), (0, -1)],
)

GESTURES: dict[str, Callable[[Performer, str], None]] = {
    "grab": _grab,
    "tap": _tap,
    "expand": _pinch_or_expand,
    "pinch": _pinch_or_expand,
    "rotate_cw": partial(_rotate, sign=-1),
    "rotate_ccw": partial(_rotate, sign=1),
    **dict.fromkeys(DIRECTIONS, swipe),
    "swipe_x": lambda p, label: _draw(p, label, _X_OUTLINES[0], *_X_OUTLINES),
    "swipe_plus": lambda p, label: _draw(p, label, *_PLUS_OUTLINES),
    "swipe_v": lambda p, label: _draw(p, label, [(-0.9, 1), (0, -1), (0.9, 1)]),
    "shake": _shake,
}
