"""A hand that leaves its rest or its talk for one thing, and goes straight back."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from handcue.synthetic import postures
from handcue.synthetic.kinematics import CURL, KNUCKLE, PITCH, ROLL, TWIST, YAW, Pose, X, Y, Z
from handcue.synthetic.performer import Performer
from handcue.synthetic.postures import pose_of


@contextmanager
def errand(p: Performer) -> Iterator[None]:
    """What is done inside starts with a reach. Were only idle hands to reach, that would be their sign."""
    lively = p.chance(0.25)
    rest = p.at_home() + (postures.relaxed(p) + postures.any_attitude(p) if lively else _rest(p))
    found_late = not p.has_begun and p.chance(0.5)
    p.settle(rest)
    if lively:
        gesticulate(p, p.pick(2, 3, 5))
    else:
        p.wait(-p.between(0, 0.3) if found_late else p.between(0.1, 1.2))
    p.from_rest = True
    yield
    p.from_rest = False
    p.reach(p.at_home() + _rest(p) if p.chance(0.3) else rest, p.between(0.3, 0.6 + 0.4 * p.patience))
    if lively:
        gesticulate(p, p.pick(0, 2, 3))
    p.wait(p.between(0.8, 1.3))


def change_rest(p: Performer) -> None:
    """From the desk to the chin to a cup, briskly, and with a rub or a scratch here and there."""
    p.settle(p.at_home() + _rest(p))
    for _ in range(p.pick(1, 2, 3)):
        p.wait(p.between(0.1, 0.9))
        p.reach(p.at_home() + _rest(p), p.between(0.35, 1.0))
        rub = pose_of(
            {X: p.between(-0.025, 0.025), Y: p.between(-0.025, 0.025), int(KNUCKLE[0]): p.between(0, 20)}
        )
        for index in range(p.pick(0, 0, 3, 6)):
            p.move(rub * (-1) ** index, p.between(0.12, 0.25))
    p.wait(p.between(0.8, 1.3))


def gesticulate(p: Performer, moves: int) -> None:
    """Arm, wrist and fingers all keep moving at once, with no clean stroke."""
    base, vigour, pace = p.pose, p.between(0.5, 1.3), p.between(0.35, 0.8)
    for _ in range(moves):
        offset = pose_of({axis: p.between(-0.05, 0.05) for axis in (X, Y, Z)})
        offset[[ROLL, YAW, PITCH, TWIST]] = [p.between(-reach, reach) for reach in (12, 18, 22, 22)]
        offset[KNUCKLE], offset[CURL] = ([p.between(0, 28) for _ in KNUCKLE] for _ in range(2))
        seconds = pace * p.between(0.8, 1.5)
        p.move(base + vigour * offset - p.pose, seconds)
        p.wait(-seconds * p.between(0.15, 0.45))


def _rest(p: Performer) -> Pose:
    """From home: on a desk or lap, holding something in front, or at the chin."""
    low = pose_of({X: p.between(-0.22, 0.15), Y: -p.between(0.03, 0.25), Z: p.between(-0.05, 0.25)})
    front = pose_of({X: -p.between(0, 0.25), Y: p.between(-0.15, 0.03), Z: p.between(-0.05, 0.2)})
    chin = pose_of({X: -p.between(0.05, 0.25), Y: p.between(-0.03, 0.15), Z: p.between(0.05, 0.3)})
    posture, place = p.pick(
        *[(postures.limp, low)] * 4, *[(postures.across, front)] * 2, (postures.inwards, chin)
    )
    return np.asarray(posture(p) + place)
