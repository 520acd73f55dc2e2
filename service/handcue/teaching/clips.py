"""Classifying a whole clip among the built-in and the taught gestures."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from handcue.hand.frame import Frame
from handcue.recognition import ensemble
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Classification
from handcue.recognition.identity import main_hand
from handcue.teaching.examples import Example, example_from
from handcue.teaching.holding import pose_in
from handcue.teaching.poses import held_state, is_held
from handcue.teaching.repertoire import Repertoire, Teacher
from handcue.teaching.stock import is_plain
from handcue.teaching.templates import points_of
from handcue.teaching.watcher import overruling

# A longer clip is not one taught gesture, and matching it would only cost time.
_MAX_CLIP_S = 60
_RULED_OUT = -30.0
# A clip is known to hold a gesture, and the stream's bar is set for motion that mostly does not.
_BENEFIT = 1.0


def classify(bundle: Bundle, frames: Iterable[Frame], taught: Teacher, poses: bool = False) -> Classification:
    """As `ensemble.classify`, which it equals when nothing is taught. `poses` adds the stock poses."""
    repertoire = taught.current()
    if not (names := repertoire.labels(poses)):
        return ensemble.classify(bundle, frames)
    frames = [frame for frame in frames if frame.hands]
    verdict, clip = ensemble.classify(bundle, frames), example_from(main_hand(frames))
    margins = _margins(clip, repertoire, poses, verdict) if clip and clip.t[-1] <= _MAX_CLIP_S else {}
    # The built-in gestures together have a margin of 0.
    *shares, rest = ensemble.softmax(
        np.array([*(margins.get(name, _RULED_OUT) for name in names), 0])
    ).tolist()
    probabilities = {label: rest * p for label, p in verdict.probabilities.items()}
    for name, share in zip(names, shares, strict=True):
        probabilities[name] = probabilities.get(name, 0) + share
    best = max(probabilities, key=probabilities.__getitem__)
    verdict = replace(verdict, probabilities=probabilities, confidence=probabilities[best])
    if best not in margins:
        return verdict
    found = verdict.gesture or margins[best] > 0
    return replace(verdict, label=best, fingers=None, gesture=found, members=(*verdict.members, "taught"))


def _margins(clip: Example, taught: Repertoire, stock: bool, built_in: Classification) -> dict[str, float]:
    points, margins = points_of(clip.states), {}
    for name, movement in taught.movements[clip.side].items():
        needed = overruling(taught, name, built_in.label) if built_in.gesture else -_BENEFIT
        margins[name] = movement.margin(points) - needed
    if is_held(clip):
        state = held_state(clip)
        name, margin = pose_in(state, taught, stock)
        if name and not (built_in.gesture and is_plain(state)):
            margins[name] = max(margin, margins.get(name, margin))
    return margins
