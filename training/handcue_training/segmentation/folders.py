"""Folders of depth images beside colour-coded images of the hand's regions, such as FingerPaint's."""

import glob
import re
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from handcue.errors import InputError
from handcue.hand.axes import View
from handcue.hand.crop import Crop, crop_hand, sample_square
from handcue.hand.regions import REGIONS, Mask
from handcue.sources.pictures import read_colour, read_depth
from handcue_training.recipe import read_toml
from handcue_training.segmentation.examples import Examples

# Both papers train on 70% of each capture.
_TRAINING_SHARE = 0.7
_UNLISTED = 255
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


class LabelFolder(BaseModel):
    """What the user's TOML file says of the folder that it is in."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    depth: str
    labels: str
    """Paths in which each * stands for any part of a name, and for the same part in both."""
    palette: dict[str, Colour | list[Colour]]
    focal_px: PositiveFloat
    unit_m: PositiveFloat = 0.001
    mirrored: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 0 < self.depth.count("*") == self.labels.count("*") or self.depth == self.labels:
            raise ValueError("depth and labels must be different paths with as many * each, and one at least")
        if any(Path(pattern).anchor or "**" in pattern for pattern in (self.depth, self.labels)):
            raise ValueError(
                "write depth and labels from this file's folder on, with a single * for each level"
            )
        if not self.palette.keys() <= set(REGIONS):
            raise ValueError(f"the palette's regions are {', '.join(REGIONS)}")
        if len(set(self.colours)) > len(dict(self.colours)):
            raise ValueError("the palette gives one colour to two regions")
        return self

    @property
    def colours(self) -> list[tuple[int, int]]:
        """0xRRGGBB and its region."""
        return [
            (int(colour[1:], 16), REGIONS.index(region))
            for region, colours in self.palette.items()
            for colour in ([colours] if isinstance(colours, str) else colours)
        ]


def read_label_folder(description: Path) -> tuple[Examples, Examples]:
    """Crops to train on and to score on. Neighbouring frames are alike, so each capture is cut once.

    A capture is the pictures whose paths differ only in their last number.
    """
    folder, root = read_toml(description, LabelFolder, "label description"), description.parent
    pieces = Path(folder.depth).as_posix().split("*")
    pattern = re.compile("([^/]*)".join(map(re.escape, pieces)))
    captures: dict[str, list[tuple[int, str, str]]] = {}
    for path in root.glob("*".join(map(glob.escape, pieces))):
        name = path.relative_to(root).as_posix()
        if not path.name.startswith(".") and (match := pattern.fullmatch(name)):
            fills = zip(folder.labels.split("*"), [*match.groups(), ""], strict=True)
            number = re.search(r"(\d+)\D*$", name)
            capture = name[: number.start()] if number else ""
            frame = int(number[1]) if number else 0
            captures.setdefault(capture, []).append((frame, name, "".join(a + b for a, b in fills)))
    training: list[tuple[Crop, Mask]] = []
    scoring: list[tuple[Crop, Mask]] = []
    for _, frames in sorted(captures.items()):
        pairs = [pair for _, a, b in sorted(frames) if (pair := _read_pair(folder, root / a, root / b))]
        cut = round(_TRAINING_SHARE * len(pairs))
        training += pairs[:cut]
        scoring += pairs[cut:]
    if not scoring:
        raise InputError(
            f"{description}: {folder.depth} gives {len(training)} usable pictures of a hand, and no"
            " numbered run of two: check the pattern, the palette, focal_px and unit_m"
        )
    return Examples.of(training), Examples.of(scoring)


def _read_pair(folder: LabelFolder, depth_path: Path, labels_path: Path) -> tuple[Crop, Mask] | None:
    """None if they show no hand."""
    if not labels_path.is_file():
        raise InputError(f"{depth_path} has no labels at {labels_path}: add them, or correct the patterns")
    with labels_path.open("rb") as file:
        colours = read_colour(file, str(labels_path)) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    with depth_path.open("rb") as file:
        depth = read_depth(file, str(depth_path), (colours.shape[1], colours.shape[0]))
    regions = np.full(colours.shape, _UNLISTED, np.uint8)
    for colour, region in folder.colours:
        regions[colours == colour] = region
    if len(unlisted := colours[regions == _UNLISTED]):
        raise InputError(f"{labels_path} has the colour #{unlisted[0]:06x}: give it a region in the palette")
    rows, columns = np.nonzero((regions > 0) & (regions != REGIONS.index("forearm")) & (depth > 0))
    if not len(rows):
        return None
    centre, distance_m = (
        (float(columns.mean()), float(rows.mean())),
        float(np.median(depth[rows, columns])) * folder.unit_m,
    )
    focal, view = (folder.focal_px, folder.focal_px), View(mirrored=folder.mirrored)
    crop = crop_hand(depth, folder.unit_m, centre, distance_m, focal, view)
    if crop is None:
        return None
    return crop, view.as_in_a_mirror(sample_square(regions, centre, distance_m, focal)) * (crop > 0)
