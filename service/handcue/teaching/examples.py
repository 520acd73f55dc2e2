"""A taught gesture as it is stored: a name and the performances themselves."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from handcue.errors import InputError
from handcue.hand.axes import reflect
from handcue.hand.frame import Frame, Hand, Side
from handcue.hand.skeleton import Floats, Joints, Seconds
from handcue.hand.trace import Series, Sighting, vote_side
from handcue.limits import check_limit
from handcue.recognition.features import TICK_HZ
from handcue.recognition.identity import main_hand
from handcue.teaching.features import changes_along, describe, speeds

Kind = Literal["movement", "pose"]

MAX_NAME_LENGTH = 64
MAX_GESTURES, MAX_EXAMPLES = 50, 10
MIN_EXAMPLE_S, MAX_EXAMPLE_S = 0.25, 15
MIN_EXAMPLE_FRAMES, MAX_EXAMPLE_FRAMES = 3, 2000
_SHORTER = "cut it down to the one gesture"
# Unicode's letters, marks, numbers and pictures.
_WORDS = ("L", "M", "N", "So", "Sk")
_PUNCTUATION = " _-.'"


@dataclass(frozen=True, eq=False)
class Example:
    side: Side
    t: Seconds
    joints: Joints
    """On the image plane, as the source gave them."""

    @cached_property
    def states(self) -> Floats:
        """Of the canonical right hand, a tick apart."""
        series = Series(self.t, reflect(self.joints) if self.side == "left" else self.joints)
        return describe(series.at(np.arange(self.t[0], self.t[-1] + 1e-4, 1 / TICK_HZ)))

    @cached_property
    def speed(self) -> Floats:
        return speeds(changes_along(self.states))

    def frames(self) -> list[Frame]:
        pairs = zip(self.t.tolist(), self.joints, strict=True)
        return [Frame(t, (Hand(joints, side=self.side),)) for t, joints in pairs]


@dataclass(frozen=True, eq=False)
class Taught:
    name: str
    kind: Kind
    examples: tuple[Example, ...]
    sets_off: tuple[str, ...] = ()
    """The built-in gestures that were found in the examples when it was taught."""


def example_of(frames: Iterable[Frame]) -> Example:
    """One performance. Of several hands, the one that moves most is taken."""
    example = example_from(main_hand(_with_hands(frames)))
    if example is None:
        raise InputError(f"no hand is seen for {MIN_EXAMPLE_S} s: keep it in view, and perform it again")
    return example


def example_from(sightings: list[Sighting]) -> Example | None:
    """None if the hand is seen too briefly."""
    if len(sightings) < MIN_EXAMPLE_FRAMES or sightings[-1][0] - sightings[0][0] < MIN_EXAMPLE_S:
        return None
    t, hands = np.array([t for t, _ in sightings]), [hand for _, hand in sightings]
    return Example(vote_side(hands), t - t[0], np.stack([hand.image for hand in hands]))


def _with_hands(frames: Iterable[Frame]) -> Iterator[Frame]:
    first, last = None, -np.inf
    for count, frame in enumerate((frame for frame in frames if frame.hands), 1):
        first = frame.t if first is None else first
        if frame.t <= last:
            raise InputError("the frames' times do not increase: give one performance, in order")
        last = frame.t
        check_limit(int(np.ceil(last - first)), MAX_EXAMPLE_S, "seconds in an example", _SHORTER)
        check_limit(count, MAX_EXAMPLE_FRAMES, "frames in an example", _SHORTER)
        yield frame


def clean_name(name: str) -> str:
    """A name travels in lists, topics and pages, so it holds nothing that has a meaning there."""
    name = unicodedata.normalize("NFC", name).strip()
    words = [
        unicodedata.category(character).startswith(_WORDS) and character not in "^`" for character in name
    ]
    allowed = all(word or character in _PUNCTUATION for word, character in zip(words, name, strict=True))
    if not (name and len(name) <= MAX_NAME_LENGTH and words[0] and allowed):
        raise InputError(
            f"{name[:MAX_NAME_LENGTH]!r} cannot be a gesture's name: give up to {MAX_NAME_LENGTH} letters, "
            "digits, spaces and _ - . ', starting with a letter or a digit"
        )
    return name
