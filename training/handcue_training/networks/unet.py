"""U-Nets that name the hand's regions (MLF-LSTM 4.3): the decoder, and the small one that bundles carry."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.hand.regions import REGIONS


def conv_block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Decoder(nn.Module):
    """From an encoder's maps, the finest first, to logits of the regions at the finest one's size."""

    def __init__(
        self,
        channels: Sequence[int],
        widths: Sequence[int],
        block: Callable[[int, int], nn.Module] = conv_block,
    ) -> None:
        super().__init__()
        below = [*widths[1:], channels[-1]]
        self.blocks = nn.ModuleList(
            block(skip + deeper, width)
            for skip, deeper, width in zip(channels[:-1], below, widths, strict=True)
        )
        self.head_regions = nn.Conv2d(widths[0], len(REGIONS), 1)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        x = maps[-1]
        for skip, block in zip(maps[-2::-1], list(self.blocks)[::-1], strict=True):
            x = block(torch.cat([skip, functional.interpolate(x, [int(n) for n in skip.shape[2:]])], 1))
        logits: Tensor = self.head_regions(x)
        return logits


class _MatrixBlock(nn.Module):
    """A `conv_block` whose kernel is kept as a matrix, which is the form that the optimiser needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.kernel = nn.Parameter(torch.randn(outputs, 9 * inputs) / (27 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.shape, self.stride = (outputs, 3, 3, inputs), stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.kernel.view(self.shape).permute(0, 3, 1, 2)
        return functional.relu(self.norm(functional.conv2d(x, kernel, None, self.stride, 1)))


class PartsNet(nn.Module):
    """From (batch, 40, 40) crops to (batch, regions, 40, 40) logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        channels = [width // 2, width, 2 * width, 2 * width]
        self.stages = nn.ModuleList([_MatrixBlock(2, channels[0])])
        for inputs, outputs in pairwise(channels):
            self.stages.append(
                nn.Sequential(_MatrixBlock(inputs, outputs, 2), _MatrixBlock(outputs, outputs))
            )
        self.decoder = Decoder(channels, [width // 2, width, 2 * width], _MatrixBlock)

    def forward(self, crops: Tensor) -> Tensor:
        hand = crops.float().clamp(max=1)
        maps = [torch.stack([hand, hand * (crops.float() - 128) / 32], -1).permute(0, 3, 1, 2)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        logits: Tensor = self.decoder(maps[1:])
        return logits
