"""A timeline of key poses, and the dice that vary it."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from handcue.hand.skeleton import TIPS, Joints, Seconds, norm
from handcue.recognition.events import Fingers
from handcue.synthetic.kinematics import ATTITUDE, FINGERING, PLACE, POSE_SIZE, Build, Pose, joints_of

Option = TypeVar("Option")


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
        self.t = 0.0
        self.pose: Pose = np.zeros(POSE_SIZE)
        self.strokes: list[Stroke] = []
        self._first: Pose | None = None
        self._moves: list[tuple[float, float, Pose]] = []

    def between(self, low: float, high: float) -> float:
        return self._rng.uniform(low, high) if self._rng else (low + high) / 2

    def chance(self, probability: float) -> bool:
        return self.between(0, 1) < probability

    def pick(self, *options: Option) -> Option:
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
