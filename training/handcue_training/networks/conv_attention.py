"""Members that err differently from the LSTMs: convolutions over time, then self-attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_HEADS = 4
_BLOCKS = 4
# A longer window is halved after the first block.
_STEPS = 16


class _Block(nn.Module):
    def __init__(self, width: int, attends: bool, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.SiLU(), nn.Linear(width, width))
        self.attention = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width)) if attends else None
        self.skipping = nn.Dropout(dropout)
        self.head_width = width // _HEADS

    def forward(self, x: Tensor) -> Tensor:
        padded = functional.pad(self.norm(x), (0, 0, 1, 1))
        x = self._add(x, self.mix(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)))
        if self.attention is None:
            return x
        heads = self.attention(x).reshape(-1, x.shape[1], 3, _HEADS, self.head_width)
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        weights = torch.softmax(query @ key.transpose(2, 3) * self.head_width**-0.5, -1)
        return self._add(x, (weights @ value).transpose(1, 2).flatten(2))

    def _add(self, x: Tensor, change: Tensor) -> Tensor:
        """In training, some windows skip the layer."""
        return x + (change * self.skipping(torch.ones_like(x[:, :1, :1])) if self.training else change)


class ConvAttention(nn.Module):
    """Has the outputs of `MlfLstm`."""

    def __init__(self, inputs: int, labels: int, width: int, dropout: float) -> None:
        super().__init__()
        self.blinding = nn.Dropout(dropout)
        self.entry = nn.Sequential(
            nn.Linear(inputs, width), nn.LayerNorm(width), nn.SiLU(), nn.Linear(width, width)
        )
        self.blocks = nn.ModuleList(_Block(width, index >= _BLOCKS / 2, dropout) for index in range(_BLOCKS))
        self.norm = nn.Sequential(nn.LayerNorm(2 * width), nn.Dropout(2 * dropout))
        self.head_label = nn.Linear(2 * width, labels + 1)
        self.head_fingers = nn.Linear(2 * width, labels)
        self.shared_fingers = nn.Linear(2 * width, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:
            features = features * self.blinding(torch.ones_like(features[:, :1]))
        x = self.entry(features)
        for index, block in enumerate(self.blocks):
            x = block(x)
            if index == 0 and x.shape[1] > _STEPS:
                x = (x[:, ::2] + x[:, 1::2]) / 2
        summary = self.norm(torch.cat([x.mean(1), x.amax(1)], -1))
        return self.head_label(summary), self.head_fingers(summary) + self.shared_fingers(summary)
