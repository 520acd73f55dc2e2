"""What each network is trained to do."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.recognition.features import TICK_HZ
from handcue_training.batches.streams import EDGE_TICKS, HOLD_TICKS, UNKNOWN_PHASE, StreamBatch
from handcue_training.batches.windows import WindowBatch
from handcue_training.networks.spotter import SpotterNet
from handcue_training.recipe import SpotterSpec

# Gestures are about this many ticks apart, so the loss is about per gesture.
_TICKS_PER_GESTURE = 100
_IMPOSSIBLE = -1e4


def member_loss(net: nn.Module, batch: WindowBatch, device: torch.device) -> Tensor:
    logits, whole_hand = net(**{name: torch.as_tensor(x, device=device) for name, x in batch.inputs.items()})
    labels, truth = (
        torch.as_tensor(batch.labels, device=device),
        torch.as_tensor(batch.whole_hand, device=device),
    )
    chosen = whole_hand.float().gather(1, labels.clamp(max=whole_hand.shape[1] - 1)[:, None])[:, 0]
    fingers = functional.binary_cross_entropy_with_logits(
        chosen, truth.clamp(0.03, 0.97), (truth >= 0).float()
    )
    return functional.cross_entropy(logits.float(), labels, label_smoothing=0.06) + fingers


def spotter_loss(net: nn.Module, batch: StreamBatch, spec: SpotterSpec, device: torch.device) -> Tensor:
    assert isinstance(net, SpotterNet)
    return torch.stack([_branch_loss(branch, batch, spec, device) for branch in net.each]).mean()


def _branch_loss(net: nn.Module, batch: StreamBatch, spec: SpotterSpec, device: torch.device) -> Tensor:
    """The likelihood of exactly one right firing in each gesture's window, and of silence elsewhere.

    A firing teaches on four ticks alone, so each tick must also name the gesture that it is in or after.
    """
    features, age, silent, phases = (
        torch.as_tensor(x, device=device) for x in (batch.features, batch.age, batch.silent, batch.phases)
    )
    logits, ago_s, phase_logits = (output.float() for output in net(features, age))
    log_p = logits.log_softmax(-1)
    loss = -(log_p[:, -1] * silent).sum() / HOLD_TICKS
    phase_loss = functional.cross_entropy(phase_logits, phases, ignore_index=UNKNOWN_PHASE, reduction="sum")
    loss = loss + spec.phase_weight * phase_loss
    if batch.firings:
        rows = np.array(
            [(f.label, f.first, f.stop, f.start, f.end, f.due) for f in batch.firings], np.float32
        )
        label, first, stop, start, end, due = torch.as_tensor(rows, device=device).T[..., None]
        ticks = first + torch.arange(int((stop - first).max()), device=device)
        inside, index = ticks < stop, ticks.long().clamp(max=len(log_p) - 1)
        lateness = spec.lateness_cost * (ticks - due).clamp(min=0) / TICK_HZ
        firing, silence = log_p[index, label.long()], log_p[index, -1]
        loss = loss - log_one_firing(firing, silence, -lateness, inside).sum()

        truth = torch.stack([ticks - start, (ticks - end).clamp(min=0)], -1) / TICK_HZ
        errors = functional.smooth_l1_loss(ago_s[index], truth, reduction="none", beta=0.2).sum(-1)
        loss = loss + 0.5 * ((errors * inside).sum(1) / inside.sum(1)).sum()
    total: Tensor = loss * _TICKS_PER_GESTURE / len(log_p)
    return total


def log_one_firing(firing: Tensor, silence: Tensor, onset: Tensor, inside: Tensor) -> Tensor:
    """The log probability, per held tick, of firing once within each window; all are (windows, ticks).

    The network chooses the moment, as in connectionist temporal classification, and `onset` is the log
    weight of each choice. It must then hold the firing for several ticks: a one-tick spike is tied to an
    exact pattern in time, and fails on a new tracker. On the ticks around the firing, either will do.
    """
    held, either = (firing - silence) * inside, (torch.logaddexp(firing, silence) - silence) * inside
    after = torch.arange(firing.shape[1], device=firing.device)
    after = after[:, None] - after
    holds = (after >= 0) & (after < HOLD_TICKS)
    edges = (after >= -EDGE_TICKS) & (after < HOLD_TICKS + EDGE_TICKS) & ~holds
    gains = (held[..., None] * holds + either[..., None] * edges).sum(1) + HOLD_TICKS * onset
    fits = (
        inside.roll(1 - HOLD_TICKS, 1)
        & (after[:, 0] >= EDGE_TICKS)
        & (after[:, 0] <= len(after) - HOLD_TICKS)
    )
    return ((silence * inside).sum(1) + gains.masked_fill(~fits, _IMPOSSIBLE).logsumexp(1)) / HOLD_TICKS
