"""Nearest-neighbour DTW on normalised joints, from the same examples with the same trimming."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handcue.hand.frame import Frame, Side
from handcue.hand.skeleton import PALM, Floats, Joints, palm_size
from handcue.hand.trace import Series, trace_of
from handcue.recognition.events import Gesture
from handcue.recognition.features import TICK_HZ
from handcue.recognition.identity import main_hand
from handcue.teaching.alignment import NEVER, accumulate
from handcue.teaching.examples import Taught
from handcue.teaching.features import SPEED_LAG
from handcue.teaching.templates import squares
from handcue.teaching.trimming import movement_span

# Makes the palm's step count about as much as the 22 joints do.
_STEP_WEIGHT = 3.0
_SETTLE_TICKS = 2


def _features(image: Series) -> tuple[np.typing.NDArray[np.float64], Floats]:
    times = np.arange(image.t[0], image.t[-1] + 1e-4, 1 / TICK_HZ)
    joints: Joints = image.at(times)
    size = palm_size(joints)[:, None]
    step = joints[:, PALM, :2] - joints[np.maximum(np.arange(len(times)) - SPEED_LAG, 0), PALM, :2]
    shape = (joints - joints[:, :1]).reshape(len(times), -1)
    return times, np.concatenate([shape, _STEP_WEIGHT * step], 1) / size


def _image(frames: Sequence[Frame], side: Side) -> Series:
    return trace_of(main_hand(frames), side)["image"]


@dataclass(frozen=True)
class Distances:
    """On each tick, the nearest template that ends there."""

    times: list[float]
    distances: list[float]
    labels: list[str]
    lengths: list[int]

    def events(self, threshold: float) -> list[Gesture]:
        """One at each dip under the threshold. The next needs a new dip, a template's length later."""
        events: list[Gesture] = []
        best: int | None = None
        fired, armed = -1000, True
        for tick, distance in enumerate(self.distances):
            if distance >= threshold:
                armed = True
            elif (
                armed
                and tick - fired >= self.lengths[tick]
                and (best is None or distance < self.distances[best])
            ):
                best = tick
            if best is not None and (tick - best >= _SETTLE_TICKS or tick == len(self.times) - 1):
                t = self.times[tick]
                events.append(Gesture(0, "right", self.labels[best], None, 1.0, t, t, t))
                fired, armed = best, distance >= threshold
                best = None
        return events


class Baseline:
    def __init__(self, gestures: Sequence[Taught]) -> None:
        named = [
            (gesture.name, _features(_image(each.frames(), each.side))[1][movement_span(each.speed)])
            for gesture in gestures
            for each in gesture.examples
        ]
        self._labels, self._lengths = [name for name, _ in named], np.array([len(rows) for _, rows in named])
        longest = int(self._lengths.max())
        self._rows = np.stack([np.pad(rows, ((0, longest - len(rows)), (0, 0))) for _, rows in named], 1)

    def distances(self, frames: Sequence[Frame], side: Side) -> Distances:
        times, ticks = _features(_image(frames, side))
        rows, templates = self._rows, np.arange(len(self._labels))
        begin = np.where(np.arange(len(rows)) == 0, np.float32(0), NEVER) + np.zeros(
            (len(templates), 1), np.float32
        )
        totals = accumulate(-np.sqrt(squares(rows, ticks)), begin)[self._lengths + 1, templates, 2:]
        means = -totals / self._lengths[:, None]
        nearest = means.argmin(0)
        labels = [self._labels[index] for index in nearest]
        return Distances(times.tolist(), means.min(0).tolist(), labels, self._lengths[nearest].tolist())
