"""The frames that a take is scored on: as recorded, or made harder."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from handcue.hand.axes import project, unproject
from handcue.hand.frame import Frame, Hand
from handcue.hand.rendering import render_crop
from handcue.hand.skeleton import PALM, palm_size
from handcue.synthetic.kinematics import Build, X, rotation
from handcue_training.batches.augmentation import as_stereo
from handcue_training.datasets.take import Take, take_of

_TAIL_S = 1.5
_JITTER_PALMS = 0.005
_SHORT_S = 12.0
_TILT_DEG = 15.0


def _each_hand(frames: list[Frame], change: Callable[[Hand], Hand]) -> list[Frame]:
    return [Frame(frame.t, tuple(map(change, frame.hands))) for frame in frames]


def _tilted(frames: list[Frame], rng: Generator) -> list[Frame]:
    """A camera that points 15 degrees up or down, and nobody said so."""
    turn = rotation(X, rng.choice([-_TILT_DEG, _TILT_DEG])).astype(np.float32)

    def tilt(hand: Hand) -> Hand:
        metric = None if hand.metric is None else hand.metric @ turn
        return replace(hand, image=project(unproject(hand.image) @ turn), metric=metric)

    return _each_hand(frames, tilt)


def _noisy_depth(frames: list[Frame], rng: Generator) -> list[Frame]:
    """Depth rendered from the skeleton and spoiled. A hand with no metric joints is given an average size."""
    sizes = [palm_size(hand.image) for frame in frames for hand in frame.hands]
    usual = np.median(sizes) if sizes else 1.0

    def add_depth(hand: Hand) -> Hand:
        metric = hand.metric
        if metric is None:
            # Kept inside the default zone, which is not what this measures.
            distance = np.clip(Build().palm_m / np.sqrt(usual * palm_size(hand.image)), 0.2, 1.2)
            metric = unproject(hand.image) * np.float32(distance)
        metric = metric * (
            1 + np.float32(0.004) * rng.standard_normal((len(metric), 1), np.float32) / metric[PALM, 2]
        )
        crop = render_crop(metric)
        return replace(hand, metric=metric, crop=None if crop is None else as_stereo(crop[None], rng)[0])

    return _each_hand(frames, add_depth)


CONDITIONS: dict[str, Callable[[list[Frame], Generator], list[Frame]]] = {
    "recorded": lambda frames, _: frames,
    "half_rate": lambda frames, _: frames[::2],
    "tilted": _tilted,
    "noisy_depth": _noisy_depth,
    "side_unknown": lambda frames, _: _each_hand(frames, lambda hand: replace(hand, side=None)),
}


def _dice(take: Take) -> Generator:
    return np.random.default_rng(zlib.crc32("/".join(take.name.split("/")[-4:]).encode()))


def with_noisy_depth(take: Take) -> Take:
    return take_of(take.name, take.kind, _noisy_depth(take.frames(), _dice(take)), take.annotations)


def stream_of(take: Take, condition: str) -> list[Frame]:
    """A short clip ends with 1.5 s of its last frame, slightly jittered, so that its end settles nothing."""
    rng = _dice(take)
    frames = take.frames()
    if take.is_clip or (not take.annotations and take.times[-1] - take.times[0] < _SHORT_S):
        step, last = float(np.median(np.diff(take.times))), frames[-1]

        def jitter(hand: Hand) -> Hand:
            noise = _JITTER_PALMS * rng.standard_normal(hand.image.shape, np.float32)
            return replace(hand, image=hand.image + palm_size(hand.image) * noise)

        frames += _each_hand(
            [replace(last, t=last.t + t) for t in np.arange(step, _TAIL_S, step).tolist()], jitter
        )
    return CONDITIONS[condition](frames, rng)
