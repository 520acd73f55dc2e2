"""Google's two hand models (Apache-2.0), taken from the last MediaPipe wheel that carries them.

The wheel comes through pip, so the user's own package index, proxy and certificates apply.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from handcue.errors import HandcueError

_WHEEL = "mediapipe==0.10.21"
_PIP_DOWNLOAD = (
    f"-m pip download {_WHEEL} --no-deps --only-binary=:all: --python-version 3.11"
    " --platform manylinux_2_28_x86_64 --retries 1 --no-input --quiet --disable-pip-version-check"
)
PALM_MODEL, LANDMARK_MODEL = "hand_detector.tflite", "hand_landmarks_detector.tflite"
# The name that MediaPipe looks for: the member of the wheel, and its SHA-256.
_MODELS = {
    PALM_MODEL: (
        "mediapipe/modules/palm_detection/palm_detection_full.tflite",
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    LANDMARK_MODEL: (
        "mediapipe/modules/hand_landmark/hand_landmark_full.tflite",
        "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    ),
}


def find_models(folder: Path | None = None) -> Path | None:
    """The named folder, or else a default one, if it holds both models intact. Fetches nothing."""
    return next((place for place in _places(folder) if _holds_models(place)), None)


def fetch_models(folder: Path | None = None) -> Path:
    """Put the models in the named or the default folder, unless they are there. Returns the folder.

    They are downloaded only if no default folder has them to copy.
    """
    if found := find_models(folder):
        return found
    folder = _places(folder)[0]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            if cached := find_models():
                for name in _MODELS:
                    shutil.copyfile(cached / name, Path(scratch, name))
            else:
                _download(Path(scratch))
            for name in _MODELS:
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise HandcueError(
            f"cannot store the hand models in {folder} ({error.strerror}): "
            "name a writable folder, or set HANDCUE_HOME to one"
        ) from error
    return folder


def read_models(folder: Path | None = None) -> dict[str, bytes]:
    """Each model by file name. A named folder is only read; otherwise they are fetched if need be."""
    if folder is None:
        folder = fetch_models()
    elif not _holds_models(folder):
        raise HandcueError(
            f"the hand models in {folder} are missing or damaged: run `handcue fetch-models {folder}`"
        )
    return {name: (folder / name).read_bytes() for name in _MODELS}


def default_folders(name: str) -> list[Path]:
    """Where to look. The first is also where to write."""
    roots = (os.environ.get("HANDCUE_HOME"), platformdirs.user_cache_dir("handcue", appauthor=False))
    return [Path(root, name).expanduser() for root in roots if root]


def _places(folder: Path | None) -> list[Path]:
    return [folder] if folder else default_folders("hand-models")


def _holds_models(folder: Path) -> bool:
    try:
        return all(
            hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
            for name, (_, digest) in _MODELS.items()
        )
    except OSError:
        return False


def _download(scratch: Path) -> None:
    command = [sys.executable, *_PIP_DOWNLOAD.split(), "--dest", str(scratch)]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        cause = pip.stderr.strip().rpartition("\n")[2]
        raise HandcueError(
            f"pip could not fetch the hand models ({cause}): check that pip is installed and reaches a "
            "package index, or run `handcue fetch-models DIR` on another machine and give --hand-models DIR"
        )
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        for name, (member, _) in _MODELS.items():
            if member in wheel.namelist():
                (scratch / name).write_bytes(wheel.read(member))
    if not _holds_models(scratch):
        raise HandcueError(
            f"the hand models in your package index's {_WHEEL} fail their hash check: "
            "set PIP_INDEX_URL to an index that serves PyPI's copy"
        )
