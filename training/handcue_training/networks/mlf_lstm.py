"""The multi-level feature LSTM (MLF-LSTM, section 5)."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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
