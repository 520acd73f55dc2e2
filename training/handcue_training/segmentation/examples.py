"""Depth crops with the region of each pixel, made from takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from handcue.hand.crop import CROP_PX, Crop
from handcue.hand.regions import REGIONS, Mask
from handcue.hand.rendering import FOREARM_M, label_parts, render_parts
from handcue.hand.skeleton import Joints
from handcue_training.datasets.take import Take

_FOREARM = REGIONS.index("forearm")
_NO_HAND = np.zeros((CROP_PX, CROP_PX), np.uint8)


@dataclass(frozen=True, eq=False)
class Examples:
    crops: Crop
    masks: Mask

    @classmethod
    def of(cls, pairs: Sequence[tuple[Crop, Mask]]) -> Self:
        return cls(np.stack([crop for crop, _ in pairs]), np.stack([mask for _, mask in pairs]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([p.crops for p in parts]), np.concatenate([p.masks for p in parts]))

    def through(self, normalise: Callable[[Crop], Crop]) -> Examples:
        """What a depth normalisation takes away becomes background."""
        crops = normalise(self.crops)
        return Examples(crops, self.masks * (crops > 0))

    def draw(self, count: int, rng: Generator) -> tuple[Crop, Mask]:
        chosen = rng.integers(len(self.crops), size=count)
        return self.crops[chosen], self.masks[chosen]


def rendered(takes: Sequence[Take], count: int, rng: Generator) -> Examples:
    """The capsule hand in the takes' poses, half of them with a forearm. Its labels are exact."""
    poses = [_moment(takes, rng)[0] for _ in range(count)]
    drawn = [render_parts(pose, FOREARM_M * (rng.random() < 0.5)) for pose in poses]
    return Examples.of([pair or (_NO_HAND, _NO_HAND) for pair in drawn])


def skeleton_labelled(takes: Sequence[Take], count: int, rng: Generator, arm_share: float = 0.0) -> Examples:
    """The takes' own crops, labelled from their joints. `arm_share` of them get a rendered forearm."""
    pairs = []
    for _ in range(count):
        pose, crop = _moment(takes, rng)
        mask = label_parts(pose, crop)
        if rng.random() < arm_share and (drawn := render_parts(pose)):
            arm = (drawn[1] == _FOREARM) & (crop == 0)
            crop, mask = np.where(arm, drawn[0], crop), np.where(arm, drawn[1], mask)
        pairs.append((crop, mask))
    return Examples.of(pairs)


def random_warp(rng: Generator, degrees: float, shift: float, zoom: float) -> np.typing.NDArray[np.float64]:
    """A turn, a move and a change of scale, each up to this much. `shift` is a share of the side."""
    middle = (CROP_PX - 1) / 2
    angle, scale = rng.uniform(-degrees, degrees), 1 + rng.uniform(-zoom, zoom)
    matrix = np.asarray(cv2.getRotationMatrix2D((middle, middle), angle, scale), np.float64)
    matrix[:, 2] += CROP_PX * rng.uniform(-shift, shift, 2)
    return matrix


def warped(pictures: Crop, matrix: np.typing.NDArray[np.float64]) -> Crop:
    """(frames, rows, columns) crops or masks, all moved alike. Nothing is blended, and new pixels are 0."""
    numbers = np.arange(1, CROP_PX**2 + 1, dtype=np.uint16).reshape(CROP_PX, CROP_PX)
    source = cv2.warpAffine(numbers, matrix, (CROP_PX, CROP_PX), flags=cv2.INTER_NEAREST).astype(np.intp)
    moved: Crop = pictures.reshape(len(pictures), -1).take(source - 1, 1) * (source > 0)
    return moved


def warp_each(crops: Crop, masks: Mask, rng: Generator, *limits: float) -> tuple[Crop, Mask]:
    both = np.stack([warped(pair, random_warp(rng, *limits)) for pair in np.stack([crops, masks], 1)])
    return both[:, 0], both[:, 1]


def _moment(takes: Sequence[Take], rng: Generator) -> tuple[Joints, Crop]:
    trace = takes[int(rng.integers(len(takes)))].trace
    frame = rng.integers(len(trace["depth"].t))
    return trace["metric"].at(trace["depth"].t[frame : frame + 1])[0], trace["depth"].values[frame]
