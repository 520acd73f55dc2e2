import json
import shutil

import pytest

from handcue.errors import HandcueError
from handcue.recognition.bundle import Bundle, shipped_folder


def edit_manifest(**changes):
    def edit(folder):
        path = folder / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "cannot read .*manifest.json"),
        (lambda folder: (folder / "spotter.onnx").unlink(), "cannot read .*spotter.onnx"),
        (lambda folder: (folder / "image.onnx").write_bytes(b"cut"), "image.onnx is damaged"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not a bundle's manifest"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "not a bundle's manifest"),
        (edit_manifest(format_version=2, labels=None), "version 2, not 1: upgrade"),
        (edit_manifest(members=[]), "no live member"),
        (edit_manifest(spotter={"file": "../a.onnx", "sha256": ""}), "spotter.file"),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused_by_name(tmp_path, damage, message):
    folder = shutil.copytree(shipped_folder(), tmp_path / "bundle")
    damage(folder)
    with pytest.raises(HandcueError, match=message):
        Bundle.load(folder, "cpu")


def test_cuda_is_never_silently_the_cpu():
    if Bundle.load(device="auto").device == "cuda":
        assert Bundle.load(device="cuda").device == "cuda"
    else:
        with pytest.raises(HandcueError, match="--device cpu"):
            Bundle.load(device="cuda")


def test_the_shipped_bundle_fits_in_20_mb():
    assert sum(path.stat().st_size for path in shipped_folder().iterdir()) < 20e6
