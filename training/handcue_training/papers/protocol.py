"""Which data set was prepared, and how it is divided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from handcue.errors import InputError
from handcue_training.datasets.split import is_for_development
from handcue_training.datasets.take import Take

# Where none of the development subjects is there, every fourth stands in.
_STAND_IN_EVERY = 4


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    training: list[Take]
    test: list[Take]
    parts: tuple[list[Take], list[Take]]
    """The takes that the segmenters train on, and those that they are scored on."""

    def for_tuning(self) -> Fold:
        """Within the training subjects, so that a fusion weight is not chosen on what it is scored on."""
        training, held = _held_out(self.training)
        return replace(self, name=f"{self.name}, tuning", training=training, test=held)

    def with_known_subjects(self) -> Fold:
        """Scored on a random fifth of the training clips, whose people are in the other four fifths too."""
        held = np.random.default_rng(0).permutation(len(self.training)) % 5 == 0
        training, test = (list(compress(self.training, chosen)) for chosen in (~held, held))
        return replace(self, name=f"{self.name}, known subjects", training=training, test=test)


@dataclass(frozen=True, eq=False)
class Protocol:
    description: str
    folds: list[Fold]


def find_protocol(takes: Sequence[Take], development: bool = False) -> Protocol:
    """SHREC'17's own split if a test list came with the sequences; otherwise DHG-14/28's protocol."""
    clips = [take for take in takes if take.kind == "sequence" and "metric" in take.trace]
    names = sorted({take.data_set for take in clips})
    if len(names) != 1:
        raise InputError(
            f"the prepared data has {len(names)} DHG-14/28 or SHREC'17 trees: "
            "run `handcue-train prepare` on one, with a --work folder of its own"
        )
    test = [take for take in clips if take.official_test]
    training = [take for take in clips if not take.official_test]
    found = f"""{"SHREC'17" if test else "DHG-14/28"} in {names[0]}, {len(clips)} sequences"""
    if development:
        training, test = _held_out(training)
        fold, how = Fold("development", training, test, (training, test)), "the development subjects"
    elif test:
        fold, how = Fold("official", training, test, _held_out(training)), "the official split"
    else:
        folds = [_without(subject, clips) for subject in _subjects(clips)]
        return Protocol(f"{found}: leave one subject out, {len(folds)} folds", folds)
    return Protocol(f"{found}: {how}, {len(training)} to train and {len(test)} to score", [fold])


def _without(subject: str, takes: Sequence[Take]) -> Fold:
    training = [take for take in takes if take.person != subject]
    return Fold(subject, training, [take for take in takes if take.person == subject], _held_out(training))


def _held_out(takes: Sequence[Take]) -> tuple[list[Take], list[Take]]:
    subjects = _subjects(takes)
    if len(subjects) < 2:
        raise InputError("too few subjects are left to train on, as some are held out: prepare more of them")
    held = {take.person for take in takes if is_for_development(take)}
    if not 0 < len(held) < len(subjects):
        held = set(subjects[::_STAND_IN_EVERY])
    return [take for take in takes if take.person not in held], [
        take for take in takes if take.person in held
    ]


def _subjects(takes: Sequence[Take]) -> list[str]:
    return sorted({take.person for take in takes}, key=lambda name: (len(name), name))
