"""Trains the embedding through the same alignment that matches a taught movement."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from handcue.teaching.alignment import align
from handcue.teaching.embedding import BAR, MAX_ROWS, ORDINARY, PRIZE_SCALE, SLOPE_SCALE, USUAL_LOG_ROWS
from handcue.teaching.features import INPUT_SIZE
from handcue.teaching.templates import smoothed, with_plain
from handcue_training.datasets.take import Take
from handcue_training.teaching.episodes import Episode, Episodes
from handcue_training.teaching.ordinary import k_means, ordinary_ticks

_WIDTH, _SIZE, _JUDGE_WIDTH = 96, 32, 32
_RATE, _DECAY = 3e-3, 0.05
_REPORT_EVERY = 250


class Network(nn.Module):
    """`handcue.teaching.embedding` runs the same layers in NumPy."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(INPUT_SIZE, _WIDTH)
        self.deeper = nn.Linear(_WIDTH, _WIDTH)
        self.point = nn.Linear(_WIDTH, _SIZE, bias=False)
        self.direct = nn.Linear(INPUT_SIZE, _SIZE, bias=False)
        self.judge = nn.Linear(2 * _SIZE + 1, _JUDGE_WIDTH)
        self.stakes = nn.Linear(_JUDGE_WIDTH, 2)

    def embed(self, inputs: Tensor) -> Tensor:
        points: Tensor = self.point(self.deeper(self.hidden(inputs).relu()).relu()) + self.direct(inputs)
        return points

    def weigh(self, rows: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
        """What each of (templates, rows) earns for a perfect match, and how fast that falls with distance."""
        count = used.sum(1)[:, None, None]
        spread = rows - (rows * used[..., None]).sum(1, keepdim=True) / count
        usual = (spread.abs() * used[..., None]).sum(1, keepdim=True) / count
        context = [rows, usual.expand_as(rows), count.log().expand(-1, rows.shape[1], 1) - USUAL_LOG_ROWS]
        prize, slope = functional.softplus(self.stakes(self.judge(torch.cat(context, -1)).relu())).unbind(-1)
        return PRIZE_SCALE * prize / count[..., 0], SLOPE_SCALE * slope / count[..., 0]


def fit(episodes: Episodes, steps: int, seed: int, report: Callable[[str], None]) -> Network:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network()
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.05)
    losses = []
    for step in range(1, steps + 1):
        loss = _loss(network, episodes.draw(rng))
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % _REPORT_EVERY == 0:
            report(f"step {step} of {steps}: loss {np.mean(losses[-_REPORT_EVERY:]):.3f}")
    return network


@torch.no_grad()
def save(network: Network, takes: Sequence[Take], path: Path) -> None:
    """With the clusters of ordinary motion, which mean nothing to other weights."""
    rng = np.random.default_rng(0)
    ticks = ordinary_ticks(takes, rng)
    points = with_plain(network.embed(torch.from_numpy(ticks)).numpy(), ticks)
    arrays = {name: value.numpy() for name, value in network.state_dict().items()}
    arrays[ORDINARY] = k_means(smoothed(points[:, 0], points[:, 1]), rng)
    np.savez(path, allow_pickle=False, **{name: value.astype(np.float16) for name, value in arrays.items()})


def _loss(network: Network, episode: Episode) -> Tensor:
    """The first performances are the templates. Each run picks its own, or none, which scores `BAR`."""
    points, count = network.embed(torch.from_numpy(episode.inputs)), len(episode.alike)
    lengths = episode.lengths[:count]
    width = min(int(lengths.max()), MAX_ROWS)
    rows = points[torch.arange(count)[:, None], torch.from_numpy(episode.rows[:count, :width])]
    prize, slope = network.weigh(rows, torch.from_numpy(np.arange(width) < lengths[:, None]))
    rows, prize, slope, runs = rows.transpose(0, 1), prize.T[..., None], slope.T[..., None], points[count:]

    with torch.no_grad():
        ticks = runs.flatten(0, 1)
        squares = rows.square().sum(-1, keepdim=True) + ticks.square().sum(-1) - 2 * rows @ ticks.T
        gains = (prize - slope * (1 + squares.clamp_(0)).log_()).reshape(width, count * len(runs), -1)
    path = align(gains.numpy(), lengths.repeat(len(runs)))[1].reshape(width, count, len(runs))
    chosen = torch.from_numpy(np.maximum(path, 0) + runs.shape[1] * np.arange(len(runs)))
    matched = runs.flatten(0, 1).index_select(0, chosen.flatten()).reshape(*chosen.shape, -1)
    earned = prize - slope * (rows[:, :, None] - matched).square().sum(-1).log1p()
    scores = (earned * torch.from_numpy(path >= 0)).sum(0).T - BAR

    ignored = torch.from_numpy(np.pad(episode.alike, ((0, len(runs) - count), (0, 0))))
    choices = functional.pad(scores.masked_fill(ignored, -30), (0, 1))
    truth = torch.arange(len(runs)).clamp(max=count)
    # The second term keeps a wrong template silent even when the right one was never taught.
    wrong = choices.masked_fill(functional.one_hot(truth, count + 1).bool(), -30)[:count, :-1]
    return functional.cross_entropy(choices, truth) + 0.5 * functional.softplus(wrong.logsumexp(1)).mean()
