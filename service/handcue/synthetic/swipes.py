"""The four straight swipes, from the arm, the wrist or the fingers."""

import numpy as np

from handcue.synthetic import postures
from handcue.synthetic.kinematics import ATTITUDE, CURL, KNUCKLE, PITCH, ROLL, TWIST, YAW, Pose, X, Y, Z
from handcue.synthetic.performer import Performer
from handcue.synthetic.postures import pose_of
from handcue.synthetic.strokes import DIRECTIONS, any_fingering, there_and_back


def swipe(p: Performer, label: str) -> None:
    axis, sign = DIRECTIONS[label]
    fingering, fingers = any_fingering(p)
    style = p.pick(*["arm", "wrist", "sweep"] * 3, "fingers", "wiper" if axis == X else "wrist")
    travel = p.between(0.09, 0.38 if axis == X else 0.26) if style == "arm" else p.between(0, 0.09)
    travel *= 2.6 if style == "sweep" else 1
    change = pose_of({axis: sign * travel, Z: p.between(-0.2, 0.2) * travel})
    change[Y if axis == X else X] = p.between(-0.25, 0.25) * travel
    turn = YAW if axis == X else PITCH
    if style == "arm":
        attitude = postures.any_attitude(p)
        change[p.pick(turn, ROLL) if axis == X else turn] = -sign * p.pick(0.2, 1) * p.between(0, 40)
    elif style == "sweep":
        attitude, turned = _sweep(p, axis, sign)
        change += turned
    elif style == "wiper":
        attitude = postures.upright(p)
        change[ROLL] = -sign * p.between(30, 65)
        change[X] += sign * p.between(0.02, 0.1)
    elif axis == X:
        attitude = pose_of({PITCH: p.between(35, 100), TWIST: p.pick(90, 90, 50, 15) + p.between(-20, 15)})
        change[YAW] = -sign * (p.between(45, 115) if style == "wrist" else p.between(15, 55))
    else:
        attitude = pose_of({PITCH: p.between(15, 95), TWIST: p.between(-15, 30), YAW: p.between(-15, 35)})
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
    elif style == "sweep":
        centred = change * p.between(0, 0.6)
        centred[ATTITUDE] = 0
    else:
        change[turn] *= 1.8 if style == "fingers" else 1
        centred = change * p.between(0, 0.6)
    seconds = p.between(0.14, 0.42) + p.between(0, 1.6) * travel
    # Someone who doubts the camera swipes slowly, but far.
    if style == "arm" and travel > 0.15 and p.chance(0.45):
        seconds = travel / p.between(0.1, 0.24)
    elif style == "sweep" and travel > 0.06 and p.chance(0.45):
        seconds = p.between(0.5, 1.15)
    there_and_back(p, label, fingers, fingering + attitude - centred, change, seconds)


def _sweep(p: Performer, axis: int, sign: int) -> tuple[Pose, Pose]:
    """The first attitude and its change, for a stroke of arm and wrist together."""
    if axis == X:
        facing = {PITCH: p.between(10, 70), YAW: -p.between(0, 45), ROLL: -p.between(-5, 30)}
        across = {PITCH: p.between(30, 95), YAW: p.between(30, 85), ROLL: p.between(0, 35)}
        facing[TWIST], across[TWIST] = p.between(0, 80), p.between(30, 100)
    else:
        facing = {PITCH: p.between(-20, 30), YAW: p.between(-10, 20), TWIST: p.between(-10, 25)}
        across = {PITCH: p.between(55, 130), YAW: p.between(-10, 35), TWIST: p.between(-10, 35)}
    first, last = (pose_of(angles) for angles in (facing, across)[::-sign])
    return first, last - first
