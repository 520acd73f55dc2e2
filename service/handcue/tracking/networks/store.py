"""Keeps the converted networks: on disk between runs, and open for all trackers of a process."""

import hashlib
import tempfile
import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from handcue.compute import Device
from handcue.recognition.runtime import Session, device_of, may_use_cuda, open_session
from handcue.tracking.weights import default_folders, read_models

_RECIPE = ("conversion.py", "graph.py", "layers.py", "quantisation.py", "ranges.json")
_opening = threading.Lock()


@dataclass(frozen=True, slots=True)
class Networks:
    """Safe to share between threads."""

    palms: Session
    landmarks: Session


def open_networks(hand_models: Path | None, device: Device) -> Networks:
    with _opening:
        return _open(hand_models, device)


@cache
def _open(hand_models: Path | None, device: Device) -> Networks:
    networks = read_networks(hand_models)
    # The palm search stays on the CPU: its window keeps changing size, and cuDNN plans anew for each.
    palms = open_session(networks["palms"], "cpu")
    if device == "cuda" or may_use_cuda(device):
        landmarks = open_session(networks["landmarks"], device)
        if device_of(landmarks) == "cuda":
            return Networks(palms, landmarks)
    return Networks(palms, open_session(networks["landmarks_int8"], "cpu"))


def read_networks(hand_models: Path | None) -> dict[str, bytes]:
    """Converts them, unless an intact copy by this very recipe is stored."""
    models = read_models(hand_models)
    recipe = hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in _RECIPE))
    paths = [folder / f"{recipe.hexdigest()[:16]}.zip" for folder in default_folders("hand-networks")]
    for path in paths:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    from handcue.tracking.networks.conversion import convert

    networks = convert(models)
    # On a read-only disk, each start converts them again.
    with suppress(OSError):
        _store(networks, paths[0])
    return networks


def _store(networks: dict[str, bytes], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with zipfile.ZipFile(Path(scratch, path.name), "w") as archive:
            for name, network in networks.items():
                archive.writestr(name, network)
        Path(scratch, path.name).replace(path)
