"""Gestures that no bundle knows, on the synthetic hand. None of this is evidence of accuracy."""

import numpy as np

from handcue.hand.axes import project, reflect
from handcue.hand.frame import Frame, Hand
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Tuning, spot
from handcue.synthetic import postures
from handcue.synthetic.kinematics import (
    CURL,
    KNUCKLE,
    PITCH,
    ROLL,
    SPREAD,
    THUMB_TUCK,
    TWIST,
    X,
    Y,
    joints_of,
)
from handcue.synthetic.performer import Performer
from handcue.synthetic.postures import pose_of


def shape(stretched, thumb_out=False, roll=0, twist=0, spread=1.0):
    pose = pose_of({PITCH: 10, ROLL: roll, TWIST: twist, SPREAD: spread, THUMB_TUCK: 0 if thumb_out else 1})
    pose[KNUCKLE] = [5 if finger == "|" else 75 for finger in stretched]
    pose[CURL] = [5 if finger == "|" else 100 for finger in stretched]
    return pose


VICTORY, HORNS, POINTING = shape("||..", spread=1.3), shape("|..|"), shape("|...")
RELAXED = postures.relaxed(Performer()) + pose_of({PITCH: 20})


def begin(fingers=RELAXED):
    performer = Performer()
    performer.settle(performer.at_home() + fingers)
    performer.wait(0.6)
    return performer


def take_up(performer, fingers, seconds=0.4):
    change = fingers - performer.pose
    change[:3] = 0
    performer.move(change, seconds)


def circle(performer, turn=1, size=1.0, turns=1):
    """Clockwise for a turn of 1."""
    angles = np.linspace(0, 2 * np.pi * turns, 12 * turns + 1)
    points = 0.07 * size * np.stack([turn * np.sin(angles), np.cos(angles)], 1)
    for x, y in np.diff(points, axis=0):
        performer.move(pose_of({X: x, Y: y}), 0.3 * size)
        performer.wait(-0.2 * size)
    performer.wait(1.0)
    return performer


def show(performer, fingers, seconds=1.2):
    take_up(performer, fingers)
    performer.wait(seconds)
    take_up(performer, RELAXED)
    performer.wait(1.0)
    return performer


def film(performer, left=False, fps=30, seed=0):
    times = np.arange(0, performer.t, 1 / fps)
    joints = performer.joints(times) + np.random.default_rng(seed).normal(0, 0.0005, (len(times), 22, 3))
    joints = (reflect(joints) if left else joints).astype(np.float32)
    side = "left" if left else "right"
    return [Frame(t, (Hand(project(j), side=side),)) for t, j in zip(times.tolist(), joints, strict=True)]


def circles(turn=1):
    return [film(circle(begin(POINTING), turn, size), seed=n) for n, size in enumerate((0.85, 1.0, 1.2))]


def showings(fingers):
    return [film(show(begin(), fingers + pose_of({ROLL: roll})), seed=n) for n, roll in enumerate((-8, 0, 8))]


def still_joints(fingers):
    performer = begin(fingers)
    return project(joints_of(performer.pose[None], performer.build))[0]


def labels(bundle, frames, taught=None, **tuning):
    events = spot(bundle, frames, Tuning(**tuning), taught)
    return [event.label for event in events if isinstance(event, Gesture)]
