"""Batches of whole clips for the papers' classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.crop import CROP_PX
from handcue.hand.trace import Series
from handcue.recognition.papers.streams import STREAMS
from handcue.recognition.windows import moving_span
from handcue_training.batches.augmentation import vary_joints
from handcue_training.datasets.take import Take
from handcue_training.labels import BUILT_IN
from handcue_training.segmentation.examples import random_warp, warped

_AMPLITUDE = (0.65, 1.3)
_NO_DEPTH = Series(np.zeros(1), np.zeros((1, CROP_PX, CROP_PX), np.uint8))


def classes_of(takes: Sequence[Take]) -> NDArray[np.int64]:
    labels = [take.annotations[0] for take in takes]
    return np.array([2 * BUILT_IN.index(each.label) + (each.fingers == "whole") for each in labels])


def depth_of(take: Take) -> Series:
    return take.trace.get("depth", _NO_DEPTH)


def normalised_depth(take: Take, stream: str) -> Series:
    depth = depth_of(take)
    return Series(depth.t, STREAMS[stream].compute(depth.values))


class Clips:
    """Each is cut to the time in which the hand moves, as `handcue classify` would.

    `strides` names the streams, and 2 takes every second frame of one. `depth` has, for each depth stream,
    every take's normalised crops or their frozen features. `warps` has the limits of the spatial augmentation
    for those that are crops, and `variation` its strength for joints.
    """

    def __init__(
        self,
        takes: Sequence[Take],
        strides: Mapping[str, int],
        depth: Mapping[str, Sequence[Series]],
        warps: Mapping[str, tuple[float, float, float]],
        variation: float = 0.0,
    ) -> None:
        self.classes = classes_of(takes)
        self._spans = [moving_span(take.trace["image"]) for take in takes]
        self._series = {name: depth.get(name) or [take.trace["metric"] for take in takes] for name in strides}
        self._strides, self._warps, self._variation = strides, warps, variation

    def inputs(self, chosen: Sequence[int], rng: Generator | None = None) -> dict[str, NDArray[Any]]:
        """With `rng` they are augmented. Streams of one paper show the same moments."""
        timings = dict.fromkeys(STREAMS[name].times for name in self._series)
        times = {timing: [timing(*self._spans[clip], rng) for clip in chosen] for timing in timings}
        inputs = {}
        for name, series in self._series.items():
            stream = STREAMS[name]
            before, after = (1, self._strides[name]) if stream.steps else (self._strides[name], 1)
            clips = [
                stream.sample(series[clip], t[::before])
                for clip, t in zip(chosen, times[stream.times], strict=True)
            ]
            if rng and name in self._warps:
                clips = [warped(crops, random_warp(rng, *self._warps[name])) for crops in clips]
            batch = np.stack(clips)
            if rng and self._variation and stream.signal != "depth":
                batch = vary_joints(batch, rng, self._variation, _AMPLITUDE, flat=False)
            inputs[name] = batch if stream.signal == "depth" else stream.compute(batch)[:, ::after]
        return inputs
