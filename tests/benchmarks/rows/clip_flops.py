"""Arithmetic for one clip with every member, counted from the bundle's graphs. A multiply-add is two."""

import math

import numpy as np
import onnx
from tests.benchmarks.measuring import Result

from handcue.hand.trace import trace_of
from handcue.recognition.bundle import read_manifest, read_network, shipped_folder
from handcue.recognition.features import member_inputs
from handcue.recognition.identity import main_hand
from handcue.recognition.runtime import open_session
from handcue.recognition.windows import cut_window, even_times, moving_span
from handcue.sources.files import read_frames

DSTSA_GCN_GFLOPS = 7.2
SEQUENCE = "shrec17/gesture_7/finger_2/subject_1/essai_1"
# Each value that these give is charged as an exponential or a normalisation is, whatever it costs.
PER_VALUE = 8
ELEMENTWISE = {
    *("Add", "Sub", "Mul", "Div", "Mod", "Pow", "Sqrt", "Erf", "Clip", "Relu", "Sigmoid", "Tanh", "Softmax"),
    *("BatchNormalization", "LayerNormalization", "ReduceMean", "ReduceMax", "MaxPool", "AveragePool"),
}
MOVING_DATA = {
    *("Cast", "Concat", "Constant", "ConstantOfShape", "Expand", "Flatten", "Gather", "Identity", "Pad"),
    *("Reshape", "Shape", "Slice", "Split", "Squeeze", "Transpose", "Unsqueeze"),
}


def shapes_in(model, inputs):
    """Of every value in the graph, by running it."""
    del model.graph.output[:]
    names = [name for node in model.graph.node for name in node.output if name]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    values = dict(zip(names, open_session(model.SerializeToString(), "cpu").run(names, inputs), strict=True))
    weights = {weight.name: tuple(weight.dims) for weight in model.graph.initializer}
    return weights | {name: np.shape(value) for name, value in (values | inputs).items()}


def flops(node, shapes):
    if node.op_type in MOVING_DATA:
        return 0
    given, made = [shapes.get(name) for name in node.input], math.prod(shapes[node.output[0]])
    match node.op_type:
        case "Conv":
            return 2 * made * math.prod(given[1][1:])
        case "MatMul":
            return 2 * made * given[0][-1]
        case "Gemm":
            return 2 * shapes[node.output[0]][0] * math.prod(given[1])
        case "LSTM":
            return made * (2 * 4 * (given[1][-1] + given[2][-1]) + 5 * PER_VALUE)
        case kind if kind in ELEMENTWISE:
            return PER_VALUE * max(made, math.prod(given[0]))
    raise NotImplementedError(f"say what {node.op_type} costs")


def measure(bench):
    trace = trace_of(main_hand(read_frames(bench.data / SEQUENCE)), "right")
    window, folder = cut_window(trace, even_times(*moving_span(trace["image"]))), shipped_folder()
    counts = {}
    for member in read_manifest(folder).members:
        model = onnx.load_from_string(read_network(folder, member))
        shapes = shapes_in(model, member_inputs(window, member.features, member.signals))
        counts[member.name] = sum(flops(node, shapes) for node in model.graph.node) / 1e9
    note = ", ".join(f"{name} {count:.3f}" for name, count in counts.items())
    yield Result(f"{len(counts)} members", sum(counts.values()), "GFLOPs", DSTSA_GCN_GFLOPS / 10, note=note)
