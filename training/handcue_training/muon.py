"""The Muon optimiser (Jordan and others, 2024), in the precision that autocast chooses.

PyTorch's own always computes in bfloat16, which is ten times slower on a processor that lacks it.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
# Five rounds of this odd polynomial take every singular value from (0, 1] to about 1.
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315
# The root mean square of an AdamW update, so that the two can share a learning rate.
_ADAM_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                ahead = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                by_shape[matrix.shape].append((matrix.detach(), ahead))
        for shape, pairs in by_shape.items():
            matrices, directions = zip(*pairs, strict=True)
            rate = group["lr"] * _ADAM_SIZE * max(shape) ** 0.5
            for matrix, update in zip(matrices, _orthogonal(torch.stack(directions)), strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Of (count, rows, columns), by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x: Tensor = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    for _ in range(_ROUNDS):
        square = x @ x.mT
        x = x.baddbmm(square.baddbmm(square, square, beta=_CUBIC, alpha=_QUINTIC), x, beta=_LINEAR)
    return x
