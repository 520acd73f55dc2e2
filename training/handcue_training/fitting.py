"""The one training loop."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor, nn

from handcue.errors import HandcueError, InputError
from handcue.recognition.runtime import Device
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.streams import stream_batch
from handcue_training.batches.windows import window_batch
from handcue_training.datasets.lessons import lesson_of
from handcue_training.datasets.simulated import simulate
from handcue_training.losses import member_loss, spotter_loss
from handcue_training.networks.building import build
from handcue_training.recipe import NetworkSpec, SpotterSpec
from handcue_training.run import Run
from handcue_training.transfer import start_from

_SAVE_EVERY_S = 30
# A short run would never see more synthetic takes than this.
_TAKES_PER_STEP = 8
_WARM_UP = 0.03
_DECAY = 0.7


def fit(run: Run, name: str, device: Device = "auto") -> None:
    """Train one network to the end, going on from its checkpoint if there is one.

    Every step is seeded by its number, so a resumed run ends with the same weights as an unbroken one.
    """
    spec, path, target = run.recipe.networks[name], run.checkpoint(name), _torch_device(device)
    saved = torch.load(path, target) if path.exists() else None
    if saved and saved["step"] == spec.steps:
        return
    torch.manual_seed(run.seed)
    net = build(spec, len(run.labels)).to(target)
    if run.init:
        start_from(run.init, name, net, run.labels)
    optimisers = _optimisers(net, spec)
    if saved:
        net.load_state_dict(saved["net"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
    loss_of = _objective(run, name, net, target)
    first, saved_at, mean_loss = saved["step"] if saved else 0, time.monotonic(), None
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        task = progress.add_task(name, total=spec.steps, completed=first)
        for step in range(first, spec.steps):
            rng = np.random.default_rng([run.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            with torch.autocast(target.type, torch.bfloat16, enabled=_has_bfloat16(target)):
                loss = loss_of(rng)
            net.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(net.parameters(), 2.0, error_if_nonfinite=True)
            done = (step + 0.5) / spec.steps
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = spec.learning_rate * min(
                    done / _WARM_UP, 1, (1 - done) / _DECAY
                )
                optimiser.step()
            mean_loss = loss.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * loss.item()
            progress.update(task, advance=1, description=f"{name} ({run.fold}), loss {mean_loss:.3f}")
            if step + 1 == spec.steps or time.monotonic() - saved_at > _SAVE_EVERY_S:
                _save(path, step + 1, net, optimisers)
                saved_at = time.monotonic()


def trained(run: Run, name: str) -> nn.Module:
    spec, path = run.recipe.networks[name], run.checkpoint(name)
    saved = torch.load(path, "cpu") if path.exists() else None
    if not saved or saved["step"] < spec.steps:
        raise HandcueError(
            f"{name} is not trained for the fold {run.fold}: run `handcue-train fit` to its end"
        )
    net = build(spec, len(run.labels))
    net.load_state_dict(saved["net"])
    return net.eval()


def _objective(run: Run, name: str, net: nn.Module, device: torch.device) -> Callable[[Generator], Tensor]:
    spec, names = run.recipe.networks[name], [label.name for label in run.labels]
    count = min(spec.synthetic_takes, _TAKES_PER_STEP * spec.steps) if "synthetic" in spec.mix else 0
    simulated = (simulate(run.seed, number, names, "depth" in spec.signals) for number in range(count))
    lessons = [lesson for take in (*run.takes_for(name), *simulated) if (lesson := lesson_of(take, names))]
    if not any(lesson.marks for lesson in lessons):
        raise InputError(f"the data for {name} shows none of the labels {', '.join(names)}: check --labels")
    lottery = Lottery(lessons, spec.mix)
    if isinstance(spec, SpotterSpec):
        return lambda rng: spotter_loss(
            net, stream_batch(lottery, spec, run.labels, rng), spec.lateness_cost, device
        )
    return lambda rng: member_loss(net, window_batch(lottery, spec, run.labels, rng), device)


def _optimisers(net: nn.Module, spec: NetworkSpec) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, as it needs far fewer steps than Adam; AdamW for the rest."""
    hidden = {
        name: p for name, p in net.named_parameters() if p.ndim == 2 and "head_" not in name and len(p) > 1
    }
    rest = [p for name, p in net.named_parameters() if name not in hidden]
    return [
        torch.optim.Muon(hidden.values(), weight_decay=spec.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0.01, fused=True),
    ]


def _save(path: Path, step: int, net: nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    state = {"step": step, "net": net.state_dict(), "optimisers": [each.state_dict() for each in optimisers]}
    torch.save(state, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def _torch_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise HandcueError("PyTorch finds no CUDA device: install a CUDA build of torch, or use --device cpu")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def _has_bfloat16(device: torch.device) -> bool:
    """Without hardware support it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
