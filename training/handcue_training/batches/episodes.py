"""Replaying a lesson with other timing: at another speed, with pauses, returns and repeats."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from handcue.hand.skeleton import norm, palm_size
from handcue_training.datasets.lessons import AFTERMATH_S, Lesson, Mark

_CHUNK_S = (5.0, 11.0)
# The DHG performers are slower than people in front of a live system.
_LOG_SPEEDS = {"sequence": (-0.3, 0.6), "recording": (-0.35, 0.3), "synthetic": (-0.12, 0.15)}


@dataclass
class Episode:
    """A map from its own time to the lesson's, and the lesson's marks on its own time."""

    lesson: Lesson
    source: list[float]
    own: list[float] = field(default_factory=lambda: [0.0])
    marks: list[Mark] = field(default_factory=list)
    unknown: list[tuple[float, float]] = field(default_factory=list)
    leaves: bool = False
    """Whether the hand is gone after it, as against the episode being cut off."""
    keeps_amplitude: bool = False
    """Whether the hand's path must stay about as large as it is."""
    idle: bool = False
    """Whether it is recorded motion with no gesture in or before it, which stays so however it is turned."""

    def hold(self, seconds: float) -> None:
        self.source.append(self.source[-1])
        self.own.append(self.own[-1] + seconds)

    def cut(self, to: float) -> None:
        """The tracker finds the hand somewhere else, or takes another hand for it."""
        self.source.append(to)
        self.own.append(self.own[-1] + 1e-4)

    def play(self, until: float, speed: float) -> None:
        """Going backwards is a return stroke, which is no gesture."""
        origin, now = self.source[-1], self.own[-1]

        def when(t: float) -> float:
            return now + (t - origin) / speed

        if until > origin:
            for mark in self.lesson.marks:
                if origin < (mark.start + mark.end) / 2 and mark.end <= until + 0.25:
                    self.marks.append(
                        replace(mark, start=when(max(mark.start, origin)), end=when(min(mark.end, until)))
                    )
                elif mark.start < until and mark.end > origin:
                    self.unknown.append((when(mark.start), when(mark.end) + 0.5))
            self.unknown += [(when(a), when(b)) for a, b in self.lesson.unknown if a < until and b > origin]
        self.source.append(until)
        self.own.append(now + abs(until - origin) / speed)


def plan_episode(lesson: Lesson, rng: Generator) -> Episode:
    first, last = lesson.span
    kind = lesson.take.kind
    speed = float(np.exp(rng.uniform(*_LOG_SPEEDS[kind])))
    exact = [mark for mark in lesson.marks if mark.exact and first <= mark.start and mark.end <= last]
    mark = exact[rng.integers(len(exact))] if exact else None
    if mark and rng.random() < (0.06 if kind == "sequence" else 0.17):
        return _slow_motion(lesson, mark, rng)
    if mark and kind != "sequence" and rng.random() < 0.2:
        return _tight(lesson, mark, speed, rng)
    if kind == "synthetic":
        episode = Episode(lesson, [first], leaves=True, keeps_amplitude=True)
        episode.play(last, speed)
        return episode
    if last - first <= _CHUNK_S[1]:
        return _clip(lesson, speed, rng)
    return (rng.random() < 0.45 and _medley(lesson, speed, rng)) or _chunk(lesson, speed, rng)


def _tight(lesson: Lesson, mark: Mark, speed: float, rng: Generator) -> Episode:
    """A video cut close about its gesture, or a hand that the tracker finds only as it starts."""
    first, last = lesson.span
    start = max(mark.start + rng.uniform(-0.2, 0.15 * min(mark.end - mark.start, 1.5)), first)
    episode = Episode(lesson, [start], leaves=True, keeps_amplitude=lesson.take.kind == "synthetic")
    episode.play(min(mark.end + rng.uniform(0.15, rng.choice([0.4, AFTERMATH_S])), last), speed)
    return episode


def _slow_motion(lesson: Lesson, mark: Mark, rng: Generator) -> Episode:
    """A gesture that is shown slowly and steadily, as by someone who doubts the camera."""
    length = mark.end - mark.start
    start, end = mark.start + rng.uniform(-0.1, 0.2) * length, mark.end - rng.uniform(-0.1, 0.2) * length
    joints = lesson.trace["image"].at(np.linspace(start, end, 4))
    palms = float(norm(np.diff(joints, axis=0)).sum(0).max() / palm_size(joints).mean())
    # Only a large movement is still a gesture when it is slow.
    slowest_s = np.clip(1.35 * (palms - 0.3), 0.4, 2.3)
    seconds = max(end - start, rng.uniform(0.5, 1) * slowest_s)
    episode = Episode(lesson, [start], leaves=True, keeps_amplitude=True)
    if rng.random() < 0.3:
        episode.hold(rng.uniform(0.2, 1.5))
    began = episode.own[-1]
    episode.play(end, (end - start) / seconds)
    episode.marks, episode.unknown = [replace(mark, start=began, end=episode.own[-1])], []
    if rng.random() < 0.6:
        episode.hold(rng.uniform(0.3, 1.6))
    return episode


def _chunk(lesson: Lesson, speed: float, rng: Generator) -> Episode:
    first, last = lesson.span
    length = rng.uniform(*_CHUNK_S)
    start = rng.uniform(first - 2, last - length + 2)
    if lesson.marks and rng.random() < 0.5:
        start = lesson.marks[rng.integers(len(lesson.marks))].start - rng.uniform(0.3, length - 3)
    # A return stroke without the gesture before it would look like a gesture itself.
    for mark in lesson.marks:
        if mark.start - 0.3 < start < mark.end + 0.7 * AFTERMATH_S:
            start = mark.start - rng.uniform(0.3, 0.9)
            break
    start, end = max(start, first), min(max(start, first) + length, last)
    episode = Episode(lesson, [start], leaves=end == last)
    episode.play(end, speed)
    return episode


def _medley(lesson: Lesson, speed: float, rng: Generator) -> Episode | None:
    """Pieces of idle motion, forwards or backwards, which gives far more of it than was recorded."""
    starts = rng.uniform(*lesson.span, rng.choice([1, 2, 4]))
    ends = np.clip(starts + rng.choice([-1, 1], len(starts)) * rng.uniform(1.5, 6, len(starts)), *lesson.span)
    pieces = [piece for piece in zip(starts, ends, strict=True) if lesson.is_quiet(*sorted(piece))]
    if not pieces:
        return None
    episode = Episode(lesson, [pieces[0][0]], leaves=rng.random() < 0.3, idle=True)
    for start, end in pieces:
        episode.cut(start)
        episode.play(end, speed)
    return episode


def _clip(lesson: Lesson, speed: float, rng: Generator) -> Episode:
    first, last = lesson.span
    episode = Episode(lesson, [first], leaves=True)
    # Recorded clips start with the hand on its way in, and a pause there would make a swipe of it.
    if rng.random() < (0.65 if lesson.take.kind == "sequence" else 0.1):
        episode.hold(rng.uniform(0.1, 2.0))
    mark = lesson.marks[0] if len(lesson.marks) == 1 else None
    if mark and mark.exact and rng.random() < 0.35:
        for again in reversed(range(rng.choice([1, 1, 2, 3]))):
            episode.play(min(mark.end + 0.05, last), speed)
            episode.hold(rng.uniform(0, 0.5 if again else 1.2))
            episode.play(max(mark.start - 0.05, first), speed * rng.uniform(0.45, 0.8 if again else 1.1))
            episode.hold(rng.uniform(0.2, 1.2))
        return episode
    episode.play(last, speed)
    if rng.random() < 0.7:
        episode.hold(rng.uniform(0.5, 1.6))
    return episode
