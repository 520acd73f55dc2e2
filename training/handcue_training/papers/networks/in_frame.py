"""The depth feature of a hand that keeps its place in the camera's frame (MLF-LSTM eq. 3, 3.4 and 6.4)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.hand.axes import DHG_FOCAL_PX
from handcue.hand.crop import CROP_M, CROP_PX
from handcue.recognition.papers.depth import THRESHOLD_M
from handcue.sources.dhg import DEPTH_SIZE
from handcue_training.papers.networks.segmenters import Encoder

FRAME_PX = (100, 75)
"""The data set's frame, reduced until a hand at its usual distance fits a crop's pixels."""
RANGE_M = 0.2
"""Depth is scaled to this much before and behind the hand's mean distance in a clip."""
_FOCAL_PX = DHG_FOCAL_PX[0] * FRAME_PX[0] / DEPTH_SIZE[0]
_NEAREST_M = 0.1


class InFrame(nn.Module):
    """Each channel of the encoder's maps gives its mean and its two moments about the middle of the frame.

    The frame is empty but for the hand, so only a window about the hand is encoded, at a fifth of the cost.
    `centres` names the stream of the crops' centres. `warp` has the limits of the frame's augmentation.
    """

    def __init__(self, encoder: Encoder, centres: str, warp: tuple[float, float, float]) -> None:
        super().__init__()
        self.encoder, self.centres, self.warp = encoder, centres, warp

    def forward(self, crops: Tensor, centres: Tensor) -> Tensor:
        with torch.autocast(crops.device.type, enabled=False):
            windows, places = self.windows(crops, centres)
        features = torch.cat([moments(x, places) for x in self.encoder.feature_maps(windows)], 1)
        return features.reshape(-1, int(crops.shape[1]), int(features.shape[1]))

    def windows(self, crops: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
        """Each frame's window, and how many pixels right of the middle and below it that lies."""
        distance = centres[..., 2:].clamp(min=_NEAREST_M)
        nearer = (distance.mean(1, keepdim=True) - distance)[..., None] * (127 / RANGE_M)
        values = crops.float()
        values = (values * (THRESHOLD_M / RANGE_M) + (nearer + 128 * (1 - THRESHOLD_M / RANGE_M))).clamp(
            1, 255
        ) * values.clamp(max=1)
        places = centres[..., :2] * centres.new_tensor([_FOCAL_PX, -_FOCAL_PX]) / distance
        axis = _cell_centres(CROP_PX, centres) * 2
        sources = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1).reshape(1, -1, 2)
        if self.training:
            turn, zoom, shift = self._draw_warp(len(crops), centres)
            places = places @ turn.mT * zoom + shift * centres.new_tensor(FRAME_PX)
            # The window lies off the hand by the same share, so that no pixel is always the same part of it.
            sources, places = (sources + 2 * shift) @ turn / zoom, places + shift * CROP_PX
        grid = sources.flatten(1)[:, None] * (distance * (CROP_PX / CROP_M / _FOCAL_PX))
        windows = functional.grid_sample(
            values.reshape(-1, 1, CROP_PX, CROP_PX),
            grid.reshape(-1, CROP_PX, CROP_PX, 2),
            align_corners=False,
        )
        return windows[:, 0], places.reshape(-1, 2)

    def _draw_warp(self, clips: int, like: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        degrees, shift, zoom = self.warp
        draws = like.new_empty(clips, 1, 4).uniform_(-1, 1)
        angle = math.radians(degrees) * draws[..., :1]
        turn = torch.cat([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], -1).reshape(-1, 2, 2)
        return turn, 1 + zoom * draws[..., 1:2], shift * draws[..., 2:]


def moments(maps: Tensor, places: Tensor) -> Tensor:
    """(windows, 3 * channels): the means of the maps, and of their products with x and y in half frames."""
    axis = _cell_centres(int(maps.shape[-1]), places) * CROP_PX
    cells = torch.stack(torch.meshgrid(axis, axis, indexing="xy")).flatten(1)
    where = (places[..., None] + cells) * (2 / places.new_tensor(FRAME_PX))[:, None]
    weights = functional.pad(where, (0, 0, 1, 0), value=1.0) / int(cells.shape[1])
    return (weights @ maps.permute(0, 2, 3, 1).flatten(1, 2)).flatten(1)


def _cell_centres(count: int, like: Tensor) -> Tensor:
    return (torch.arange(count, device=like.device) + 0.5) / count - 0.5
