"""From (batch, frames, features) to one vector of `size` a clip."""

from itertools import pairwise

import torch
from torch import Tensor, nn


class Entry(nn.Module):
    """Thins and narrows the first `size` features. Any that follow, being few, would drown among them."""

    def __init__(self, size: int, projection: int | None, dropout: float) -> None:
        super().__init__()
        self.size, self.dropout = size, nn.Dropout(dropout)
        self.projection = nn.Sequential()
        if projection:
            # Thousands of features that move together would otherwise saturate the LSTM's gates.
            self.projection.extend([nn.Linear(size, projection, bias=False), nn.BatchNorm1d(projection)])

    def forward(self, features: Tensor) -> Tensor:
        first, others = features[..., : self.size], features[..., self.size :]
        if self.training and self.dropout.p:
            # As in Keras's LSTM, a clip loses the same features in every frame.
            first = first * self.dropout(torch.ones_like(first[:, :1]))
        rows = self.projection(first.reshape(-1, self.size)).float()
        first = rows.reshape(-1, int(first.shape[1]), int(rows.shape[1]))
        return torch.cat([first, others.float()], -1) if others.shape[-1] else first


class MultiLevelLstm(nn.Module):
    """MLF-LSTM 5: a filter LSTM and self-attention, then a second LSTM that inherits the first one's state.

    `conv1d` and `conv2d` are the channels of the pyramids' blocks. Empty ones leave the pyramids out.
    """

    def __init__(self, inputs: int, width: int, dropout: float, conv1d: list[int], conv2d: list[int]) -> None:
        super().__init__()
        self.filter = nn.LSTM(inputs, width, batch_first=True)
        self.attention = nn.Linear(width, 3 * width)
        self.norm = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout))
        self.second = nn.LSTM(width, width, batch_first=True)
        self.conv1d, self.conv2d = nn.Sequential(), nn.Sequential()
        for level, (before, after) in enumerate(pairwise([width, *conv1d])):
            layer = nn.Conv1d(before, after, 3, 2 if level else 1, 1, bias=False)
            self.conv1d.extend([layer, nn.BatchNorm1d(after), nn.ReLU(), nn.Dropout1d(dropout / 2)])
        for level, (before, after) in enumerate(pairwise([1, *conv2d])):
            # The first block takes the LSTM's units four at a time, at a quarter of the cost.
            kernel, stride, padding = ((3, 3), (1, 1), (1, 1)) if level else ((3, 4), (1, 4), (1, 0))
            plane = nn.Conv2d(before, after, kernel, stride, padding, bias=False)
            self.conv2d.extend([plane, nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2, ceil_mode=True)])
            self.conv2d.append(nn.Dropout2d(dropout / 2))
        self.size = width + sum(conv1d[-1:]) + sum(conv2d[-1:])
        self.scale = width**-0.5

    def forward(self, features: Tensor) -> Tensor:
        x, state = self.filter(features)
        query, key, value = self.attention(x).chunk(3, -1)
        x = self.norm(x + torch.softmax(self.scale * query @ key.transpose(1, 2), -1) @ value)
        levels = [self.second(x, state)[0][:, -1]]
        if self.conv1d:
            levels.append(self.conv1d(x.transpose(1, 2)).mean(2))
        if self.conv2d:
            levels.append(self.conv2d(x[..., None].permute(0, 3, 1, 2)).mean((2, 3)))
        return torch.cat(levels, 1)


class StackedLstm(nn.Module):
    """HSFE 3.3: one layer for the hand's shape, two for its skeleton."""

    def __init__(self, inputs: int, width: int, dropout: float, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, width, layers, batch_first=True, dropout=dropout if layers > 1 else 0)
        self.size = width

    def forward(self, features: Tensor) -> Tensor:
        last: Tensor = self.lstm(features)[0][:, -1]
        return last


def start_as_keras(net: nn.Module) -> None:
    """Keras, which both papers used, starts an LSTM so: orthogonal recurrence and a forget bias of 1."""
    for lstm in net.modules():
        for name, weights in lstm.named_parameters() if isinstance(lstm, nn.LSTM) else ():
            if name.startswith("weight_hh"):
                nn.init.orthogonal_(weights)
            elif name.startswith("bias"):
                nn.init.zeros_(weights)
                nn.init.constant_(weights.data.chunk(4)[1], 0.5)  # PyTorch adds two biases.
