"""Starting from a bundle's weights, with any set of labels."""

from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import nn

from handcue.errors import HandcueError
from handcue.recognition.bundle import read_manifest, read_network
from handcue.recognition.manifest import Label
from handcue_training.recipe import PARTS, SPOTTER

_PER_LABEL = ("head_firing", "head_label", "head_fingers")


def start_from(bundle: Path, name: str, net: nn.Module, labels: Sequence[Label]) -> None:
    """Copy the bundle's network of this name into `net`. A label that the bundle has keeps its outputs."""
    manifest = read_manifest(bundle)
    stored = {SPOTTER: manifest.spotter, **{member.name: member for member in manifest.members}}
    if manifest.parts:
        stored[PARTS] = manifest.parts
    if name not in stored:
        raise HandcueError(f"{bundle} has no member {name} to start from: leave it out of the recipe")
    graph = onnx.load_from_string(read_network(bundle, stored[name])).graph
    old = [label.name for label in manifest.labels]
    rows = {row: old.index(label.name) for row, label in enumerate(labels) if label.name in old}
    state = net.state_dict()
    for initializer in graph.initializer:
        key = initializer.name.removeprefix("net.")
        if name == SPOTTER and not key.startswith("branches."):
            key = f"branches.0.{key}"  # A bundle whose recipe has no `branches` stores its one branch bare.
        weights = torch.tensor(onnx.numpy_helper.to_array(initializer))
        if key not in state or state[key].shape[1:] != weights.shape[1:]:
            raise HandcueError(f"{name} in {bundle} is not the recipe's network: leave out --recipe")
        if any(head in key for head in _PER_LABEL):
            # Some heads end with a row for no gesture.
            kept = rows | ({len(labels): len(old)} if len(weights) > len(old) else {})
            state[key][list(kept)] = weights[list(kept.values())].to(state[key].device)
        else:
            state[key].copy_(weights)
