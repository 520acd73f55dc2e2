"""Who teaches what from which examples, and which takes then judge it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from handcue.hand.frame import Frame
from handcue_training.datasets.split import DEVELOPMENT, SCORE_FOLDS, is_reserved, split
from handcue_training.datasets.take import Take
from handcue_training.evaluation.streams import scorable
from handcue_training.labels import BUILT_IN

Part = Literal["development", "score"]
EXAMPLES = 3
_SIGNERS = {"score": ("person_1",), "development": ("person_2", "person_3")}
_DRIVERS = {
    "score": ("person_1", "person_3", "person_16", "person_20"),
    "development": ("person_2", "person_8", "person_9", "person_12"),
}
# In the development part they stand in for the reserved ones. Its drivers repeat each only three times.
_STAND_INS = ("click_index", "close_hand_twice", "show_one", "show_three", "deny", "knob", "one", "three")
_MARGIN_S = 0.2
_MIN_SEEN_S = 0.5


@dataclass(frozen=True)
class Trial:
    examples: dict[str, list[list[Frame]]]
    judges: dict[str, list[Take]]
    """By the row of the report that they count in."""


def judged(takes: Sequence[Take], part: Part) -> list[Take]:
    """The recordings of this part, with cued's person 1 as the stranger."""
    return [take for take in split(takes, fold_of(part))[1] if take.kind == "recording" and take.trace]


def fold_of(part: Part) -> str:
    return DEVELOPMENT if part == DEVELOPMENT else SCORE_FOLDS[0]


def trials(takes: Sequence[Take], part: Part, draws: int) -> Iterator[Trial]:
    takes = [take for take in takes if take.kind == "recording" and take.trace and take.annotations]
    for draw in range(draws):
        rng = np.random.default_rng(draw)
        yield from _signers(takes, part, draw, rng)
        yield from _drivers(takes, part, rng)
        yield _strangers(takes, part, rng)


def _is_new(label: str, part: Part) -> bool:
    return is_reserved(label) if part == "score" else label in _STAND_INS


def _clips(takes: Sequence[Take], data_set: str, person: str, rng: Generator) -> dict[str, list[Take]]:
    """By label, shuffled."""
    chosen = [take for take in takes if (take.data_set, take.person) == (data_set, person)]
    clips = defaultdict(list)
    for index in rng.permutation(len(chosen)):
        clips[chosen[index].annotations[0].label].append(chosen[index])
    return dict(sorted(clips.items()))


def _signers(takes: Sequence[Take], part: Part, draw: int, rng: Generator) -> Iterator[Trial]:
    """All of a person's signs at once. The draws teach with each hand in turn, where it has enough clips."""
    others = [take for take in scorable(judged(takes, part)) if take.data_set != "signs" and draw == 0]
    for person in _SIGNERS[part]:
        examples, same, other = {}, [], []
        for label, clips in _clips(scorable(takes), "signs", person, rng).items():
            wanted = [clip for clip in clips if clip.side == ("right", "left")[draw % 2]]
            own = wanted if len(wanted) > EXAMPLES else [clip for clip in clips if clip not in wanted]
            examples[label] = [clip.frames() for clip in own[:EXAMPLES]]
            same += own[EXAMPLES:]
            other += [clip for clip in clips if clip not in own]
        yield Trial(examples, {"signs": same, "signs, other hand": other, "recordings, signs taught": others})


def _drivers(takes: Sequence[Take], part: Part, rng: Generator) -> Iterator[Trial]:
    """Once with the clips in which the tracker kept the hand, and once with all."""
    count = EXAMPLES if part == "score" else EXAMPLES - 1
    usable = [take for take in takes if np.ptp(take.trace["image"].t) >= _MIN_SEEN_S]
    for row, chosen in ("nvgesture", scorable(takes)), ("nvgesture, lost hands too", usable):
        for person in _DRIVERS[part]:
            clips = _clips(chosen, "nvgesture", person, rng)
            new = {label: some for label, some in clips.items() if _is_new(label, part) and len(some) > count}
            judges = {row: [clip for some in new.values() for clip in some[count:]]}
            if row == "nvgesture":
                judges["nvgesture, own built-in"] = [
                    clip for name in BUILT_IN for clip in clips.get(name, [])
                ]
            if new:
                yield Trial({name: [c.frames() for c in some[:count]] for name, some in new.items()}, judges)


def _strangers(takes: Sequence[Take], part: Part, rng: Generator) -> Trial:
    """Examples from the training streams, and continuous streams of others as judges."""
    spans = defaultdict(list)
    for take in split(takes, DEVELOPMENT)[0]:
        for annotation in take.annotations if take.data_set == "shrec21" else ():
            if _is_new(annotation.label, part):
                spans[annotation.label].append(
                    (take, annotation.start - _MARGIN_S, annotation.end + _MARGIN_S)
                )
    examples = {
        label: [
            [frame for frame in take.frames() if start <= frame.t <= end]
            for take, start, end in (some[index] for index in rng.choice(len(some), EXAMPLES, False))
        ]
        for label, some in sorted(spans.items())
    }
    streams = [take for take in judged(takes, part) if take.data_set == "shrec21"]
    return Trial(examples, {"shrec21, other people": streams})
