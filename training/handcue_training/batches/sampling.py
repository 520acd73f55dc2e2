"""How often each lesson is drawn."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from handcue_training.datasets.lessons import Lesson
from handcue_training.datasets.take import Kind

# Between equal shares for every data set (0) and for every second of data (1).
_SIZE_EXPONENT = 0.4
# The same for people: a second from a set with many of them shows more ways to make a gesture.
_PEOPLE_EXPONENT = 0.35
# A clip with no gesture teaches less than one with a gesture.
_QUIET_CLIP_WEIGHT = 0.5


class Lottery:
    """Each kind of take gets its share of `mix`. Within a kind, a large data set drowns no small one."""

    def __init__(self, lessons: Sequence[Lesson], mix: Mapping[Kind, float]) -> None:
        self._lessons = lessons
        seconds = np.array([(last - first) for first, last in (lesson.span for lesson in lessons)])
        weights = np.array([
            1.0 if lesson.take.kind != "recording" else length * (1 if lesson.marks else _QUIET_CLIP_WEIGHT)
            for lesson, length in zip(lessons, seconds, strict=True)
        ])  # fmt: skip
        groups: dict[Kind, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, lesson in enumerate(lessons):
            groups[lesson.take.kind][lesson.take.data_set].append(index)
        for kind, data_sets in groups.items():
            sizes = np.array([seconds[members].sum() for members in data_sets.values()]) ** _SIZE_EXPONENT
            people = np.array([len({lessons[i].take.person for i in each}) for each in data_sets.values()])
            sizes *= people**_PEOPLE_EXPONENT
            for members, share in zip(data_sets.values(), sizes / sizes.sum(), strict=True):
                weights[members] *= mix[kind] * share / weights[members].sum()
        self._bounds = np.cumsum(weights / weights.sum())[:-1]

    def draw(self, rng: Generator) -> Lesson:
        return self._lessons[int(self._bounds.searchsorted(rng.random()))]
