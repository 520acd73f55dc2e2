"""DD-Net (Yang and others, 2019) with random weights: the baseline for recognition's cost."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

FRAMES, WIDTH, CLASSES = 32, 64, 14
# Channels by steps: joint distances, frame differences, and differences of every second frame.
INPUTS = {"distances": (231, FRAMES), "slow": (66, FRAMES), "fast": (66, FRAMES // 2)}


def ddnet():
    """ONNX, with each batch norm folded into its layer, as an export would leave it."""
    rng, nodes, weights = np.random.default_rng(0), [], []

    def node(kind, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [f"value_{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def weight(*shape):
        values = rng.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)
        weights.append(numpy_helper.from_array(values, f"weight_{len(weights)}"))
        return weights[-1].name

    def convolutions(x, channels, *layers, pool=True):
        for width, kernel in layers:
            x = node("Conv", x, weight(width, channels, kernel), weight(width), pads=[kernel // 2] * 2)
            x, channels = node("LeakyRelu", x, alpha=0.2), width
        return node("MaxPool", x, kernel_shape=[2], strides=[2]) if pool else x

    def dense(x, inputs, outputs):
        return node("Gemm", x, weight(outputs, inputs), weight(outputs), transB=1)

    embeddings = [
        convolutions(name, channels, (2 * WIDTH, 1), (WIDTH, 3), (WIDTH, 1), pool=steps == FRAMES)
        for name, (channels, steps) in INPUTS.items()
    ]
    x, channels = node("Concat", *embeddings, axis=1), 3 * WIDTH
    for width in 2 * WIDTH, 4 * WIDTH, 8 * WIDTH:
        x, channels = convolutions(x, channels, (width, 3), (width, 3), pool=width < 8 * WIDTH), width
    x = node("Flatten", node("GlobalMaxPool", x))
    for _ in range(2):
        x, channels = node("LeakyRelu", dense(x, channels, 128), alpha=0.2), 128
    outputs = [helper.make_tensor_value_info(dense(x, channels, CLASSES), TensorProto.FLOAT, [1, CLASSES])]
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, *INPUTS[name]]) for name in INPUTS]
    graph = helper.make_graph(nodes, "ddnet", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
