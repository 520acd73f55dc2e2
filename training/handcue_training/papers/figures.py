"""The pictures of `handcue-train reproduce`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from handcue.hand.crop import CROP_PX, Crop
from handcue.hand.regions import REGIONS, Mask
from handcue_training.labels import BUILT_IN
from handcue_training.segmentation.scores import ERROR_LIMITS

_COLOURS = to_rgba_array(["k", "#cccccc", "#666666", "#d55e00", "#f0e442", "#009e73", "#56b4e9", "#cc79a7"])
_CLASS_NAMES = {
    "14": list(BUILT_IN),
    "28": [f"{name} {fingers}" for name in BUILT_IN for fingers in ("one", "whole")],
}


def plot_confusions(title: str, scores: Mapping[str, Any], path: Path) -> None:
    figure = Figure((15, 7.5))
    figure.subplots_adjust(0.07, 0.18, 0.99, 0.93, wspace=0.3)
    for axes, (count, names) in zip(figure.subplots(1, 2), _CLASS_NAMES.items(), strict=True):
        confusion = np.array(scores[count]["confusion"])
        shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(confusion):
            colour = "w" if shares[row, column] > 0.5 else "k"
            axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour, size=8)
        axes.set_xticks(range(len(names)), names, rotation=90, size=8)
        axes.set_yticks(range(len(names)), names, size=8)
        axes.set_title(
            f"{title}: {scores[count]['right']} of {scores[count]['clips']}. A row is a true class", y=1
        )
    figure.savefig(path, dpi=80)


def plot_masks(crops: Crop, masks: Mapping[str, Mask], path: Path) -> None:
    """The crops in a row, and under them a row for each set of masks."""
    grey = np.where(crops > 0, (crops - 40.0) / 140, 0).clip(0, 1)[..., None].repeat(3, -1)
    rows = [grey, *(_COLOURS[each[: len(crops)], :3] for each in masks.values())]
    figure = Figure((1.5 + 0.8 * max(len(crops), 10), 0.6 + 0.8 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(np.vstack([np.hstack(list(row)) for row in rows]), interpolation="nearest")
    axes.set_xticks([])
    axes.set_yticks(CROP_PX * (np.arange(len(rows)) + 0.5), ["depth", *masks])
    patches = [Patch(color=colour, label=name) for colour, name in zip(_COLOURS, REGIONS, strict=True)]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(REGIONS), frameon=False)
    figure.savefig(path, dpi=80)


def plot_pixel_errors(curves: Mapping[str, Mapping[str, list[float]]], path: Path) -> None:
    """By segmenter, then by the kind of crop."""
    figure = Figure((8, 4), layout="constrained")
    axes = figure.subplots()
    for number, (name, kinds) in enumerate(curves.items()):
        for style, (kind, curve) in zip(("-", "--"), kinds.items(), strict=False):
            axes.plot(
                100 * ERROR_LIMITS, 100 * np.array(curve), f"C{number % 10}{style}", label=f"{name}, {kind}"
            )
    axes.set(
        xlabel="Hand pixels in the wrong region, at most (%)",
        ylabel="Crops (%)",
        xlim=(0, 100),
        ylim=(0, 100),
    )
    axes.legend()
    figure.savefig(path, dpi=80)
