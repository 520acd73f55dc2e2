"""Batches in which each template must find its own gesture among others, and nothing in idle motion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats, Joints, norm
from handcue.recognition.features import TICK_HZ
from handcue.teaching.embedding import MAX_ROWS
from handcue.teaching.features import GAPS, POSE, changes_along, describe, inputs, speeds
from handcue.teaching.trimming import movement_span
from handcue_training.datasets.split import DEVELOPMENT, is_reserved, split
from handcue_training.datasets.take import Take
from handcue_training.teaching.inventing import (
    TICKS,
    invent,
    perform,
    repetitions,
    with_fingers,
)

_FAMILIES, _LABELS, _TWINS, _STILL, _IDLE = 3, 4, 1, 1, 6
# Two gestures with the same path, whose shapes are closer than this, are not told apart.
_SAME_SHAPE = 1.0
# nvGesture's person 20 is in the bundle's training part, but is scored on teaching.
_SCORED = "person_20"
# A held pose is no movement, and each swipe label covers two classes. They lend only their shapes.
_SHAPE_LABELS = ("show_", "swipe_")
_DRIVER_SHARE, _LOST_SHARE = 0.2, 0.12


@dataclass(frozen=True)
class Episode:
    inputs: Floats
    """(runs, TICKS, INPUT_SIZE). The first 2 n runs are n gestures, and then each of them again."""
    rows: NDArray[np.intp]
    """(2 n, MAX_ROWS) the ticks of each template."""
    lengths: NDArray[np.intp]
    alike: NDArray[np.bool_]
    """(n, n) different gestures that are too close to judge."""


def training_part(takes: Sequence[Take]) -> list[Take]:
    """The development fold's, less the driver who is scored."""
    return [take for take in split(takes, DEVELOPMENT)[0] if take.trace and take.person != _SCORED]


class Episodes:
    """No sign and no reserved class is among them."""

    def __init__(self, takes: Sequence[Take]) -> None:
        training = training_part(takes)
        people = repetitions(take for take in training if take.kind == "sequence")
        self._people = [labels for labels in people.values() if len(labels) >= 2 * _LABELS]
        drivers = repetitions(
            take
            for take in training
            if take.data_set == "nvgesture" and take.seen_share > 0.6
            if take.annotations and not is_reserved(take.annotations[0].label)
        )
        movements = [
            {label: clips for label, clips in labels.items() if not label.startswith(_SHAPE_LABELS)}
            for labels in drivers.values()
        ]
        self._drivers = [labels for labels in movements if len(labels) >= _LABELS]
        self._shapes = [
            [clips for labels in source.values() for clips in labels.values()] for source in (people, drivers)
        ]
        self._idle = [run for take in training if take.data_set == "shrec21" for run in _idle_runs(take)]

    def draw(self, rng: Generator) -> Episode:
        firsts, seconds, others, paths = [], [], [], []
        for family in range(_FAMILIES):
            people = self._drivers if rng.random() < _DRIVER_SHARE else self._people
            labels = people[rng.integers(len(people))]
            shapes = self._shapes[rng.integers(2)]
            manner = with_fingers(invent(rng), shapes, rng) if rng.random() < 0.55 else invent(rng)
            inventions = [replace(manner, label=name) for name in rng.choice(list(labels), _LABELS, False)]
            inventions += [with_fingers(invention, shapes, rng) for invention in inventions[:_TWINS]]
            for number, invention in enumerate(inventions):
                clips = labels[invention.label]
                first, second = rng.choice(len(clips), 2, False)
                firsts.append(perform(invention, clips[first], rng))
                seconds.append(perform(invention, clips[second], rng))
                paths.append((family, invention.label.split()[0]))
                if number < _STILL:
                    others.append(perform(invention, clips[first], rng, still=True)[0])
        others += [self._idle[index] for index in rng.integers(len(self._idle), size=_IDLE)]

        performed = firsts + seconds
        joints = np.stack([run for run, _ in performed] + others)
        seen = np.ones(joints.shape[:2], np.bool_)
        for run, (_, count) in enumerate(performed):
            if rng.random() < _LOST_SHARE:
                joints[run, count:], seen[run, count:] = joints[run, count - 1], False
            if run >= len(firsts) and rng.random() < _LOST_SHARE:
                lost = int(rng.integers(1, count))
                gap = slice(lost, lost + int(rng.integers(3, 7)))
                joints[run, gap], seen[run, gap] = joints[run, lost - 1], False
        states = describe(joints)
        change = changes_along(states)
        spans = [movement_span(speed[:n]) for speed, (_, n) in zip(speeds(change), performed, strict=False)]
        shape = states[: len(firsts), :, POSE].mean(1)[:, : GAPS.stop]
        same_path = np.array([[a == b for a in paths] for b in paths])
        return Episode(
            inputs(states, change, seen),
            np.minimum(np.array([span.start for span in spans])[:, None] + np.arange(MAX_ROWS), TICKS - 1),
            np.array([min(span.stop - span.start, MAX_ROWS) for span in spans]),
            same_path & (norm(shape[:, None] - shape) < _SAME_SHAPE) & ~np.eye(len(paths), dtype=np.bool_),
        )


def _idle_runs(take: Take) -> list[Joints]:
    image, seconds = take.trace["image"], TICKS / TICK_HZ
    return [
        image.at(start + np.arange(TICKS) / TICK_HZ)
        for start in np.arange(image.t[0], image.t[-1] - seconds, seconds / 3)
        if all(start > a.end + 0.5 or start + seconds < a.start - 0.5 for a in take.annotations)
    ]
