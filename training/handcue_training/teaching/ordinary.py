"""The motion that a taught gesture must stand out from: built-in gestures, and what lies between gestures."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from handcue.hand.skeleton import Floats
from handcue.recognition.features import TICK_HZ
from handcue.teaching.features import changes_along, describe, inputs
from handcue.teaching.templates import squares
from handcue_training.datasets.take import Take
from handcue_training.labels import BUILT_IN
from handcue_training.teaching.episodes import training_part

_TICKS = {"nvgesture": 6000, "shrec21": 6000, "shrec17": 3000}
_CLUSTERS, _ROUNDS = 384, 8
_CLEAR_S = 0.3


def ordinary_ticks(takes: Sequence[Take], rng: Generator) -> Floats:
    """(ticks, 2, INPUT_SIZE) the embedding's inputs on a tick and on the one before."""
    training, samples = training_part(takes), []
    for data_set, count in _TICKS.items():
        if runs := [_pairs(take) for take in training if take.data_set == data_set]:
            samples.append(rng.permutation(np.concatenate(runs))[:count])
    return np.concatenate(samples)


def _pairs(take: Take) -> Floats:
    image = take.trace["image"]
    times = np.arange(image.t[0], image.t[-1] + 1e-4, 1 / TICK_HZ)
    kept = np.ones(len(times), np.bool_)
    for each in take.annotations:
        if each.label not in BUILT_IN:
            kept &= (times < each.start - _CLEAR_S) | (times > each.end + _CLEAR_S)
    states = describe(image.at(times))
    ticks = inputs(states, changes_along(states), np.ones(len(times), np.bool_))
    return np.stack([ticks[1:], ticks[:-1]], 1)[kept[1:]]


def k_means(points: Floats, rng: Generator) -> Floats:
    means = rng.permutation(points)[:_CLUSTERS]
    for _ in range(_ROUNDS):
        nearest = squares(points, means).argmin(1)
        means = np.array([points[nearest == cluster].mean(0) for cluster in np.unique(nearest)])
    return means
