"""The joint point-cloud feature (MLF-LSTM 4.2)."""

from itertools import pairwise

import torch
from torch import Tensor, nn


class Mlp(nn.Sequential):
    """The same layers for every point or frame of (..., channels)."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        for inputs, outputs in pairwise(sizes):
            self.extend([nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()])

    def forward(self, input: Tensor) -> Tensor:
        rows: Tensor = super().forward(input.reshape(-1, int(input.shape[-1])))  # type: ignore[no-untyped-call]
        return rows.reshape(-1, *map(int, input.shape[1:-1]), int(rows.shape[1]))


class TNet(nn.Module):
    """Eq. 37: multiplies each (points, size) cloud by a matrix that it predicts, at first the identity."""

    def __init__(self, size: int, hidden: list[int]) -> None:
        super().__init__()
        self.points = Mlp(size, *hidden)
        self.cloud = Mlp(hidden[-1], hidden[-1] // 2, hidden[-1] // 4)
        self.matrix = nn.Linear(hidden[-1] // 4, size * size)
        nn.init.zeros_(self.matrix.weight)
        self.matrix.bias = nn.Parameter(torch.eye(size).flatten())
        self.size = size

    def forward(self, clouds: Tensor) -> Tensor:
        matrix: Tensor = self.matrix(self.cloud(self.points(clouds).max(1).values))
        return clouds @ matrix.reshape(-1, self.size, self.size)


class PointNet(nn.Sequential):
    """From (clouds, points, 3) to (clouds, sizes[-1]), whatever the points' order.

    The original's `sizes` are 64, 128 and 1024, and its T-Nets have the same.
    """

    def __init__(self, sizes: list[int], t_net_sizes: list[int]) -> None:
        super().__init__(TNet(3, t_net_sizes), Mlp(3, sizes[0]), TNet(sizes[0], t_net_sizes), Mlp(*sizes))

    def forward(self, input: Tensor) -> Tensor:
        points: Tensor = super().forward(input)  # type: ignore[no-untyped-call]
        return points.max(1).values
