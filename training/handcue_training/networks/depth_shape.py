"""The hand's shape in each depth crop (MLF-LSTM, section 4.3) and its path, feeding a sequence network."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from handcue.hand.crop import CROP_PX


def _stage(inputs: int, outputs: int, kernel: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]


class DepthShape(nn.Module):
    def __init__(self, inputs: int, width: int, sequence: Callable[[int], nn.Module]) -> None:
        """`sequence` makes its network from the number of its inputs."""
        super().__init__()
        self.encoder = nn.Sequential(
            *_stage(2, 16, 4, 2),
            *_stage(16, 32, 3, 2),
            *_stage(32, 64, 3, 2),
            *_stage(64, 64, 3, 2),
            nn.Flatten(),
        )
        self.shape = nn.Sequential(nn.Linear(64 * 3 * 3, width), nn.LayerNorm(width))
        self.path = nn.Linear(2 * inputs, width // 2)
        self.sequence = sequence(width + width // 2)

    def forward(self, features: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        # Every second crop is enough for the shape, at half the cost. The path keeps all 32 frames.
        crops = crops[:, ::2].reshape(-1, CROP_PX, CROP_PX).float()
        hand = crops.clamp(max=1)
        pictures = torch.stack([hand, hand * (crops - 128) / 32], -1).permute(0, 3, 1, 2)
        path = self.path(torch.cat([features[:, ::2], features[:, 1::2]], -1))
        shape = self.shape(self.encoder(pictures)).reshape(path.shape[0], path.shape[1], -1)
        outputs: tuple[Tensor, Tensor] = self.sequence(torch.cat([shape, path], -1))
        return outputs
