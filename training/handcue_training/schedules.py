"""Optimisers with their learning rates. All that a schedule remembers is in its optimisers' state."""

import math
from typing import Protocol

import torch
from torch import nn
from torch.optim import Optimizer

from handcue_training.muon import Muon

_WARM_UP = 0.03
_DECAY = 0.7
# The Adam stage is cut into spans. One whose loss is above this share of the lowest so far is a plateau, and
# slows the rate by this factor. The first half is exempt, or a slow start would stop the training for good.
_SPANS, _PLATEAU, _SLOWING = 20, 0.85, 0.75


class Schedule(Protocol):
    optimisers: list[Optimizer]

    def step(self, step: int, loss: float) -> None:
        """Apply the gradients of this step."""


class MuonTrapezoid:
    """Muon for the hidden matrices, as it needs far fewer steps than Adam; AdamW for the rest."""

    def __init__(self, net: nn.Module, steps: int, learning_rate: float, weight_decay: float) -> None:
        hidden = {
            name: p
            for name, p in net.named_parameters()
            if p.ndim == 2 and "head_" not in name and len(p) > 1
        }
        rest = [p for name, p in net.named_parameters() if name not in hidden]
        self.optimisers: list[Optimizer] = [
            Muon(hidden.values(), weight_decay),
            torch.optim.AdamW(rest, weight_decay=0.01, fused=True),
        ]
        self._steps, self._learning_rate = steps, learning_rate

    def step(self, step: int, loss: float) -> None:
        done = (step + 0.5) / self._steps
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self._learning_rate * min(
                done / _WARM_UP, 1, (1 - done) / _DECAY
            )
            optimiser.step()


class AdamThenSgd:
    """Adam, slowed on plateaus, then SGD along a cosine (MLF-LSTM 6.2). Equal SGD rates give HSFE's (4.1).

    A plateau is one of the training loss, so no held-out data steers a run.
    """

    def __init__(
        self, net: nn.Module, steps: tuple[int, int], adam_rate: float, sgd_rates: tuple[float, float]
    ) -> None:
        weights = [p for p in net.parameters() if p.requires_grad]
        self.optimisers: list[Optimizer] = [
            torch.optim.Adam([{"params": weights, "total": 0.0, "best": math.inf}], adam_rate, fused=True),
            torch.optim.SGD(weights, sgd_rates[0], momentum=0.9, fused=True),
        ]
        self._adam_steps, self._sgd_steps = steps
        self._sgd_rates = sgd_rates

    def step(self, step: int, loss: float) -> None:
        adam, sgd = self.optimisers
        if step >= self._adam_steps:
            done, (high, low) = (step - self._adam_steps) / max(self._sgd_steps - 1, 1), self._sgd_rates
            sgd.param_groups[0]["lr"] = low + (high - low) * (1 + math.cos(math.pi * done)) / 2
            sgd.step()
            return
        adam.step()
        group = adam.param_groups[0]
        group["total"] += loss
        if (step + 1) % math.ceil(self._adam_steps / _SPANS) == 0:
            if 2 * step >= self._adam_steps and group["total"] > _PLATEAU * group["best"]:
                group["lr"] *= _SLOWING
            group["best"], group["total"] = min(group["best"], group["total"]), 0.0
