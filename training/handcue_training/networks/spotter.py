"""The spotter: dilated causal convolutions. Its memory is finite, so nothing drifts in a long stream."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.recognition.features import TICK_FEATURES

_LEAST = 1e-9


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, x: Tensor, age: Tensor, kept: Tensor) -> Tensor:
        now = self.norm(x) * kept
        past = [now.roll(lag, 0) * (age >= lag)[:, None] for lag in (self.dilation, 2 * self.dilation)]
        change: Tensor = self.mix(torch.cat([now, *past], -1))
        return x + change


class Branch(nn.Module):
    """For each tick: logits of each label firing and of silence, and the seconds since the start and end."""

    def __init__(self, labels: int, width: int, dilations: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.entry = nn.Sequential(nn.Linear(TICK_FEATURES, width), nn.SiLU(), nn.Linear(width, width))
        self.blocks = [_Block(width, dilation) for dilation in dilations]
        self.trunk = nn.ModuleList(self.blocks)
        self.norm = nn.LayerNorm(width)
        self.head_firing = nn.Linear(width, labels + 1)
        self.head_ago = nn.Linear(width, 2)
        self.head_phase = nn.Linear(width, 2 * labels + 1)
        self.dropout = dropout
        with torch.no_grad():
            self.head_firing.bias[-1] = 6

    def forward(self, features: Tensor, age: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Episodes laid end to end: (ticks, features), and how many ticks of its own precede each.

        The last output is for training alone: the logits of `StreamBatch.phases`.
        """
        episode = (age == 0).cumsum(0) - 1

        def kept(like: Tensor) -> Tensor:
            """Dropout by episode: neighbouring ticks would fill in for each other."""
            ones = like.new_ones(int(episode[-1]) + 1, like.shape[1])
            return functional.dropout(ones, self.dropout, self.training).index_select(0, episode)

        x = self.entry(features * kept(features))
        for block in self.blocks:
            x = block(x, age, kept(x))
        x = self.norm(x)
        return self.head_firing(x), self.head_ago(x), self.head_phase(x)

    def step(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One tick. `state` holds each block's recent inputs, newest first."""
        # One gather reads the state and one moves it on: slices are slower.
        rows, taps = sum(2 * block.dilation for block in self.blocks), []
        moves: list[int] = []
        for index, block in enumerate(self.blocks):
            row = len(moves)
            taps += [row + block.dilation - 1, row + 2 * block.dilation - 1]
            moves += [rows + index, *range(row, taps[-1])]
        pasts = torch.split(state[torch.tensor(taps)].reshape(len(self.blocks), -1), 1)
        x, nows = self.entry(features), []
        for block, past in zip(self.blocks, pasts, strict=True):
            nows.append(block.norm(x))
            x = x + block.mix(torch.cat([nows[-1], past], -1))
        x = self.norm(x)
        return self.head_firing(x), self.head_ago(x), torch.cat([state, *nows])[torch.tensor(moves)]


class SpotterNet(nn.Module):
    """Branches that are trained apart and averaged. They agree on gestures more than on their mistakes."""

    def __init__(self, labels: int, width: int, dilations: Sequence[int], dropout: float, count: int) -> None:
        super().__init__()
        self.each = [Branch(labels, width, dilations, dropout) for _ in range(count)]
        self.branches = nn.ModuleList(self.each)
        self.state_shape = (2 * sum(dilations), width)

    def forward(self, features: Tensor, age: Tensor) -> tuple[Tensor, Tensor]:
        logits, ago_s, _ = zip(*(branch(features, age) for branch in self.each), strict=True)
        return _average(logits, ago_s)


class SpotterStep(nn.Module):
    """The same network for one tick."""

    def __init__(self, net: SpotterNet) -> None:
        super().__init__()
        self.net = net

    def empty_state(self) -> Tensor:
        return torch.zeros(self.net.state_shape).repeat(len(self.net.each), 1)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows = self.net.state_shape[0]
        steps = (
            branch.step(features, state[index * rows : (index + 1) * rows])
            for index, branch in enumerate(self.net.each)
        )
        logits, ago_s, states = zip(*steps, strict=True)
        return *_average(logits, ago_s), torch.cat(states)


def _average(logits: Sequence[Tensor], ago_s: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    return (torch.stack(list(logits)).softmax(-1).mean(0) + _LEAST).log(), torch.stack(list(ago_s)).mean(0)
