"""ONNX Runtime sessions, on CUDA where it loads."""

import contextlib
import io
import os
from functools import cache
from typing import Literal, TypeAlias

from handcue.errors import HandcueError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, at import.

import onnxruntime as ort

Device = Literal["auto", "cuda", "cpu"]
Session: TypeAlias = ort.InferenceSession

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ONLY_FATAL = 4


def open_session(model: bytes, device: Device) -> Session:
    options = ort.SessionOptions()
    # These networks take under a millisecond: waking a thread pool costs more than it saves.
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL
    providers = [_CUDA, _CPU] if device != "cpu" and _prepare_cuda() else [_CPU]
    # When CUDA fails to start, ONNX Runtime prints a banner and goes on with the CPU.
    with contextlib.redirect_stdout(io.StringIO()):
        session = ort.InferenceSession(model, options, providers=providers)
    if device == "cuda" and device_of(session) != "cuda":
        raise HandcueError(
            "CUDA did not load: it needs an NVIDIA GPU, driver 580 or newer and handcue's `cuda` extra;"
            " or use --device cpu"
        )
    return session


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
