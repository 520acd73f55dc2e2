"""The part segmenters, whose encoders describe a hand's shape. They take normalised (batch, 40, 40) crops."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.hand.crop import CROP_PX
from handcue.hand.regions import REGIONS
from handcue_training.networks.unet import Decoder, conv_block
from handcue_training.papers.networks.backbones import VGG_BLOCKS, Backbone, Vgg16

# ImageNet's brightness and contrast.
_MEAN, _SPREAD = 0.449, 0.226


class Encoder(nn.Module):
    """Gives the feature vector of each crop. `side` is that of the picture which the backbone sees."""

    def __init__(self, backbone: Backbone, side: int, grid: int) -> None:
        super().__init__()
        self.backbone, self.side, self.grid = backbone, side, grid

    def picture(self, crops: Tensor) -> Tensor:
        grey = (_resized(crops.float()[:, None], self.side) / 255 - _MEAN) / _SPREAD
        # With the channels last in memory, every layer that follows is faster.
        return grey.reshape(-1, self.side, self.side, 1).permute(0, 3, 1, 2)

    def feature_maps(self, crops: Tensor) -> list[Tensor]:
        """HSFE 3.3: the last convolution's."""
        return [self.backbone(self.picture(crops))[-1]]

    def forward(self, crops: Tensor) -> Tensor:
        """Each map averaged over a grid of cells, which keeps something of where a finger is."""
        cells = []
        for x in self.feature_maps(crops):
            side = int(x.shape[-1])
            grid = min(self.grid, side)
            cells.append(
                functional.avg_pool2d(x, side - (grid - 1) * (side // grid), side // grid).flatten(1)
            )
        return torch.cat(cells, 1)


class HierarchicalEncoder(Encoder):
    """MLF-LSTM 4.3: blocks 3 and 4, and the U-Net's middle."""

    def __init__(self, backbone: Backbone, side: int, grid: int, middle: int) -> None:
        super().__init__(backbone, side, grid)
        self.middle = conv_block(backbone.channels[-1], middle)

    def maps(self, picture: Tensor) -> list[Tensor]:
        *blocks, last = self.backbone(picture)
        return [*blocks, self.middle(last)]

    def feature_maps(self, crops: Tensor) -> list[Tensor]:
        return self.maps(self.picture(crops))[2:]


class UNet(nn.Module):
    """MLF-LSTM 4.3. `decoder` is the channels of the finest level, which double with each one below."""

    def __init__(self, backbone: Backbone, side: int, grid: int, middle: int, decoder: int) -> None:
        super().__init__()
        self.encoder = HierarchicalEncoder(backbone, side, grid, middle)
        skips = [1] * backbone.halves_first + backbone.channels[:-1]
        self.decoder = Decoder(
            [*skips, middle], [min(decoder << level, middle) for level in range(len(skips))]
        )

    def forward(self, crops: Tensor) -> Tensor:
        picture = self.encoder.picture(crops)
        maps = [picture] * self.encoder.backbone.halves_first + self.encoder.maps(picture)
        return _resized(self.decoder(maps), CROP_PX)


class SegNet(nn.Module):
    """HSFE 3.2: VGG16 and its mirror image, which undoes each pooling by its indices."""

    def __init__(self, backbone: Vgg16, side: int, grid: int) -> None:
        super().__init__()
        self.encoder = Encoder(backbone, side, grid)
        finer = [backbone.channels[0], *backbone.channels[:-1]]
        self.blocks = nn.ModuleList(
            nn.Sequential(
                *(conv_block(inputs, inputs) for _ in range(count - 1)), conv_block(inputs, outputs)
            )
            for inputs, outputs, (_, count) in zip(backbone.channels, finer, VGG_BLOCKS, strict=False)
        )
        self.head_regions = nn.Conv2d(finer[0], len(REGIONS), 1)

    def forward(self, crops: Tensor) -> Tensor:
        assert isinstance(self.encoder.backbone, Vgg16)
        (*maps, x), indices = self.encoder.backbone.with_indices(self.encoder.picture(crops))
        for block, like, where in reversed(list(zip(self.blocks, maps, indices, strict=True))):
            x = block(unpool(x, where, like))
        return _resized(self.head_regions(x), CROP_PX)


def unpool(x: Tensor, indices: Tensor, like: Tensor) -> Tensor:
    """As `max_unpool2d`, which does not export to ONNX."""
    if not torch.onnx.is_in_onnx_export():
        return functional.max_unpool2d(x, indices, [2, 2], output_size=list(like.shape[2:]))
    return torch.zeros_like(like).flatten(2).scatter(2, indices.flatten(2), x.flatten(2)).view_as(like)


def _resized(x: Tensor, side: int) -> Tensor:
    return x if int(x.shape[-1]) == side else functional.interpolate(x, (side, side), mode="bilinear")
