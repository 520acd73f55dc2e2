"""A timeline of key poses, and the dice that vary it."""

from dataclasses import dataclass

import numpy as np

from handcue.hand.skeleton import TIPS, Joints, Seconds, norm
from handcue.recognition.events import Fingers
from handcue.synthetic.kinematics import (
    ATTITUDE,
    CURL,
    FINGERING,
    KNUCKLE,
    PLACE,
    POSE_SIZE,
    SPREAD,
    Build,
    Pose,
    joints_of,
)


@dataclass(frozen=True)
class Stroke:
    """The part of a movement that is the gesture."""

    label: str
    start: float
    end: float
    fingers: Fingers | None = None


class Performer:
    """With no random generator, every choice is the plainest: the middle of a range, the first option."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng = rng
        self.build = Build(self.between(0.078, 0.102), self.between(0.85, 1.15), self.between(0.88, 1.12))
        self.home = np.array([self.between(-0.18, 0.18), self.between(-0.2, 0.08), self.between(0.35, 0.85)])
        self.sloppiness = self.pick(0, 1, 1) * self.between(0, 1)
        """How much of `slop` each stroke gets."""
        self.patience = self.pick(1, 1, 0.3) * self.between(0.4, 1.2)
        """Scales the pauses of an errand."""
        self.t = 0.0
        self.pose: Pose = np.zeros(POSE_SIZE)
        self.strokes: list[Stroke] = []
        self.from_rest = False
        """Whether the hand has just come from its rest, and goes straight back after the next gesture."""
        self._first: Pose | None = None
        self._moves: list[tuple[float, float, Pose]] = []

    def between(self, low: float, high: float) -> float:
        return self._rng.uniform(low, high) if self._rng else (low + high) / 2

    def chance(self, probability: float) -> bool:
        return self.between(0, 1) < probability

    def pick[Option](self, *options: Option) -> Option:
        return options[self._rng.integers(len(options)) if self._rng else 0]

    @property
    def has_begun(self) -> bool:
        return self._first is not None

    def wait(self, seconds: float) -> None:
        self.t += seconds

    def move(self, change: Pose, seconds: float) -> None:
        """Start to change the pose. Moves add up, so a negative `wait` lets them flow into each other."""
        self._moves.append((self.t, seconds, change))
        self.pose = self.pose + change
        self.t += seconds

    def settle(self, pose: Pose) -> None:
        """Take up a pose too slowly for it to be a gesture. The first pose is there from the start."""
        if self._first is None:
            self._first = self.pose = pose
            return
        before, after = joints_of(np.stack([self.pose, pose]), self.build)
        palms = float(norm(after - before)[TIPS].max()) / self.build.palm_m
        change = pose - self.pose
        effort = max(palms, np.abs(change[FINGERING]).max() / 45, np.abs(change[ATTITUDE]).max() / 35)
        self.move(change, self.between(0.4, 0.8) + self.between(0.8, 1.3) * effort)

    def reach(self, pose: Pose, seconds: float, looseness: float = 1.0) -> None:
        """Take up a pose briskly. Arm, wrist and fingers each keep their own time, so the path bends."""
        began, change = self.t, pose - self.pose
        for part in (*PLACE, *ATTITUDE, FINGERING):
            lead, lag = (looseness * self.pick(0.15, 0.15, 0.4) * self.between(0, seconds) for _ in range(2))
            self.t, own = began + lead, np.zeros(POSE_SIZE)
            own[part] = change[part]
            self.move(own, seconds - lead - lag)
        self.t = began + seconds

    def get_ready(self, pose: Pose, flows: bool = False) -> None:
        """Take up a gesture's first pose. `flows` allows the gesture to follow with no pause."""
        if self.from_rest:
            self.reach(pose, self.between(0.3, 0.5 + 0.6 * self.patience))
            self.wait(self.between(-0.12 if flows else 0.03, self.patience * self.pick(0.3, 0.3, 1.1)))
        else:
            self.settle(pose)
            self.wait(self.between(0.15, 1.3))

    def slop(self) -> Pose:
        """What else changes during a stroke, though it is no part of the gesture."""
        change = np.zeros(POSE_SIZE)
        change[PLACE] = [self.between(-0.03, 0.03) for _ in PLACE]
        change[ATTITUDE] = [self.between(-22, 22) for _ in ATTITUDE]
        for angles in KNUCKLE, CURL:
            change[angles] = self.between(-12, 22) + np.array([self.between(-7, 7) for _ in angles])
        change[SPREAD] = self.between(-0.5, 0.5)
        return self.sloppiness * change

    def at_home(self) -> Pose:
        pose = np.zeros(POSE_SIZE)
        pose[PLACE] = self.home + [self.between(-0.03, 0.03) for _ in PLACE]
        return pose

    def poses(self, times: Seconds) -> Pose:
        poses = np.tile(self.pose if self._first is None else self._first, (len(times), 1))
        for start, seconds, change in self._moves:
            share = np.clip((times - start) / seconds, 0, 1)
            # A blend of a cosine and the minimum-jerk profile of human reaching.
            eased = (share**3 * (10 - 15 * share + 6 * share**2) + (1 - np.cos(np.pi * share)) / 2) / 2
            poses += eased[:, None] * change
        return poses

    def joints(self, times: Seconds) -> Joints:
        return joints_of(self.poses(times), self.build)
