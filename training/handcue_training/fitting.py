"""The one training loop."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor, nn

from handcue.compute import Device
from handcue.errors import HandcueError, InputError
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.streams import stream_batch
from handcue_training.batches.windows import window_batch
from handcue_training.datasets.lessons import lesson_of
from handcue_training.datasets.simulated import simulate
from handcue_training.losses import member_loss, spotter_loss
from handcue_training.networks.building import build
from handcue_training.recipe import PartsSpec, SpotterSpec
from handcue_training.run import Run
from handcue_training.schedules import MuonTrapezoid, Schedule
from handcue_training.segmentation.objective import parts_objective
from handcue_training.transfer import start_from

_SAVE_EVERY_S = 30
# A short run would never see more synthetic takes than this.
_TAKES_PER_STEP = 8

Objective = Callable[[Generator], Tensor]
"""Draws a batch and gives its loss."""


@dataclass(frozen=True)
class Job:
    """One network to train. Nothing in it is called if the checkpoint at `path` is finished."""

    title: str
    path: Path
    seed: int
    steps: int
    build: Callable[[], nn.Module]
    schedule: Callable[[nn.Module], Schedule]
    objective: Callable[[nn.Module, torch.device], Objective]
    start: Callable[[nn.Module], object] = lambda net: None
    """Puts in the weights that training starts from."""


def train(job: Job, device: Device = "auto") -> None:
    """Train one network to the end, going on from its checkpoint if there is one.

    Every step is seeded by its number, so a resumed run ends with the same weights as an unbroken one.
    """
    target = torch_device(device)
    saved = torch.load(job.path, target) if job.path.exists() else None
    if saved and saved["step"] == job.steps:
        return
    torch.manual_seed(job.seed)
    net = job.build().to(target)
    job.start(net)
    schedule = job.schedule(net)
    if saved:
        net.load_state_dict(saved["net"])
        for optimiser, state in zip(schedule.optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
    loss_of = job.objective(net, target)
    precision = torch.autocast(target.type, torch.bfloat16, enabled=_has_bfloat16(target))
    first, saved_at, mean_loss = saved["step"] if saved else 0, time.monotonic(), None
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        task = progress.add_task(job.title, total=job.steps, completed=first)
        for step in range(first, job.steps):
            rng = np.random.default_rng([job.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            with precision:
                loss = loss_of(rng)
            net.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(net.parameters(), 2.0, error_if_nonfinite=True)
            with precision:
                schedule.step(step, loss.item())
            mean_loss = loss.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * loss.item()
            progress.update(task, advance=1, description=f"{job.title}, loss {mean_loss:.3f}")
            if step + 1 == job.steps or time.monotonic() - saved_at > _SAVE_EVERY_S:
                _save(job.path, step + 1, net, schedule.optimisers)
                saved_at = time.monotonic()


def result_of(job: Job) -> nn.Module | None:
    """The network on the CPU and ready to infer, if it is trained to the end."""
    saved = torch.load(job.path, "cpu") if job.path.exists() else None
    if not saved or saved["step"] < job.steps:
        return None
    net = job.build()
    net.load_state_dict(saved["net"])
    return net.eval()


def fit(run: Run, name: str, device: Device = "auto") -> None:
    """Train a network of a recipe."""
    train(_job(run, name), device)


def trained(run: Run, name: str) -> nn.Module:
    net = result_of(_job(run, name))
    if net is None:
        raise HandcueError(
            f"{name} is not trained for the fold {run.fold}: run `handcue-train fit` to its end"
        )
    return net


def _job(run: Run, name: str) -> Job:
    spec = run.recipe.networks[name]
    return Job(
        f"{name} ({run.fold})",
        run.checkpoint(name),
        run.seed,
        spec.steps,
        lambda: build(spec, len(run.labels)),
        lambda net: MuonTrapezoid(net, spec.steps, spec.learning_rate, spec.weight_decay),
        lambda net, device: _objective(run, name, net, device),
        lambda net: start_from(run.init, name, net, run.labels) if run.init else None,
    )


def _objective(run: Run, name: str, net: nn.Module, device: torch.device) -> Objective:
    spec, names = run.recipe.networks[name], [label.name for label in run.labels]
    count = min(spec.synthetic_takes, _TAKES_PER_STEP * spec.steps) if "synthetic" in spec.mix else 0
    simulated = (simulate(run.seed, number, names, "depth" in spec.signals) for number in range(count))
    if isinstance(spec, PartsSpec):
        takes = [*run.takes_for(name), *simulated]
        return parts_objective(net, takes, spec, np.random.default_rng(run.seed), device)
    lessons = [lesson for take in (*run.takes_for(name), *simulated) if (lesson := lesson_of(take, names))]
    if not any(lesson.marks for lesson in lessons):
        raise InputError(f"the data for {name} shows none of the labels {', '.join(names)}: check --labels")
    lottery = Lottery(lessons, spec.mix)
    if isinstance(spec, SpotterSpec):
        return lambda rng: spotter_loss(net, stream_batch(lottery, spec, run.labels, rng), spec, device)
    return lambda rng: member_loss(net, window_batch(lottery, spec, run.labels, rng), device)


def _save(path: Path, step: int, net: nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    state = {"step": step, "net": net.state_dict(), "optimisers": [each.state_dict() for each in optimisers]}
    torch.save(state, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def torch_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise HandcueError("PyTorch finds no CUDA device: install a CUDA build of torch, or use --device cpu")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def _has_bfloat16(device: torch.device) -> bool:
    """Without hardware support it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
