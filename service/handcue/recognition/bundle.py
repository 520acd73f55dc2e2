"""A folder of ONNX networks and the manifest that describes them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from handcue.compute import Device
from handcue.errors import HandcueError
from handcue.hand.frame import Side
from handcue.recognition.manifest import FORMAT_VERSION, Manifest, Network
from handcue.recognition.runtime import Session, device_of, open_session

MANIFEST = "manifest.json"
_CURE = "give --model or --init a folder from `handcue-train export`, or reinstall the shipped bundle"


@dataclass(frozen=True, eq=False)
class Bundle:
    """Safe to share between threads."""

    manifest: Manifest
    spotter: Session
    members: dict[str, Session]
    parts: Session | None = None

    @classmethod
    def load(cls, path: Path | None = None, device: Device = "auto") -> Self:
        """The bundle in this folder, or the shipped one."""
        folder = path or shipped_folder()
        manifest = read_manifest(folder)
        members = {}
        for member in manifest.members:
            members[member.name] = open_session(read_network(folder, member), device)
            device = device_of(members[member.name])
        # One tick of one hand is less work than its round trip to a GPU.
        spotter = open_session(read_network(folder, manifest.spotter), "cpu")
        parts = open_session(read_network(folder, manifest.parts), "cpu") if manifest.parts else None
        return cls(manifest, spotter, members, parts)

    @property
    def device(self) -> str:
        return device_of(next(iter(self.members.values())))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.manifest.labels)

    def name(self, index: int, side: Side) -> str:
        """The performer's name for a class of the canonical right hand."""
        label = self.manifest.labels[index]
        return label.mirror if side == "left" else label.name


def shipped_folder() -> Path:
    """The wheel has the bundle inside the package; a checkout has it at the top."""
    package = Path(__file__).resolve().parents[1]
    return package / "models" if (package / "models").is_dir() else package.parents[1] / "models"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = json.loads(_read(path))
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise HandcueError(f"{path} has format version {version}, not {FORMAT_VERSION}: upgrade handcue")
        return Manifest.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise HandcueError(f"{path} is damaged ({field}: {problem['msg']}): {_CURE}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise HandcueError(f"{path} is not a bundle's manifest: {_CURE}") from error


def read_network(folder: Path, network: Network) -> bytes:
    model = _read(folder / network.file)
    if hashlib.sha256(model).hexdigest() != network.sha256:
        raise HandcueError(f"{folder / network.file} is damaged (wrong SHA-256): {_CURE}")
    return model


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HandcueError(f"cannot read {path} ({error.strerror}): {_CURE}") from error
