"""Whole networks. Each takes its inputs by the names of their streams, and gives logits of the 28 classes."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue_training.labels import BUILT_IN
from handcue_training.papers.networks.in_frame import InFrame

CLASSES = 2 * len(BUILT_IN)
"""Class 2 g is gesture g made with one finger, and 2 g + 1 with the whole hand."""
type Inputs = Mapping[str, Tensor]
_NEVER = -30.0


class EachFrame(nn.Module):
    """An encoder of one cloud or crop, run over a clip. Features that it gave earlier pass through."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, frames: Tensor) -> Tensor:
        if frames.ndim == 3:
            return frames
        features: Tensor = self.encoder(frames.flatten(0, 1))
        return features.reshape(-1, int(frames.shape[1]), int(features.shape[1]))


def through(front: nn.Module, name: str, inputs: Inputs) -> Tensor:
    features: Tensor = (
        front(inputs[name], inputs[front.centres]) if isinstance(front, InFrame) else front(inputs[name])
    )
    return features


class Classifier(nn.Module):
    """A front for each input, a sequence model over their standardised features, and dense layers."""

    def __init__(
        self,
        fronts: Mapping[str, nn.Module],
        features: int,
        sequence: nn.Module,
        size: int,
        dense: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.fronts = nn.ModuleDict(fronts)
        self.standardise = nn.BatchNorm1d(features, eps=1e-3).requires_grad_(False)
        self.sequence = sequence
        self.dense = _dense(size, dense, dropout)
        self.head = nn.Linear(dense, CLASSES)

    def last_features(self, inputs: Inputs) -> Tensor:
        parts = [through(front, name, inputs) for name, front in self.fronts.items()]
        x = torch.cat(parts, -1) if len(parts) > 1 else parts[0]
        frames, size = map(int, x.shape[1:])
        x = self.standardise(x.reshape(-1, size)).reshape(-1, frames, size)
        features: Tensor = self.dense(self.sequence(x))
        return features

    def forward(self, inputs: Inputs) -> Tensor:
        logits: Tensor = self.head(self.last_features(inputs))
        return logits

    def loss(self, inputs: Inputs, classes: Tensor) -> Tensor:
        """MLF-LSTM eq. 45."""
        return functional.cross_entropy(self(inputs).float(), classes)


class EarlyFusion(nn.Module):
    """HSFE 3.4: dense layers over the members' last features, trained together with the members."""

    def __init__(self, members: Sequence[Classifier], dense: int, dropout: float) -> None:
        super().__init__()
        self.members = list(members)
        self.registered = nn.ModuleList(members)
        self.head = nn.Sequential(
            _dense(sum(member.head.in_features for member in members), dense, dropout),
            nn.Linear(dense, CLASSES),
        )

    def forward(self, inputs: Inputs) -> Tensor:
        logits: Tensor = self.head(torch.cat([member.last_features(inputs) for member in self.members], 1))
        return logits

    def loss(self, inputs: Inputs, classes: Tensor) -> Tensor:
        return functional.cross_entropy(self(inputs).float(), classes)


class JointFineTuning(EarlyFusion):
    """HSFE eq. 2: only the dense layers learn, from each member's loss and a share of the joint one."""

    def __init__(self, members: Sequence[Classifier], dense: int, dropout: float, joint_share: float) -> None:
        super().__init__(members, dense, dropout)
        self.joint_share = joint_share
        for member in members:
            member.fronts.requires_grad_(False)
            member.sequence.requires_grad_(False)

    def loss(self, inputs: Inputs, classes: Tensor) -> Tensor:
        features = [member.last_features(inputs) for member in self.members]
        loss = self.joint_share * functional.cross_entropy(self.head(torch.cat(features, 1)).float(), classes)
        for member, own in zip(self.members, features, strict=True):
            loss = loss + functional.cross_entropy(member.head(own).float(), classes)
        return loss


class Averaged(nn.Module):
    """Weighted mean probabilities (MLF-LSTM 3.2, HSFE eq. 1), with the outputs of a bundle's member.

    The papers know no class for no gesture, so that one is never chosen. It takes every frame of its
    `inputs`, and gives each network those of its `strides`.
    """

    def __init__(
        self,
        nets: Sequence[nn.Module],
        weights: Sequence[float],
        inputs: Sequence[str],
        strides: Sequence[Mapping[str, int]],
    ) -> None:
        super().__init__()
        self.nets, self.weights, self.inputs, self.strides = nn.ModuleList(nets), weights, inputs, strides

    def forward(self, *arrays: Tensor) -> tuple[Tensor, Tensor]:
        inputs = dict(zip(self.inputs, arrays, strict=True))
        votes = [
            weight * net({name: inputs[name][:, ::step] for name, step in strides.items()}).softmax(1)
            for net, weight, strides in zip(self.nets, self.weights, self.strides, strict=True)
        ]
        one, whole = (torch.stack(votes).sum(0) + 1e-6).reshape(-1, len(BUILT_IN), 2).unbind(2)
        return functional.pad((one + whole).log(), (0, 1), value=_NEVER), whole.log() - one.log()


def _dense(inputs: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(dropout)
    )
