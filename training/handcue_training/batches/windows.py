"""Batches of 32-frame windows for the ensemble's members."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handcue.hand.axes import reflect
from handcue.hand.skeleton import Seconds, norm
from handcue.hand.trace import Signal
from handcue.recognition.features import WINDOW_FRAMES, Window, member_inputs
from handcue.recognition.manifest import Label, confirms
from handcue.recognition.windows import LEAD_S
from handcue_training.batches.augmentation import vary_crops, vary_joints
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.timing import firing_times
from handcue_training.datasets.lessons import Lesson, Mark
from handcue_training.recipe import MemberSpec

WRONG_SIDE = 0.12
"""The share of examples shown as a left hand, so that a wrong vote on the side does no harm."""
_EVEN = np.linspace(0, 1, WINDOW_FRAMES)
_FINGERS = {"one": 0.0, "whole": 1.0, None: -1.0}
_QUIET_TRIES = 4
_IDLE_STROKE_SHARE = 0.6


@dataclass(frozen=True)
class WindowBatch:
    inputs: dict[str, NDArray[Any]]
    labels: NDArray[np.int64]
    """One past the last label is no gesture."""
    whole_hand: NDArray[np.float32]
    """1, 0, or -1 where it is not known."""


def window_batch(lottery: Lottery, spec: MemberSpec, labels: Sequence[Label], rng: Generator) -> WindowBatch:
    drawn: list[tuple[Lesson, Mark | None, Seconds]] = []
    slow_motion: list[float] = []
    confirming = confirms(spec.signals)
    while len(drawn) < spec.batch:
        lesson = lottery.draw(rng)
        can_be_quiet = confirming and lesson.take.kind != "sequence"
        span: tuple[float, float] | None = None
        mark, slowed = None, 0.0
        if lesson.marks and not (can_be_quiet and rng.random() < 0.3):
            mark = lesson.marks[rng.integers(len(lesson.marks))]
            # Were only idle motion ever to fill a window from end to end, that would be taken as its sign.
            if confirming and mark.exact and rng.random() < 0.2:
                cut = rng.uniform(-0.1, 0.15, 2) * (mark.end - mark.start)
                span, slowed = (mark.start + cut[0], mark.end - cut[1]), rng.uniform(0, 1)
            else:
                span = _gesture_span(lesson, mark, labels[mark.label].name, spec, rng)
        elif can_be_quiet:
            span = _quiet_span(lesson, rng)
        if span and span[1] > span[0]:
            warp = _EVEN + rng.uniform(-0.1, 0.1) * np.sin(np.pi * rng.integers(1, 3) * _EVEN)
            foreign = spec.abstains and lesson.take.kind != "sequence"
            drawn.append((lesson, None if foreign else mark, span[0] + (span[1] - span[0]) * warp))
            slow_motion.append(slowed)

    mirrored = rng.random(spec.batch) < WRONG_SIDE * spec.augmentation**2
    signal = spec.signals[0]
    joints = np.stack([lesson.trace[signal].at(_at_some_rate(times, rng)) for lesson, _, times in drawn])
    joints = vary_joints(joints, rng, spec.augmentation, spec.amplitude, flat=signal == "image")
    joints[mirrored] = reflect(joints[mirrored])
    signals: dict[Signal, NDArray[Any]] = {signal: joints}
    if "depth" in spec.signals:
        crops = np.stack(
            [
                vary_crops(lesson.trace["depth"].nearest(times), rng, spec.spoiling)
                for lesson, _, times in drawn
            ]
        )
        signals["depth"] = np.where(mirrored[:, None, None, None], crops[..., ::-1], crops)
    classes = np.array([mark.label if mark else len(labels) for _, mark, _ in drawn])
    # Now and then a gesture is made far more slowly than anyone in the data makes it.
    slow = (classes < len(labels)) & (rng.random(spec.batch) < 0.15 * spec.augmentation**2)
    stretch = np.exp(rng.uniform(-0.35, 0.3, spec.batch) + 0.6 * slow + slow_motion)
    duration_s = stretch * [times[-1] - times[0] for *_, times in drawn]
    return WindowBatch(
        member_inputs(Window(duration_s.astype(np.float32), signals), spec.features, spec.signals),
        np.where(mirrored, mirror_indices(labels)[classes], classes),
        np.array([_FINGERS[mark.fingers if mark else None] for _, mark, _ in drawn], np.float32),
    )


def mirror_indices(labels: Sequence[Label]) -> NDArray[np.int64]:
    """Each class's mirror image, with no gesture last."""
    names = [label.name for label in labels]
    return np.array([*(names.index(label.mirror) for label in labels), len(labels)])


def _at_some_rate(times: Seconds, rng: Generator) -> Seconds:
    """A slow camera or a tracker that repeats itself."""
    if rng.random() < 0.85:
        return times
    fps = rng.uniform(10, 20)
    return np.rint(times * fps) / fps


def _gesture_span(
    lesson: Lesson, mark: Mark, name: str, spec: MemberSpec, rng: Generator
) -> tuple[float, float]:
    """Either what the spotter would cut, or what someone would upload."""
    first, last = lesson.span
    if rng.random() < spec.live_share:
        slack = 0.0 if mark.exact else 0.25 * (mark.end - mark.start)
        start = mark.start - LEAD_S + rng.uniform(-0.25, 0.2 + slack)
        earliest, due, latest = firing_times(mark, name)
        end = rng.uniform(earliest - 0.05, rng.choice([due + 0.2, latest]))
    elif lesson.take.is_clip:
        start, end = first + (last - first) * (rng.uniform(-0.08, 0.14, 2) * (1, -1) + (0, 1))
    else:
        start, end = mark.start - rng.uniform(0, 0.9), mark.end + rng.uniform(0, 1.6)
        start = max([start, *(other.end for other in lesson.marks if other.start < mark.start)])
        end = min([end, *(other.start for other in lesson.marks if other.start > mark.start)])
    return max(start, first), min(end, last)


def _quiet_span(lesson: Lesson, rng: Generator) -> tuple[float, float] | None:
    """A hard negative: an idle stroke or, of a few spans with no gesture, the one with the most motion."""
    if rng.random() < _IDLE_STROKE_SHARE and (stroke := _idle_stroke(lesson, rng)):
        return stroke
    first, last = lesson.span
    if not lesson.marks and not lesson.unknown and last - first < 6 and rng.random() < 0.4:
        return first, last
    lengths = np.minimum(
        np.exp(rng.uniform(np.log(0.45), np.log(3), rng.choice([1, _QUIET_TRIES]))), last - first
    )
    starts = first + rng.random(len(lengths)) * (last - first - lengths)
    quiet = [span for span in zip(starts, starts + lengths, strict=True) if lesson.is_quiet(*span)]

    def movement(span: tuple[float, float]) -> float:
        joints = lesson.trace["image"].at(np.linspace(*span, 4))
        return float(norm(np.diff(joints, axis=0)).mean() / np.sqrt(span[1] - span[0]))

    return max(quiet, key=movement, default=None)


def _idle_stroke(lesson: Lesson, rng: Generator) -> tuple[float, float] | None:
    """A movement that is no gesture, such as a reach, cut as the spotter would if it took it for one."""
    strokes = lesson.idle_strokes
    if not strokes:
        return None
    (start, end), (first, last) = strokes[rng.integers(len(strokes))], lesson.span
    span = max(start - LEAD_S + rng.uniform(-0.25, 0.2), first), min(end + rng.uniform(0, 0.6), last)
    return span if lesson.is_quiet(span[0], span[1] - 0.15) else None
