"""The multi-level feature LSTM (MLF-LSTM, section 5), and the depth-shape member built on it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.hand.crop import CROP_PX


class _Conv1d(nn.Linear):
    """Kernel 3 over (batch, time, channels), as a matrix, which is the form that the optimiser needs."""

    def __init__(self, width: int, stride: int) -> None:
        super().__init__(3 * width, width)
        self.stride = stride

    def forward(self, input: Tensor) -> Tensor:
        padded = functional.pad(input, (0, 0, 1, 1))
        taps = [padded[:, : -2 : self.stride], padded[:, 1 : -1 : self.stride], padded[:, 2 :: self.stride]]
        return functional.silu(super().forward(torch.cat(taps, -1)))


class MlfLstm(nn.Module):
    """A filter LSTM and self-attention, then a Conv1D pyramid beside a second LSTM that inherits the state.

    Gives logits of the labels and of no gesture, and for each label the log odds of the whole hand.
    """

    def __init__(self, inputs: int, labels: int, width: int, dropout: float) -> None:
        super().__init__()
        self.entry = nn.Sequential(
            nn.Linear(inputs, width), nn.LayerNorm(width), nn.SiLU(), nn.Dropout(dropout)
        )
        self.filter = nn.LSTM(width, width, batch_first=True)
        self.attention = nn.Linear(width, 3 * width)
        self.norm = nn.LayerNorm(width)
        self.pyramid = nn.ModuleList(_Conv1d(width, stride) for stride in (1, 2, 2))
        self.second = nn.LSTM(width, width, batch_first=True)
        self.dense = nn.Sequential(
            nn.LayerNorm(4 * width), nn.Dropout(2 * dropout), nn.Linear(4 * width, 2 * width), nn.SiLU()
        )
        self.head_label = nn.Linear(2 * width, labels + 1)
        self.head_fingers = nn.Linear(2 * width, labels)
        self.shared_fingers = nn.Linear(2 * width, 1)
        self.scale = width**-0.5

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        x = self.entry(features)
        filtered, state = self.filter(x)
        x = x + filtered
        query, key, value = self.attention(x).chunk(3, -1)
        x = self.norm(x + torch.softmax(self.scale * query @ key.transpose(1, 2), -1) @ value)
        levels = [self.second(x[:, 1::2], state)[0][:, -1]]
        for layer in self.pyramid:
            x = layer(x)
            levels.append(x.mean(1))
        summary = self.dense(torch.cat(levels, -1))
        return self.head_label(summary), self.head_fingers(summary) + self.shared_fingers(summary)


def _stage(inputs: int, outputs: int, kernel: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]


class DepthShapeLstm(nn.Module):
    """A small encoder of the hand's shape in each depth crop (section 4.3), feeding an MLF-LSTM."""

    def __init__(self, inputs: int, labels: int, width: int, dropout: float) -> None:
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
        self.sequence = MlfLstm(width + width // 2, labels, width, dropout)

    def forward(self, features: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        # Every second crop is enough for the shape, at half the cost. The path keeps all 32 frames.
        crops = crops[:, ::2].reshape(-1, CROP_PX, CROP_PX).float()
        hand = crops.clamp(max=1)
        pictures = torch.stack([hand, hand * (crops - 128) / 32], -1).permute(0, 3, 1, 2)
        path = self.path(torch.cat([features[:, ::2], features[:, 1::2]], -1))
        shape = self.shape(self.encoder(pictures)).reshape(path.shape[0], path.shape[1], -1)
        outputs: tuple[Tensor, Tensor] = self.sequence(torch.cat([shape, path], -1))
        return outputs
