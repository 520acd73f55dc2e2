"""Writes layers as an ONNX graph in floating point. Batch and picture size stay free."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from handcue.tracking.networks.layers import PICTURE, Layer

# Old enough that the CUDA provider has a kernel for every operator.
_OPSETS = {"": 13, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._makers: dict[str, Layer] = {}

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """An input is a tensor's name or a numpy constant. Returns the output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], name=output, **attributes))
        return output

    def add_layer(self, layer: Layer) -> None:
        inputs, output, constants = layer.inputs, layer.output, layer.constants
        self._makers[output] = layer
        if inputs == [PICTURE]:
            planes = self.add("Transpose", self.add("Cast", PICTURE, to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
            inputs, constants = [planes], [constants[0] / 255, constants[1]]
        match layer.kind:
            case "CONV" if layer.relu6:
                sums = self.add("Conv", *inputs, *constants, **layer.attributes)
                self.add("Clip", sums, np.float32(0), np.float32(6), output=output)
            case "CONV":
                self.add("Conv", *inputs, *constants, output=output, **layer.attributes)
            case "ADD" if channels := self._joined_channels(layer):
                # With free sizes, ONNX Runtime cannot tell that the two match. It leaves the CPU's blocked
                # layout here, and would stay out of it for the whole stage, but for this convolution.
                self._scale(self.add("Add", *inputs), np.ones(channels, np.float32), output)
            case "ADD":
                self.add("Add", *inputs, output=output)
            case "PRELU":
                # x + (1 - slope) relu(-x). Unlike PRelu, this keeps the CPU's blocked layout, and fuses.
                slopes = constants[0].ravel()
                below = self.add("Relu", self._scale(inputs[0], -np.ones_like(slopes)))
                self.add("Add", self._scale(below, 1 - slopes), *inputs, output=output)
            case "MAX_POOL_2D":
                self.add("MaxPool", *inputs, output=output, kernel_shape=[2, 2], strides=[2, 2])
            case "PAD":
                self.add("Pad", *inputs, constants[0][[0, 3, 1, 2]].T.ravel().astype(np.int64), output=output)
            case "RESIZE_BILINEAR":
                self.add(
                    "Resize", *inputs, "", np.array([1, 1, 2, 2], np.float32), output=output, mode="linear"
                )
            case "MEAN":
                self.add("Flatten", self.add("GlobalAveragePool", *inputs), output=output)
            case "FULLY_CONNECTED":
                self.add("Gemm", *inputs, *constants, output=output, transB=1)
            case "LOGISTIC":
                self.add("Sigmoid", *inputs, output=output)
            case _:
                raise NotImplementedError(layer.kind)

    def model(self, outputs: Iterable[str]) -> bytes:
        picture = helper.make_tensor_value_info(PICTURE, TensorProto.UINT8, ["batch", "rows", "columns", 3])
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "hand", [picture], results, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
        )

    def _scale(self, source: str, factors: NDArray[np.float32], output: str = "") -> str:
        weights = factors.reshape(-1, 1, 1, 1)
        return self.add("Conv", source, weights, output=output, group=len(factors), kernel_shape=[1, 1])

    def _joined_channels(self, addition: Layer) -> int:
        """Of a sum of branches that reached their size by different ways; 0 for a plain residual."""
        makers = [self._makers[name] for name in addition.inputs]
        kinds = {maker.kind for maker in makers}
        if "CONV" in kinds and not kinds & {"PAD", "MAX_POOL_2D"}:
            return 0
        # A convolution's bias and a PReLU's slopes both have one value for each channel.
        return next(maker.constants[-1].size for maker in makers if maker.kind in ("CONV", "PRELU"))

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return self._constants[-1].name


def in_float(layers: Iterable[Layer], outputs: Sequence[str]) -> bytes:
    graph = Graph()
    for layer in layers:
        graph.add_layer(layer)
    return graph.model(outputs)
