"""The 14 gestures in the many ways that people make them, with wind-ups, returns and repeats."""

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
    TWIST,
    YAW,
    Pose,
    X,
    Y,
    Z,
    joints_of,
)
from handcue.synthetic.performer import Performer, Stroke
from handcue.synthetic.postures import pose_of

_DIRECTIONS = {"swipe_right": (X, 1), "swipe_left": (X, -1), "swipe_up": (Y, 1), "swipe_down": (Y, -1)}


def perform(p: Performer, label: str) -> None:
    GESTURES[label](p, label)


def follow_up(p: Performer, labels: Collection[str]) -> None:
    """Another of these gestures, straight from the pose that the last one left the hand in."""
    label = p.pick(*_DIRECTIONS, *_DIRECTIONS, "grab")
    if label not in labels:
        return
    if label == "grab":
        if p.pose[CURL].max() < 40 and p.pose[KNUCKLE].max() < 40:
            change = np.zeros_like(p.pose)
            change[FINGERING] = (postures.fist(p) - p.pose)[FINGERING]
            _there_and_back(p, label, "whole", None, change, p.between(0.15, 0.5), 2.0)
        return
    axis, sign = _DIRECTIONS[label]
    travel = p.between(0.08, 0.25)
    # Going back to where it came from would be a late return stroke.
    if sign * (p.pose[axis] - p.home[axis]) > -travel / 2:
        change = pose_of({axis: sign * travel, YAW if axis == X else PITCH: -sign * p.between(0, 45)})
        _there_and_back(p, label, None, None, change, p.between(0.16, 0.4) + p.between(0, 1) * travel)


def _fingering(p: Performer) -> tuple[Pose, Fingers | None]:
    kind = p.pick("open", "open", "open", "relaxed", "one", "one", "two")
    if kind in ("one", "two"):
        return (postures.pointing(p), "one") if kind == "one" else (postures.pointing(p, 2), None)
    return (postures.open_hand if kind == "open" else postures.relaxed)(p), "whole"


def _there_and_back(
    p: Performer,
    label: str,
    fingers: Fingers | None,
    start: Pose | None,
    change: Pose,
    seconds: float,
    longest_hold_s: float = 1.0,
) -> None:
    if start is not None:
        p.settle(p.at_home() + start)
    p.wait(p.between(0.15, 1.3))
    repeats = p.pick(1, 1, 1, 1, 1, 2, 3, 4)
    quick = repeats > 1 and p.chance(0.5)
    winds_up = longest_hold_s <= 1 and p.chance(0.3)
    for left in reversed(range(repeats)):
        stroke, duration = change * p.between(0.88, 1.08), seconds * p.between(0.85, 1.2)
        wind_up = stroke * (p.between(0.08, 0.35) if winds_up else 0)
        if winds_up:
            p.move(-wind_up, duration * p.between(0.7, 1.8))
            p.wait(p.between(-0.03, 0.15))
        began = p.t
        p.move(stroke + wind_up, duration)
        p.strokes.append(Stroke(label, began, p.t, fingers))
        if not left and p.chance(0.15):
            break
        p.wait(p.between(0, 0.15) if quick else p.pick(0.3, 0.7, 1.0, 1.4) * longest_hold_s * p.between(0, 1))
        # A quick series differs from a shake by its slower returns and the pause before each stroke.
        p.move(-stroke * p.between(0.8, 1.1), duration * p.between(1.35 if quick else 0.9, 2.2))
        p.wait(p.between(0.1, 0.35) if quick else p.between(0.7, 2.0) if left else 0)
    p.wait(p.between(0.5, 1.3))


def _swipe(p: Performer, label: str) -> None:
    axis, sign = _DIRECTIONS[label]
    fingering, fingers = _fingering(p)
    style = p.pick(
        "arm", "arm", "arm", "wrist", "wrist", "wrist", "fingers", "wiper" if axis == X else "wrist"
    )
    travel = p.between(0.09, 0.38 if axis == X else 0.26) if style == "arm" else p.between(0, 0.09)
    change = pose_of({axis: sign * travel, Z: p.between(-0.2, 0.2) * travel})
    change[Y if axis == X else X] = p.between(-0.25, 0.25) * travel
    turn = YAW if axis == X else PITCH
    if style == "arm":
        attitude = postures.any_attitude(p)
        change[p.pick(turn, ROLL) if axis == X else turn] = -sign * p.pick(0.2, 1) * p.between(0, 40)
    elif style == "wiper":
        attitude = postures.upright(p)
        change[ROLL] = -sign * p.between(30, 65)
        change[X] += sign * p.between(0.02, 0.1)
    elif axis == X:
        attitude = pose_of({PITCH: p.between(45, 100), TWIST: p.pick(90, 90, 50, 15) + p.between(-20, 15)})
        change[YAW] = -sign * (p.between(45, 115) if style == "wrist" else p.between(15, 55))
    else:
        attitude = pose_of({PITCH: p.between(45, 100), TWIST: p.between(-15, 30), YAW: p.between(-15, 35)})
        # An upward swipe is often a scoop, palm up.
        attitude[TWIST] += 140 if sign > 0 and p.chance(0.25) else 0
        change[PITCH] = -sign * (p.between(45, 100) if style == "wrist" else p.between(15, 50))
    # The fingers can add to the stroke only where the palm faces along it.
    bends = -sign * (np.sin if axis == X else np.cos)(np.radians(attitude[TWIST]))
    if style in ("wrist", "fingers") and abs(bends) > 0.6:
        free = fingering[CURL] < 60
        flexion = p.between(40, 75) if style == "fingers" else p.between(0, 30)
        flex = np.zeros_like(change)
        flex[KNUCKLE[free]], flex[CURL[free]] = flexion, flexion * p.between(0, 0.5)
        fingering = fingering + flex * (bends < 0)
        centred = change * p.between(0, 0.6)
        change = change + flex * np.sign(bends)
    else:
        change[turn] *= 1.8 if style == "fingers" else 1
        centred = change * p.between(0, 0.6)
    seconds = p.between(0.14, 0.42) + p.between(0, 1.6) * travel
    # Someone who doubts the camera swipes slowly, but far.
    if style == "arm" and travel > 0.15 and p.chance(0.45):
        seconds = travel / p.between(0.1, 0.24)
    _there_and_back(p, label, fingers, fingering + attitude - centred, change, seconds)


def _tap(p: Performer, label: str) -> None:
    fingering, fingers = _fingering(p)
    push = p.between(0.2, 0.4) * p.home[Z]
    change = pose_of({Z: -push, PITCH: p.pick(0.3, 1, 2) * p.between(-8, 30)})
    # People push either straight ahead or at the lens.
    change[[X, Y]] = -p.home[:2] * push / p.home[Z] * p.between(0.3, 1) + p.between(-0.02, 0.02)
    attitude = p.pick(postures.upright, postures.upright, postures.forward)(p)
    _there_and_back(p, label, fingers, fingering + attitude, change, p.between(0.2, 0.6))


def _grab(p: Performer, label: str) -> None:
    start = postures.open_hand(p)
    change = postures.fist(p) - start + pose_of({PITCH: p.between(-15, 20), Y: p.between(-0.02, 0.02)})
    change[Z] = p.pick(0, 0, 1) * p.between(0.03, 0.15)
    attitude = p.pick(postures.upright, postures.any_attitude)(p)
    _there_and_back(p, label, "whole", start + attitude, change, p.pick(1, 1, 2) * p.between(0.15, 0.6), 3.0)


def _pinch_or_expand(p: Performer, label: str) -> None:
    wide, closed = postures.open_hand(p), postures.pinched(p)
    wide += p.between(0, 0.4) * (postures.claw(p) - wide)
    fingers: Fingers = p.pick("whole", "one")
    if fingers == "one":
        rest = p.pick(postures.fist, postures.fist, postures.relaxed)(p)
        wide, closed = postures.only(1, wide, rest), postures.only(1, closed, rest)
    start, end = (wide, closed) if label == "pinch" else (closed, wide)
    change = end - start + pose_of({PITCH: p.between(-10, 10), Z: p.between(-0.03, 0.03)})
    attitude = p.pick(postures.upright, postures.any_attitude)(p)
    _there_and_back(p, label, fingers, start + attitude, change, p.between(0.15, 0.55), longest_hold_s=2.0)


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
        _there_and_back(p, label, fingers, fingering + start, change, p.between(0.2, 0.6))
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
    _there_and_back(p, label, fingers, start, change, p.pick(1, 1, 2.3) * p.between(0.35, 1.0))


def _draw(p: Performer, label: str, *outlines: Sequence[tuple[float, float]]) -> None:
    fingering, fingers = _fingering(p)
    size = p.between(0.045, 0.15)
    corners = np.array(p.pick(*outlines)) * (p.pick(1, -1) * p.between(0.7, 1.2), 1) * size
    corners += [[p.between(-0.15, 0.15) * size for _ in corner] for corner in corners]
    from_wrist = p.pick(0.0, 0.0, 1.0) * p.between(100, 250)
    poses = [pose_of({X: x, Y: y, YAW: -from_wrist * x, PITCH: -from_wrist * y}) for x, y in corners]
    attitude = postures.forward(p) if from_wrist else postures.any_attitude(p)
    pace = p.between(0.22, 0.8)
    # Some go to the first corner as briskly as they draw.
    approach = poses[0] * p.pick(0, 0, 1)
    p.settle(p.at_home() + fingering + attitude + poses[0] - approach)
    p.wait(p.between(0.15, 1.0))
    if approach.any():
        p.move(approach, pace * p.between(1, 1.5))
        p.wait(p.between(-0.1, 0.15))
    began = p.t
    for before, after in pairwise(poses):
        p.wait(p.between(-0.25, 0.15) * pace if before is not poses[0] else 0)
        p.move(after - before, pace * p.between(0.8, 1.2))
    p.strokes.append(Stroke(label, began, p.t, fingers))
    p.wait(p.between(0, 0.8))
    if p.chance(0.7):
        p.move(-poses[-1], pace * p.between(1, 2))
    p.wait(p.between(0.5, 1.2))


def _shake(p: Performer, label: str) -> None:
    fingering, fingers = _fingering(p)
    half_period = p.pick(0.6, 1.0, 1.0) * p.between(0.17, 0.36)
    reach = p.between(0.6, 1.4) * half_period / 0.25
    swing = reach * p.pick(
        pose_of({ROLL: -32, X: 0.05}), pose_of({ROLL: -8, X: 0.11}), pose_of({ROLL: -42, TWIST: -12})
    )
    p.settle(p.at_home() + fingering + p.pick(postures.upright, postures.upright, postures.any_attitude)(p))
    p.wait(p.between(0.1, 1.0))
    began, direction = p.t, p.pick(1, -1)
    swings = max(4, round(p.pick(1.0, 1.0, 1.0, 2.4) * p.between(0.8, 2.2) / half_period))
    for index in range(swings + 1):
        share = 0.5 if index in (0, swings) else p.between(0.9, 1.1)
        p.move(swing * share * direction * (-1) ** index, half_period * p.between(0.9, 1.1))
    p.strokes.append(Stroke(label, began, p.t, fingers))
    p.wait(p.between(0.6, 1.3))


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
    **dict.fromkeys(_DIRECTIONS, _swipe),
    "swipe_x": lambda p, label: _draw(p, label, _X_OUTLINES[0], *_X_OUTLINES),
    "swipe_plus": lambda p, label: _draw(p, label, *_PLUS_OUTLINES),
    "swipe_v": lambda p, label: _draw(p, label, [(-0.9, 1), (0, -1), (0.9, 1)]),
    "shake": _shake,
}
