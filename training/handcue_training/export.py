"""Writing trained networks as a bundle, after checking that ONNX Runtime computes what PyTorch does."""

import hashlib
import io
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from handcue.errors import HandcueError
from handcue.recognition.bundle import MANIFEST
from handcue.recognition.features import TICK_FEATURES
from handcue.recognition.manifest import FORMAT_VERSION, Calibration, Manifest, Member, Network
from handcue.recognition.runtime import open_session
from handcue_training.fitting import trained
from handcue_training.networks.building import random_inputs
from handcue_training.networks.spotter import SpotterNet, SpotterStep
from handcue_training.recipe import SPOTTER, MemberSpec
from handcue_training.run import Run

_TOLERANCE = 2e-3


def export(run: Run, folder: Path, calibration: Calibration | None = None) -> None:
    """Nothing is written unless every network is trained and passes its check."""
    spotter = trained(run, SPOTTER)
    assert isinstance(spotter, SpotterNet)
    specs = {name: run.recipe.members[name] for name in run.networks if name != SPOTTER}
    models = {SPOTTER: spotter_model(spotter)} | {
        name: member_model(trained(run, name), specs[name]) for name in specs
    }
    stored = {
        name: {"file": f"{name}.onnx", "sha256": hashlib.sha256(models[name]).hexdigest()} for name in models
    }
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        labels=run.labels,
        spotter=Network(**stored[SPOTTER]),
        members=tuple(
            Member.model_validate({"name": name} | stored[name] | specs[name].model_dump()) for name in specs
        ),
        thresholds=run.recipe.thresholds,
        calibration=calibration or Calibration(),
        training={
            "fold": run.fold,
            "seed": run.seed,
            "fine_tuned": run.init is not None,
            "takes": dict(Counter(take.data_set for take in run.training)),
            "recipe": run.recipe.model_dump(mode="json"),
        },
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        (folder / stored[name]["file"]).write_bytes(model)
    write_manifest(folder, manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", "utf-8")


def member_model(net: nn.Module, spec: MemberSpec) -> bytes:
    # An example batch of 1 would fix the batch size.
    example = {name: torch.as_tensor(value) for name, value in random_inputs(spec, 2).items()}
    model = _to_onnx(net, example, ["logits", "whole_hand"], batched=True)
    inputs = random_inputs(spec, 3)
    with torch.no_grad():
        expected = net(*map(torch.as_tensor, inputs.values()))
    _compare(open_session(model, "cpu").run(None, inputs), expected)
    return model


def spotter_model(net: SpotterNet) -> bytes:
    """Checked tick by tick, for longer than the network's memory, against the form that was trained."""
    step = SpotterStep(net).eval()
    features = torch.randn(
        len(step.empty_state()) + 20, TICK_FEATURES, generator=torch.Generator().manual_seed(0)
    )
    example = {"features": features[:1], "state": step.empty_state()}
    model = _to_onnx(step, example, ["logits", "ago_s", "next_state"], batched=False)
    session, state, outputs = open_session(model, "cpu"), step.empty_state().numpy(), []
    for tick in features.numpy():
        *output, state = session.run(None, {"features": tick[None], "state": state})
        outputs.append(output)
    with torch.no_grad():
        expected = net(features, torch.arange(len(features)))
    _compare([np.concatenate(column) for column in zip(*outputs, strict=True)], expected)
    return model


def _to_onnx(net: nn.Module, example: dict[str, Tensor], outputs: list[str], batched: bool) -> bytes:
    """Without folding, each weight keeps its name, which lets a bundle be fine-tuned."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            net,
            tuple(example.values()),
            file,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in (*example, *outputs)} if batched else None,
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    return file.getvalue()


def _compare(actual: Sequence[np.typing.NDArray[np.float32]], expected: Sequence[Tensor]) -> None:
    worst = np.max([np.abs(a - e.numpy()).max() for a, e in zip(actual, expected, strict=True)])
    if not worst <= _TOLERANCE:
        raise HandcueError(
            f"ONNX Runtime differs from PyTorch by {worst:.3g}: export with another torch release"
        )
