"""Makes the ONNX networks from Google's files."""

import json
from pathlib import Path

from handcue.tracking.networks.graph import in_float
from handcue.tracking.networks.layers import read_layers
from handcue.tracking.networks.quantisation import in_int8
from handcue.tracking.weights import LANDMARK_MODEL, PALM_MODEL

RANGES = Path(__file__).with_name("ranges.json")
"""Written by tests/tracking/calibrate.py."""
# Scores and boxes at a stride of 8, then of 16. The layers after them would fix the picture's size.
_PALM_OUTPUTS = ("t274", "t277", "t258", "t260")
_FLATTENING = ("RESHAPE", "CONCATENATION")
# Landmarks, presence, handedness.
_LANDMARK_OUTPUTS = ("t165", "t164", "t162")


def convert(models: dict[str, bytes]) -> dict[str, bytes]:
    palm = [layer for layer in read_layers(models[PALM_MODEL]) if layer.kind not in _FLATTENING]
    landmarks = read_layers(models[LANDMARK_MODEL])
    return {
        "palms": in_float(palm, _PALM_OUTPUTS),
        "landmarks": in_float(landmarks, _LANDMARK_OUTPUTS),
        "landmarks_int8": in_int8(landmarks, _LANDMARK_OUTPUTS, json.loads(RANGES.read_text())),
    }
