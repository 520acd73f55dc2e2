"""Batches for the spotter: episodes laid end to end, with when it must fire and when it must not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.axes import reflect
from handcue.hand.skeleton import Floats, Joints, Seconds
from handcue.hand.trace import Series
from handcue.recognition.features import TICK_HZ, tick_features
from handcue.recognition.identity import LOST_S
from handcue.recognition.manifest import Label
from handcue_training.batches.augmentation import redirect, vary_joints
from handcue_training.batches.episodes import Episode, plan_episode
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.timing import firing_times
from handcue_training.batches.windows import WRONG_SIDE, mirror_indices
from handcue_training.recipe import SpotterSpec

HOLD_TICKS, EDGE_TICKS = 4, 2
"""A firing is held for this long, and may fade in and out over this many ticks."""
UNKNOWN_PHASE = -100
_KEPT_AMPLITUDE = (0.85, 1.15)
# A stroke shows only some ticks after its start. The phase after it is about as long as a return takes.
_UNSEEN_TICKS, _AFTER_TICKS = 2, 25


@dataclass(frozen=True, slots=True)
class Firing:
    """The spotter must fire once, with this label, on the ticks from `first` up to `stop`."""

    label: int
    first: int
    stop: int
    start: float
    """Of the gesture, in ticks, like `end`."""
    end: float
    due: float
    """The tick after which a firing counts as late."""


@dataclass(frozen=True)
class StreamBatch:
    features: Floats
    age: NDArray[np.intp]
    """For each tick, the number of ticks before it in its episode."""
    silent: NDArray[np.bool_]
    """The ticks on which it must not fire."""
    firings: list[Firing]
    phases: NDArray[np.int64]
    """For each tick, with n labels: the label during a gesture, n more just after it, and otherwise 2n."""


def stream_batch(lottery: Lottery, spec: SpotterSpec, labels: Sequence[Label], rng: Generator) -> StreamBatch:
    images, seens, silents, phases, firings, total = [], [], [], [], [], 0
    while total < spec.batch:
        episode = plan_episode(lottery.draw(rng), rng)
        ticks = np.arange(0, episode.own[-1] + (LOST_S if episode.leaves else 0), 1 / TICK_HZ)
        image, seen = _film(episode, spec, rng).causal(ticks)
        classes = np.arange(len(labels) + 1)
        if rng.random() < WRONG_SIDE:
            image, classes = reflect(image), mirror_indices(labels)
        silent = np.ones(len(ticks), np.bool_)
        for start, end in episode.unknown:
            silent &= (ticks < start) | (ticks > end)
        seconds = [firing_times(mark, labels[mark.label].name) for mark in episode.marks]
        windows = np.ceil(np.array(seconds) * TICK_HZ).astype(int)
        for index, (mark, (earliest, due, latest)) in enumerate(zip(episode.marks, windows, strict=True)):
            first = max(earliest - EDGE_TICKS, 0)
            stop = min([latest + HOLD_TICKS + EDGE_TICKS, *(windows[index + 1 :, 0] - EDGE_TICKS)])
            silent[first:stop] = False
            if first + EDGE_TICKS + HOLD_TICKS <= min(stop, len(ticks)) and (
                episode.leaves or stop <= len(ticks)
            ):
                start, end = total + mark.start * TICK_HZ, total + mark.end * TICK_HZ
                span = total + first, total + min(stop, len(ticks))
                firings.append(Firing(int(classes[mark.label]), *span, start, end, total + due))
        images.append(image)
        seens.append(seen)
        silents.append(silent)
        phases.append(_phases(episode, classes, silent))
        total += len(ticks)
    # A fixed length lets the matrix library reuse its plans.
    kept = np.arange(spec.batch)
    age = np.concatenate([np.arange(len(seen)) for seen in seens])[kept]
    features = tick_features(np.concatenate(images), np.concatenate(seens), kept, age)
    whole = [firing for firing in firings if firing.stop <= spec.batch]
    return StreamBatch(features, age, np.concatenate(silents)[kept], whole, np.concatenate(phases)[kept])


def _phases(episode: Episode, classes: NDArray[np.int64], silent: NDArray[np.bool_]) -> NDArray[np.int64]:
    """`classes` has the class that each label is shown as, and ends with no gesture."""
    count = classes[-1]
    phases: NDArray[np.int64] = np.where(silent, 2 * count, UNKNOWN_PHASE)
    for mark in episode.marks:
        start, end = int(mark.start * TICK_HZ) + _UNSEEN_TICKS, int(mark.end * TICK_HZ) + 1
        phases[start:end] = classes[mark.label]
        phases[end : end + _AFTER_TICKS] = count + classes[mark.label]
    return phases


def _film(episode: Episode, spec: SpotterSpec, rng: Generator) -> Series:
    """The episode as some camera and tracker would give it."""
    fps = TICK_HZ if rng.random() < 0.7 else rng.uniform(7, TICK_HZ)
    times: Seconds = np.arange(0, episode.own[-1] + 1e-3, 1 / fps)
    # Some cameras stamp frames late, and some hand over a stale one.
    late = rng.uniform(0, rng.choice([0, 0, 0.03, 0.09]), len(times))
    source = np.interp(np.maximum.accumulate(times - late), episode.own, episode.source)
    image: Joints
    image, seen = episode.lesson.trace["image"].causal(source)
    for _ in range(rng.poisson(0.12 * times[-1]) if rng.random() < 0.4 else 0):
        seen &= np.abs(times - rng.uniform(0, times[-1])) > rng.uniform(0.03, 0.16)
    seen[0] = True
    if episode.idle and rng.random() < 0.6:
        image = redirect(image, rng)
    amplitude = _KEPT_AMPLITUDE if episode.keeps_amplitude else spec.amplitude
    return Series(
        times[seen], vary_joints(image[None, seen], rng, spec.augmentation, amplitude, flat=True)[0]
    )
