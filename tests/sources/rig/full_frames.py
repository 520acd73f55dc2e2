"""SHREC'17's reduced depth made whole again: a forearm, a body and a wall behind the hand."""

import shutil

import numpy as np
from PIL import Image

from handcue.hand.axes import DHG_FOCAL_PX, DHG_SHEAR, from_dhg
from handcue.hand.rendering import render_depth

_CENTRE_PX = (DHG_SHEAR[0] * DHG_FOCAL_PX[0], -DHG_SHEAR[1] * DHG_FOCAL_PX[1])
_ROWS, _COLUMNS = np.mgrid[:480, :640]
_WALL_MM = 1400 + _COLUMNS // 2
_HEAD = ((_COLUMNS - 300) / 55) ** 2 + ((_ROWS - 90) / 75) ** 2
_TRUNK = ((_COLUMNS - 300) / 190) ** 2 + ((_ROWS - 480) / 330) ** 4
_OUTWARDS = np.minimum(_HEAD, _TRUNK)


def fill_in(sequence, folder, forearm=True, gap_m=0.15):
    """Copies a sequence. The body is `gap_m` behind the middle of the hand at its farthest."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(sequence / "skeletons_world.txt", folder)
    hands = from_dhg(np.loadtxt(sequence / "skeletons_world.txt").reshape(-1, 22, 3))
    boxes = np.loadtxt(sequence / "general_informations.txt", int)[:, 1:].clip(0)
    body_mm = 1000 * (hands[..., 2].mean(1).max() + gap_m) + 80 * _OUTWARDS
    behind = np.where(_OUTWARDS < 1, body_mm, _WALL_MM).astype(np.uint16)
    for path in sequence.glob("*_depth.png"):
        row, depth = int(path.name.split("_")[0]), np.asarray(Image.open(path))
        if forearm:
            arm = render_depth(hands[row], DHG_FOCAL_PX, _CENTRE_PX, (640, 480))
            left, top, width, height = boxes[row]
            arm[top : top + height, left : left + width] = 0  # The box has the real thing.
            depth = np.where(depth > 0, depth, arm)
        Image.fromarray(np.where(depth > 0, depth, behind)).save(folder / path.name, compress_level=0)
    return folder
