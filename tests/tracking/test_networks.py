import numpy as np
import onnx
import platformdirs
import pytest
from onnx import numpy_helper

from handcue.errors import HandcueError
from handcue.recognition.runtime import device_of, open_session, work_on_cpu
from handcue.tracking.networks import conversion
from handcue.tracking.networks.store import open_networks, read_networks
from handcue.tracking.weights import fetch_models


@pytest.fixture(scope="module")
def networks():
    return read_networks(None)


@pytest.fixture
def models(networks, tmp_path, monkeypatch):
    """A folder of hand models, on a machine with nothing stored."""
    folder = fetch_models(tmp_path / "models")
    monkeypatch.setenv("HANDCUE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(platformdirs, "user_cache_dir", lambda *_, **__: str(tmp_path / "cache"))
    return folder


def test_they_are_converted_once_and_again_if_damaged(networks, models, tmp_path, monkeypatch):
    assert read_networks(models) == networks
    [stored] = (tmp_path / "home/hand-networks").iterdir()
    intact = stored.read_bytes()
    for damaged in intact[:1000], intact[:1000] + b"damage" + intact[1006:]:
        stored.write_bytes(damaged)
        assert read_networks(models) == networks
    monkeypatch.delattr(conversion, "convert")
    assert read_networks(models) == networks
    assert len(list(models.iterdir())) == 2


def test_they_need_no_writable_disk(networks, models, tmp_path):
    (tmp_path / "home").touch()
    assert read_networks(models) == networks


def test_no_pair_of_products_can_saturate_16_bits(networks):
    graph = onnx.load_from_string(networks["landmarks_int8"]).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = [constants[node.input[3]] for node in graph.node if node.op_type == "QLinearConv"]
    largest = max(np.abs(filters.astype(int)).max() for filters in weights if filters.shape[1] > 1)
    assert 2 * 255 * largest <= np.iinfo(np.int16).max


def test_work_on_the_cpu_is_named(networks):
    assert "Conv" in work_on_cpu(open_session(networks["landmarks"], "cpu"))


def test_cuda_is_used_or_refused_by_name():
    if device_of(open_networks(None, "auto").landmarks) == "cuda":
        assert not work_on_cpu(open_networks(None, "cuda").landmarks)
    else:
        with pytest.raises(HandcueError, match="CUDA did not load"):
            open_networks(None, "cuda")
