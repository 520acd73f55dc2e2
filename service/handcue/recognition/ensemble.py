"""The members' opinions on a window, and their fusion for a whole clip."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from handcue.errors import InputError
from handcue.hand.frame import Frame, Side
from handcue.hand.skeleton import Floats
from handcue.hand.trace import Trace, trace_of, vote_side
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Classification, Fingers
from handcue.recognition.features import Window, member_inputs
from handcue.recognition.identity import main_hand
from handcue.recognition.manifest import Member
from handcue.recognition.windows import cut_window, even_times, moving_span

MIN_CLIP_FRAMES = 3


@dataclass(frozen=True, slots=True)
class Opinion:
    member: Member
    labels: Floats
    """(labels,) probabilities, given that the window holds a gesture."""
    gesture: float
    """The probability that it does. For a member that judges only clips: one of a manner that it knows."""
    whole_hand: Floats
    """(labels,) log odds of the whole hand against one finger."""

    @property
    def abstains(self) -> bool:
        return not (self.member.live_weight or self.member.confirms) and self.gesture < 0.5


def ask(bundle: Bundle, members: Iterable[Member], window: Window) -> list[Opinion]:
    """The opinions of those members whose signals the window has."""
    opinions = []
    for member in members:
        if all(signal in window.signals for signal in member.signals):
            inputs = member_inputs(window, member.features, member.signals)
            logits, whole_hand = (output[0] for output in bundle.members[member.name].run(None, inputs))
            opinions.append(Opinion(member, softmax(logits[:-1]), 1 - float(softmax(logits)[-1]), whole_hand))
    return opinions


def softmax(logits: np.typing.NDArray[np.floating]) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True), np.float32)


def fingers_of(bundle: Bundle, opinions: Sequence[Opinion], label: int) -> Fingers | None:
    if not bundle.manifest.labels[label].fingers:
        return None
    return "whole" if sum(o.member.clip_weight * o.whole_hand[label] for o in opinions) >= 0 else "one"


def classify(bundle: Bundle, frames: Iterable[Frame]) -> Classification:
    """The one gesture in a clip. Of several hands, the one that moves most is taken."""
    sightings = main_hand(frames)
    if len(sightings) < MIN_CLIP_FRAMES:
        raise InputError(
            f"a hand is seen in {len(sightings)} frames: give a clip with at least {MIN_CLIP_FRAMES}"
        )
    side = vote_side(hand for _, hand in sightings)
    return classify_trace(bundle, trace_of(sightings, side), side, bundle.manifest.members)


def classify_trace(bundle: Bundle, trace: Trace, side: Side, members: Iterable[Member]) -> Classification:
    opinions = ask(bundle, members, cut_window(trace, even_times(*moving_span(trace["image"]))))
    # Members that judge only clips know one data set. If any finds this clip foreign, they would all guess.
    if any(opinion.abstains for opinion in opinions):
        opinions = [opinion for opinion in opinions if opinion.member.live_weight]
    weights = [opinion.member.clip_weight for opinion in opinions]
    evidence = np.average(np.log(np.stack([opinion.labels for opinion in opinions]) + 1e-6), 0, weights)
    probabilities = softmax(evidence / bundle.manifest.calibration.clip_temperature)
    best = int(probabilities.argmax())
    by_name = {bundle.name(index, side): float(p) for index, p in enumerate(probabilities)}
    return Classification(
        label=bundle.name(best, side),
        fingers=fingers_of(bundle, opinions, best),
        confidence=float(probabilities[best]),
        gesture=bool(np.mean([opinion.gesture for opinion in opinions if opinion.member.confirms]) >= 0.5),
        probabilities={name: by_name[name] for name in bundle.labels},
        members=tuple(opinion.member.name for opinion in opinions),
    )
