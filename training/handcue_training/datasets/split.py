"""Which takes a fold trains on and is judged on. The rules are in split.toml."""

import glob
import re
import tomllib
import zlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files

from handcue.errors import InputError
from handcue_training.datasets.take import Take

_SPLIT = tomllib.loads((files("handcue_training") / "split.toml").read_text())
ALL, DEVELOPMENT = "all", "development"
SCORE_FOLDS = [name for name, fold in _SPLIT["folds"].items() if fold["judged"] == "score"]
# Where the split names none of the data, every fifth take is held back for calibration.
_HOLD_BACK_EVERY = 5


def is_look_alike(label: str) -> bool:
    return any(fnmatchcase(label, pattern) for pattern in _SPLIT["look_alike_labels"])


def is_reserved(label: str) -> bool:
    return label in _SPLIT["reserved_labels"]


def is_for_development(take: Take) -> bool:
    return _matches(take, _SPLIT[DEVELOPMENT])


def split(takes: Sequence[Take], fold: str) -> tuple[list[Take], list[Take]]:
    """The takes to train on and those to judge on. `all` is judged on what no fold trains on."""
    never = [take for take in takes if take.official_test or _matches(take, _SPLIT["never"])]
    usable = _minus(takes, never)
    if fold == ALL:
        return usable, never
    if fold not in _SPLIT["folds"]:
        raise InputError(f"there is no fold {fold!r}: choose from {', '.join([ALL, *_SPLIT['folds']])}")
    rule = _SPLIT["folds"][fold]
    known = {take for take in usable if _matches(take, [rule["known"]])}
    left_out = ["score", rule["judged"]]
    unseen = [rule["stranger"], *(pattern for part in left_out for pattern in _SPLIT[part])]
    training = [take for take in usable if take in known or not _matches(take, unseen)]
    judged = [take for take in usable if take not in known and _matches(take, _SPLIT[rule["judged"]])]
    if fold != DEVELOPMENT:
        return training, judged + never
    judged = judged or _held_back(training)
    return _minus(training, judged), judged


def _held_back(takes: Sequence[Take]) -> list[Take]:
    """A share of the takes with each set of labels, so that no label is lost to training."""
    alike: dict[frozenset[str], list[Take]] = {}
    for take in sorted(takes, key=lambda take: zlib.crc32(take.name.encode())):
        alike.setdefault(frozenset(annotation.label for annotation in take.annotations), []).append(take)
    return [take for group in alike.values() for take in group[2::_HOLD_BACK_EVERY]]


def _matches(take: Take, patterns: Iterable[str]) -> bool:
    return any(_compiled(pattern).match(take.name) for pattern in patterns)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(glob.translate(f"**/{pattern}", recursive=True, include_hidden=True, seps="/"))


def _minus(takes: Iterable[Take], others: Iterable[Take]) -> list[Take]:
    excluded = set(others)
    return [take for take in takes if take not in excluded]
