"""What a performer is asked to do, and whether they were seen to do it."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from handcue.hand.frame import Frame
from handcue.hand.skeleton import norm, palm_size
from handcue.recognition.identity import main_hand
from handcue.sources.labels import MOTIONS, NO_GESTURE
from handcue.sources.live import Status

_IDLING = (
    "talk with your hand, as in a conversation",
    "move your hand slowly from place to place",
    "scratch your head, touch your face, straighten your clothes",
    "lower your hand out of view and raise it again, a few times",
    "pick something up, look at it and put it down",
    "hold your hand up and let the fingers fidget",
)
_GESTURES_PER_IDLING = 5
_READY_S, _RELAX_S, _IDLE_S = 2.0, 1.5, 8.0
_MIN_SEEN_SHARE, _MIN_IDLE_SEEN_SHARE = 0.5, 0.2
# In palms, by the joint that moves most. A tracked hand at rest stays under half of this.
_MIN_TRAVEL = 0.3


@dataclass(frozen=True, slots=True)
class Prompt:
    label: str
    motion: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Performance:
    prompt: Prompt
    frames: list[Frame]
    """From before the cue until after the hand's return."""
    start: float
    end: float


class Spoilt(Exception):
    """The attempt would teach something false."""


def script(labels: Sequence[str], rounds: int, seconds: float) -> list[Prompt]:
    """Each round has every gesture once and some idling, shuffled so that no gesture predicts the next."""
    idling, prompts = cycle(_IDLING), []
    gestures = [Prompt(label, MOTIONS.get(label, "make it once"), seconds) for label in labels]
    for _ in range(rounds):
        idle = [Prompt(NO_GESTURE, next(idling), _IDLE_S) for _ in labels[::_GESTURES_PER_IDLING]]
        prompts += random.sample(gestures + idle, len(gestures) + len(idle))
    return prompts


def attempt(prompt: Prompt, items: Iterator[Frame | Status], say: Callable[[str], None]) -> Performance:
    """Cue the performer once a hand is in view. Time is the camera's. Raises `Spoilt`."""
    first = next(item for item in items if isinstance(item, Frame) and item.hands)
    frames = [first]

    def film(seconds: float) -> float:
        until = frames[-1].t + seconds
        while frames[-1].t < until:
            if isinstance(item := next(items), Status):
                raise Spoilt("the camera broke off")
            frames.append(item)
        return frames[-1].t

    say("Get ready...")
    start = film(_READY_S)
    say("Go!")
    end = film(prompt.seconds)
    say("Relax.")
    film(_RELAX_S)
    performance = Performance(prompt, frames, start, end)
    _check(performance)
    return performance


def _check(performance: Performance) -> None:
    """Of the hand that training will take."""
    start, end, is_idle = performance.start, performance.end, performance.prompt.label == NO_GESTURE
    cued = sum(start <= frame.t <= end for frame in performance.frames)
    seen = [hand.image for t, hand in main_hand(performance.frames) if start <= t <= end]
    if len(seen) < cued * (_MIN_IDLE_SEEN_SHARE if is_idle else _MIN_SEEN_SHARE):
        raise Spoilt("the hand was mostly out of view")
    joints = np.stack(seen)
    if not is_idle and norm(joints - joints[0]).max() < _MIN_TRAVEL * palm_size(joints).mean():
        raise Spoilt("the hand did not move between Go and Relax")
