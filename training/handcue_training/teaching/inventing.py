"""New gestures from real ones, so that the embedding meets far more classes than the data has.

An invented gesture takes its path from one person's repetitions of one label, and its fingers from
others. It is turned, scaled, reversed or repeated, in the same way for each performance.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.skeleton import (
    FINGERS,
    INDEX_KNUCKLE,
    JOINT_COUNT,
    LITTLE_KNUCKLE,
    MIDDLE_KNUCKLE,
    PALM,
    WRIST,
    Floats,
    Joints,
    norm,
    palm_size,
)
from handcue.hand.trace import Series
from handcue.recognition.features import TICK_HZ
from handcue.synthetic.kinematics import X, Y, Z, rotation
from handcue.teaching.features import changes_along, describe, speeds
from handcue.teaching.trimming import movement_span
from handcue_training.datasets.take import Take

TICKS = 44
_FINGER_LABELS = ("grab", "expand", "pinch", "click_index", "close_hand_twice", "pull_hand_in")


@dataclass(frozen=True, eq=False)
class Clip:
    """A hand taken apart, at twice the tick rate."""

    path: Floats
    """(frames, 2) the wrist, in palms."""
    size: Floats
    axes: Floats
    """(frames, 3, 3) the palm's own."""
    fingers: Joints
    """In those axes, in palms from the wrist."""
    core: slice


def take_apart(image: Series, start: float, end: float) -> Clip:
    joints = image.at(np.arange(start, end, 0.5 / TICK_HZ))
    size = palm_size(joints)
    shape = (joints - joints[:, :1]) / size[:, None, None]
    up = _unit(shape[:, MIDDLE_KNUCKLE])
    out = _unit(np.cross(shape[:, LITTLE_KNUCKLE] - shape[:, INDEX_KNUCKLE], up))
    axes = np.stack([np.cross(up, out), up, out], 1)
    core = movement_span(speeds(changes_along(describe(joints[::2]))))
    return Clip(
        (joints[:, WRIST, :2] - joints[:, WRIST, :2].mean(0)) / size.mean(),
        size / size.mean(),
        axes,
        shape @ axes.swapaxes(1, 2),
        slice(max(2 * core.start - 4, 0), 2 * core.stop - 2),
    )


def _unit(vectors: Floats) -> Floats:
    return vectors / (norm(vectors)[..., None] + np.float32(1e-6))


def repetitions(takes: Iterable[Take]) -> dict[str, dict[str, list[Clip]]]:
    """By person and label, where there are at least two."""
    people: dict[str, dict[str, list[Clip]]] = {}
    for take in takes:
        [label], image = take.annotations, take.trace["image"]
        clips = people.setdefault(take.person, {}).setdefault(f"{label.label} {label.fingers}", [])
        clips.append(take_apart(image, image.t[0], image.t[-1]))
    return {
        person: {label: clips for label, clips in labels.items() if len(clips) > 1}
        for person, labels in people.items()
    }


@dataclass(frozen=True, eq=False)
class Invention:
    label: str = ""
    borrowed: tuple[tuple[list[Clip], float, NDArray[np.intp]], ...] = ()
    """Repetitions, the share of the way through them at which the shape is taken, and the joints taken."""
    attitude: Floats | None = None
    """Turns the hand, but not its path."""
    roll_deg: float = 0.0
    reach: float = 1.0
    stiff: bool = False
    """The wrist turns less, as the hand travels less."""
    pace: float = 1.0
    backwards: bool = False
    legs: int = 1
    """More than one goes there and back again."""
    depth: float = 1.0
    jitter: float = 0.0


def invent(rng: Generator) -> Invention:
    plain = rng.random() < 0.3
    return Invention(
        attitude=None if plain else _turn(rng.normal((0, 0, 0), (40, 35, 35))),
        roll_deg=0 if plain else rng.normal(0, 35),
        reach=np.exp(rng.uniform(-1.2, 0.2)) if rng.random() < 0.6 else 1,
        stiff=rng.random() < 0.5,
        pace=np.exp(rng.uniform(-0.3, 0.5)),
        backwards=rng.random() < 0.25,
        legs=int(rng.choice([1, 1, 1, 1, 2, 3, 4])),
        depth=rng.uniform(0.45, 1.15),
        jitter=0.05 * rng.random() ** 2,
    )


def with_fingers(invention: Invention, shapes: list[list[Clip]], rng: Generator) -> Invention:
    """The same with another hand shape: one that is real, or two mixed finger by finger."""
    parts = [np.arange(JOINT_COUNT), FINGERS[rng.random(5) < 0.5].ravel()][: rng.integers(1, 3)]
    borrowed = tuple((shapes[rng.integers(len(shapes))], rng.uniform(0.35, 0.65), part) for part in parts)
    return replace(invention, borrowed=borrowed)


def perform(invention: Invention, clip: Clip, rng: Generator, still: bool = False) -> tuple[Joints, int]:
    """(TICKS, 22, 3) of one performance, and the number of ticks after which the hand only waits."""
    order = _order(invention, clip, rng)
    if still:
        order = np.full(len(order), rng.choice(order))
    count = len(order)
    order = order[np.minimum(np.arange(TICKS), count - 1)]
    fingers, axes = clip.fingers[order], clip.axes[order]
    if invention.reach < 1 and invention.stiff:
        axes = _unit(axes.mean(0) + np.float32(invention.reach) * (axes - axes.mean(0)))
    if not invention.label.startswith(_FINGER_LABELS):
        for clips, share, joints in invention.borrowed:
            source = clips[rng.integers(len(clips))].fingers
            fingers[:, joints] = source[int(share * len(source)), joints]
    turn = _turn(rng.normal(0, 9, 3))
    turn = turn if invention.attitude is None else invention.attitude @ turn
    roll = _turn(np.array([0, 0, invention.roll_deg + rng.normal(0, 6)]))
    size = clip.size[order, None, None] ** np.float32(invention.reach)
    hand = fingers @ (axes @ (turn @ roll)) * size
    hand[..., 2] *= invention.depth
    # A tracker's errors in depth last for several frames.
    wander = np.cumsum(rng.normal(0, invention.jitter, (TICKS, 1, 2)), 0).astype(np.float32)
    hand[..., 2] += (hand[..., :2] * wander).sum(-1)
    path = clip.path[order] * (invention.reach * np.exp(rng.normal(0, 0.15, 2)))
    path += np.cumsum(rng.normal(rng.normal(0, 0.006, 2), 0.015, (TICKS, 2)), 0)
    hand[..., :2] += (path @ roll[:2, :2])[:, None]
    hand += np.float32(invention.jitter + 0.004) * rng.standard_normal(hand.shape, np.float32)
    hand[:, PALM] = (hand[:, WRIST] + hand[:, MIDDLE_KNUCKLE]) / 2
    return hand, count


def _order(invention: Invention, clip: Clip, rng: Generator) -> NDArray[np.intp]:
    """The frame for each tick."""
    frames, pace = np.arange(len(clip.size)), invention.pace
    if invention.legs > 1:
        core = frames[clip.core]
        frames = np.concatenate([core[:: (-1) ** leg] for leg in range(invention.legs)])
        frames = frames[rng.integers(len(core) * (invention.legs - 1) // 3 + 1) :]
        pace *= 1.5
    elif rng.random() < 0.3:
        frames = frames[clip.core.start + rng.integers(3) :]
    frames = frames[::-1] if invention.backwards else frames
    count = int(np.clip(len(frames) / 2 / pace * np.exp(rng.normal(0, 0.12)), 9, TICKS - 6))
    progress = np.linspace(0, 1, count) ** np.exp(rng.normal(0, 0.1))
    order: NDArray[np.intp] = frames[np.rint(progress * (len(frames) - 1)).astype(np.intp)]
    return np.concatenate([order[:1].repeat(rng.integers(4)), order, order[-1:].repeat(rng.integers(4))])


def _turn(degrees: NDArray[np.floating]) -> Floats:
    turn = rotation(X, degrees[0]) @ rotation(Y, degrees[1]) @ rotation(Z, degrees[2])
    return np.asarray(turn, np.float32)
