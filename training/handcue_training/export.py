"""Writing trained networks as a bundle, after checking that ONNX Runtime computes what PyTorch does."""

import hashlib
import io
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from handcue.errors import HandcueError
from handcue.hand.crop import CROP_PX
from handcue.recognition.bundle import MANIFEST, read_manifest, read_network
from handcue.recognition.features import TICK_FEATURES
from handcue.recognition.manifest import FORMAT_VERSION, Calibration, Manifest, Member, Network, Segmenter
from handcue.recognition.runtime import open_session
from handcue_training.fitting import trained
from handcue_training.networks.building import random_inputs
from handcue_training.networks.spotter import SpotterNet, SpotterStep
from handcue_training.recipe import PARTS, SPOTTER, MemberSpec
from handcue_training.run import Run

_TOLERANCE = 2e-3
_Reduction = Callable[[NDArray[np.float32]], Any]


def export(run: Run, folder: Path, calibration: Calibration | None = None) -> None:
    """Nothing is written unless every network is trained and passes its check."""
    spotter = trained(run, SPOTTER)
    assert isinstance(spotter, SpotterNet)
    specs = {name: run.recipe.members[name] for name in run.networks if name in run.recipe.members}
    models = {SPOTTER: spotter_model(spotter)} | {
        name: member_model(trained(run, name), specs[name]) for name in specs
    }
    if PARTS in run.networks:
        models[PARTS] = parts_model(trained(run, PARTS))
    elif run.init and (inherited := read_manifest(run.init).parts):
        models[PARTS] = read_network(run.init, inherited)
    stored = {name: stored_as(name, model) for name, model in models.items()}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        labels=run.labels,
        spotter=Network(**stored[SPOTTER]),
        members=tuple(
            Member.model_validate({"name": name} | stored[name] | specs[name].model_dump()) for name in specs
        ),
        parts=Segmenter.model_validate(stored[PARTS]) if PARTS in stored else None,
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
    write_bundle(folder, manifest, {stored[name]["file"]: model for name, model in models.items()})


def stored_as(name: str, model: bytes) -> dict[str, str]:
    """The fields of a manifest's `Network`."""
    return {"file": f"{name}.onnx", "sha256": hashlib.sha256(model).hexdigest()}


def write_bundle(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in files.items():
        (folder / name).write_bytes(model)
    write_manifest(folder, manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", "utf-8")


def member_model(net: nn.Module, spec: MemberSpec) -> bytes:
    return checked_model(net, random_inputs(spec, 3), ["logits", "whole_hand"])


def parts_model(net: nn.Module) -> bytes:
    crops = np.random.default_rng(0).integers(256, size=(7, CROP_PX, CROP_PX), dtype=np.uint8)
    # Rounding can tip a near tie in a SegNet's pooling indices, so the usual crop is judged, not the worst.
    return checked_model(net, {"crops": crops}, ["logits"], np.median)


def checked_model(
    net: nn.Module, inputs: Mapping[str, NDArray[Any]], outputs: list[str], over_batch: _Reduction = np.max
) -> bytes:
    """`inputs` are a batch of 3 or more. The graph is traced on 2 of them, as 1 would fix the batch size."""
    example = {name: torch.as_tensor(value[:2]) for name, value in inputs.items()}
    model = _to_onnx(net, example, outputs, batched=True)
    with torch.no_grad():
        expected = net(*map(torch.as_tensor, inputs.values()))
    _compare(
        open_session(model, "cpu").run(None, inputs), expected if len(outputs) > 1 else [expected], over_batch
    )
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


def _compare(
    actual: Sequence[NDArray[np.float32]], expected: Sequence[Tensor], over_batch: _Reduction = np.max
) -> None:
    errors = [np.abs(a - e.numpy()).reshape(len(a), -1).max(1) for a, e in zip(actual, expected, strict=True)]
    worst = np.max([over_batch(each) for each in errors])
    if not worst <= _TOLERANCE:
        raise HandcueError(
            f"ONNX Runtime differs from PyTorch by {worst:.3g}: export with another torch release"
        )
