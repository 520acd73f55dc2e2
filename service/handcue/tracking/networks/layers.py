"""Reads a TensorFlow Lite file's layers, as far as the two hand networks need."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tflite  # type: ignore[import-untyped]
from numpy.typing import NDArray

PICTURE = "picture"
"""The name of a network's input: (batch, rows, columns, 3) bytes, red first."""
_TYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
_OPTIONS = {"CONV_2D": tflite.Conv2DOptions, "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions}


@dataclass(frozen=True, eq=False)
class Layer:
    kind: str
    """TensorFlow Lite's name, but "CONV" for both kinds of convolution."""
    inputs: list[str]
    output: str
    constants: list[NDArray[Any]]
    """A convolution's are its weights (outputs, inputs, rows, columns) and its bias."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """A convolution's, as ONNX names them."""
    relu6: bool = False


def read_layers(model: bytes) -> list[Layer]:
    root = tflite.Model.GetRootAs(model)
    graph = root.Subgraphs(0)
    names, constants, layers = {graph.Inputs(0): PICTURE}, {}, []
    for index in range(graph.TensorsLength()):
        tensor = graph.Tensors(index)
        names.setdefault(index, f"t{index}")
        if (buffer := root.Buffers(tensor.Buffer())).DataLength():
            constants[index] = buffer.DataAsNumpy().view(_TYPES[tensor.Type()]).reshape(tensor.ShapeAsNumpy())
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        kind = tflite.opcode2name(root.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs = [names[index] for index in operator.InputsAsNumpy() if index not in constants]
        given = [constants[index] for index in operator.InputsAsNumpy() if index in constants]
        if kind == "DEQUANTIZE":
            constants[operator.Outputs(0)] = given[0].astype(np.float32)
        elif kind in _OPTIONS:
            options, table = _OPTIONS[kind](), operator.BuiltinOptions()
            options.Init(table.Bytes, table.Pos)
            layers.append(_convolution(inputs, names[operator.Outputs(0)], given, options))
        else:
            layers.append(Layer(kind, inputs, names[operator.Outputs(0)], given))
    return layers


def _convolution(inputs: list[str], output: str, constants: list[NDArray[Any]], options: Any) -> Layer:
    weights, bias = constants
    depthwise = isinstance(options, tflite.DepthwiseConv2DOptions)
    weights = weights.transpose((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
    # TensorFlow's "same" padding, for a size that the stride divides.
    padding = max(weights.shape[-1] - options.StrideW(), 0)
    attributes = {
        "kernel_shape": weights.shape[2:],
        "strides": [options.StrideW()] * 2,
        "pads": [padding // 2] * 2 + [padding - padding // 2] * 2,
        "group": len(weights) if depthwise else 1,
    }
    relu6 = options.FusedActivationFunction() == tflite.ActivationFunctionType.RELU6
    return Layer("CONV", inputs, output, [weights, bias], attributes, relu6)
