"""Encoders of five blocks, at any width. At a width of 1 they take timm's ImageNet weights, name for name."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

VGG_BLOCKS = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
"""Channels and convolutions."""
# Expansion, channels, repeats, stride.
_MOBILE_STAGES = (
    (1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1),
)  # fmt: skip
_MOBILE_BLOCK_ENDS = (0, 1, 2, 4, 6)


def scaled(channels: int, width: float) -> int:
    return max(8, 8 * round(channels * width / 8))


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


class _FromGrey(nn.Conv2d):
    """Has the weights of three colours, and takes the one channel that they would all repeat."""

    def __init__(self, outputs: int, kernel: int, stride: int, bias: bool = False) -> None:
        super().__init__(3, outputs, kernel, stride, kernel // 2, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        return functional.conv2d(
            input, self.weight.sum(1, keepdim=True), self.bias, self.stride, self.padding
        )


class Backbone(nn.Module):
    """Gives each block's map of a grey picture, the finest first."""

    channels: list[int]
    halves_first = True
    """Whether even the first map is half the picture's size."""


class Vgg16(Backbone):
    halves_first = False

    def __init__(self, width: float, blocks: int = len(VGG_BLOCKS)) -> None:
        super().__init__()
        self.channels = [scaled(channels, width) for channels, _ in VGG_BLOCKS[:blocks]]
        self.features, inputs = nn.Sequential(), 0
        for outputs, (_, count) in zip(self.channels, VGG_BLOCKS, strict=False):
            for _ in range(count):
                layer = nn.Conv2d(inputs, outputs, 3, 1, 1) if inputs else _FromGrey(outputs, 3, 1, bias=True)
                self.features.extend([layer, nn.BatchNorm2d(outputs), nn.ReLU()])
                inputs = outputs
            self.features.append(nn.MaxPool2d(2, ceil_mode=True, return_indices=True))

    def forward(self, x: Tensor) -> list[Tensor]:
        return self.with_indices(x)[0][:-1]

    def with_indices(self, x: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The blocks' maps and the last one pooled; and where each pooling found its maxima."""
        maps, indices = [], []
        for layer in self.features:
            if isinstance(layer, nn.MaxPool2d):
                maps.append(x)
                x, where = layer(x)
                indices.append(where)
            else:
                x = layer(x)
        return [*maps, x], indices


class _Separable(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv_dw, self.bn1 = _conv(inputs, inputs, 3, 1, inputs), nn.BatchNorm2d(inputs)
        self.conv_pw, self.bn2 = _conv(inputs, outputs, 1), nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.bn2(self.conv_pw(functional.relu6(self.bn1(self.conv_dw(x)))))
        return y


class _InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, expansion: int) -> None:
        super().__init__()
        wide = expansion * inputs
        self.conv_pw, self.bn1 = _conv(inputs, wide, 1), nn.BatchNorm2d(wide)
        self.conv_dw, self.bn2 = _conv(wide, wide, 3, stride, wide), nn.BatchNorm2d(wide)
        self.conv_pwl, self.bn3 = _conv(wide, outputs, 1), nn.BatchNorm2d(outputs)
        self.adds = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        wide = functional.relu6(self.bn1(self.conv_pw(x)))
        y: Tensor = self.bn3(self.conv_pwl(functional.relu6(self.bn2(self.conv_dw(wide)))))
        return x + y if self.adds else y


class MobileNetV2(Backbone):
    def __init__(self, width: float, most_repeats: int) -> None:
        super().__init__()
        inputs = scaled(32, width)
        self.conv_stem, self.bn1, self.blocks = (
            _FromGrey(inputs, 3, 2),
            nn.BatchNorm2d(inputs),
            nn.ModuleList(),
        )
        for expansion, channels, repeats, stride in _MOBILE_STAGES:
            outputs = scaled(channels, width)
            first = (
                _InvertedResidual(inputs, outputs, stride, expansion)
                if expansion > 1
                else _Separable(inputs, outputs)
            )
            rest = (
                _InvertedResidual(outputs, outputs, 1, expansion)
                for _ in range(1, min(repeats, most_repeats))
            )
            self.blocks.append(nn.Sequential(first, *rest))
            inputs = outputs
        self.channels = [scaled(_MOBILE_STAGES[stage][1], width) for stage in _MOBILE_BLOCK_ENDS]

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = [functional.relu6(self.bn1(self.conv_stem(x)))]
        for stage in self.blocks:
            maps.append(stage(maps[-1]))
        return [maps[1 + stage] for stage in _MOBILE_BLOCK_ENDS]


class _Excitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = scaled(channels, 1 / 16)
        self.fc1, self.fc2 = nn.Conv2d(channels, narrow, 1), nn.Conv2d(narrow, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        # As matrices over the last axis, this takes half the time of pooling and convolving.
        rows = x.permute(0, 2, 3, 1)
        means = rows.sum((1, 2)) / (int(x.shape[2]) * int(x.shape[3]))
        narrow = functional.linear(means, self.fc1.weight.flatten(1), self.fc1.bias).relu()
        gate = functional.linear(narrow, self.fc2.weight.flatten(1), self.fc2.bias).sigmoid()
        return (rows * gate[:, None, None]).permute(0, 3, 1, 2)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, groups: int) -> None:
        super().__init__()
        inner = outputs // 2
        self.conv1, self.bn1 = _conv(inputs, inner, 1), nn.BatchNorm2d(inner)
        self.conv2, self.bn2 = _conv(inner, inner, 3, stride, groups), nn.BatchNorm2d(inner)
        self.conv3, self.bn3 = _conv(inner, outputs, 1), nn.BatchNorm2d(outputs)
        self.se = _Excitation(outputs)
        changes = (
            [_conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)]
            if (inputs, 1) != (outputs, stride)
            else []
        )
        self.downsample = nn.Sequential(*changes)

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()
        return functional.relu(self.se(self.bn3(self.conv3(y))) + self.downsample(x))


class SeResNext50(Backbone):
    def __init__(self, width: float, most_repeats: int) -> None:
        super().__init__()
        self.channels = [max(16, scaled(64, width)), *(scaled(256, width) << level for level in range(4))]
        # 32 at full width. Fewer channels make fewer groups, of the same size.
        groups = self.channels[1] // 8
        self.conv1, self.bn1 = _FromGrey(self.channels[0], 7, 2), nn.BatchNorm2d(self.channels[0])
        for level, repeats in enumerate((3, 4, 6, 3)):
            inputs, outputs = self.channels[level : level + 2]
            rest = (_Bottleneck(outputs, outputs, 1, groups) for _ in range(1, min(repeats, most_repeats)))
            first = _Bottleneck(inputs, outputs, 2 if level else 1, groups)
            self.add_module(f"layer{level + 1}", nn.Sequential(first, *rest))

    def forward(self, x: Tensor) -> Sequence[Tensor]:
        maps = [self.bn1(self.conv1(x)).relu()]
        x = functional.max_pool2d(maps[0], 3, 2, 1)
        for level in range(1, 5):
            x = self.get_submodule(f"layer{level}")(x)
            maps.append(x)
        return maps
