"""ONNX Runtime sessions, on CUDA where it loads."""

import contextlib
import io
import logging
import os
from collections import Counter
from functools import cache
from typing import Literal

from handcue.compute import Device
from handcue.errors import HandcueError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, at import.

import onnxruntime as ort

type Session = ort.InferenceSession

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ONLY_FATAL = 4
# TF32 could change a close label. The exhaustive search for convolutions stalls each first run for seconds.
_CUDA_OPTIONS = {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}
# CUDA has kernels for all of these. One stays on the CPU only where it works out a tensor's shape.
_SHAPE_ARITHMETIC = frozenset(
    (
        "Add",
        "Cast",
        "Concat",
        "Div",
        "Gather",
        "Mul",
        "Reshape",
        "Shape",
        "Slice",
        "Squeeze",
        "Sub",
        "Unsqueeze",
    )
)

log = logging.getLogger(__name__)


def open_session(model: bytes, device: Device) -> Session:
    options = ort.SessionOptions()
    # These networks take a millisecond or two: waking a thread pool costs more than it saves.
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    providers = [(_CUDA, _CUDA_OPTIONS), _CPU] if may_use_cuda(device) else [_CPU]
    # When CUDA fails to start, ONNX Runtime prints a banner and goes on with the CPU.
    with contextlib.redirect_stdout(io.StringIO()):
        session = ort.InferenceSession(model, options, providers=providers)
    if device == "cuda" and device_of(session) != "cuda":
        raise HandcueError(
            "CUDA did not load: it needs an NVIDIA GPU, driver 580 or newer and handcue's `cuda` extra;"
            " or use --device cpu"
        )
    if device_of(session) == "cuda":
        session.disable_fallback()  # Or a fault in a later run would move it to the CPU, unannounced.
        if work := work_on_cpu(session):
            log.warning("CUDA leaves %s on the CPU: upgrade onnxruntime-gpu, or use --device cpu", work)
    return session


def work_on_cpu(session: Session) -> str:
    """Such as "2 LSTM, 1 Pad": the nodes that compute on the CPU. Empty if there are none."""
    parts = [part for part in session.get_provider_graph_assignment_info() if part.ep_name == _CPU]
    counts = Counter(node.op_type for part in parts for node in part.get_nodes())
    return ", ".join(f"{count} {name}" for name, count in counts.items() if name not in _SHAPE_ARITHMETIC)


def may_use_cuda(device: Device) -> bool:
    return device != "cpu" and _prepare_cuda()


def device_of(session: Session) -> Literal["cuda", "cpu"]:
    """The list of available providers names CUDA even where it cannot load; only a session tells."""
    return "cuda" if _CUDA in session.get_providers() else "cpu"


@cache
def _prepare_cuda() -> bool:
    if _CUDA not in ort.get_available_providers():
        return False
    ort.set_default_logger_severity(_ONLY_FATAL)
    with contextlib.redirect_stdout(io.StringIO()):
        ort.preload_dlls()
    return True
