"""Writes the landmark network with most of its convolutions in 8-bit integers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from handcue.tracking.networks.graph import Graph
from handcue.tracking.networks.layers import Layer

type Ranges = Mapping[str, Sequence[float]]
"""The lowest and highest value to represent, for each tensor that no ReLU6 bounds."""

# Without VNNI, an x86 CPU adds pairs of products in 16 bits, and 2 x 255 x 64 is the most that fits.
# So every CPU gets these weights. Depthwise kernels add in 32 bits.
_WEIGHT_LIMIT, _DEPTHWISE_LIMIT = 64, 127
# Some channels of the first two blocks are faint, and 8 bits there double the error and save little time.
_FLOAT_LAYERS = 6


def in_int8(layers: Sequence[Layer], outputs: Sequence[str], ranges: Ranges) -> bytes:
    graph = Graph()
    bounded = {layer.output: (0, 6) for layer in layers if layer.relu6}
    coding = {name: _coding(*ends) for name, ends in {**bounded, **ranges}.items()}
    *exact, last = layers[:_FLOAT_LAYERS]
    for layer in (*exact, replace(last, output="exact")):
        graph.add_layer(layer)
    graph.add("QuantizeLinear", "exact", *coding[last.output], output=last.output)
    for layer in layers[_FLOAT_LAYERS:]:
        if layer.kind == "CONV":
            [source] = layer.inputs
            weights, bias = layer.constants
            limit = _DEPTHWISE_LIMIT if layer.attributes["group"] > 1 else _WEIGHT_LIMIT
            steps = np.maximum(np.abs(weights).max((1, 2, 3)) / limit, 1e-6).astype(np.float32)
            graph.add(
                "QLinearConv",
                source,
                *coding[source],
                _rounded(weights / steps[:, None, None, None], limit),
                steps,
                np.zeros(len(steps), np.int8),
                *coding[layer.output],
                np.rint(bias / (steps * coding[source][0])).astype(np.int32),
                output=layer.output,
                **layer.attributes,
            )
        elif layer.kind == "ADD":
            terms = [part for name in layer.inputs for part in (name, *coding[name])]
            graph.add(
                "QLinearAdd", *terms, *coding[layer.output], output=layer.output, domain="com.microsoft"
            )
        elif layer.kind == "MEAN":
            [source] = layer.inputs
            graph.add_layer(replace(layer, inputs=[graph.add("DequantizeLinear", source, *coding[source])]))
        else:
            graph.add_layer(layer)
    return graph.model(outputs)


def _coding(low: float, high: float) -> tuple[np.float32, np.uint8]:
    step = (high - low) / 255
    return np.float32(step), np.uint8(round(-low / step))


def _rounded(weights: NDArray[np.floating], limit: int) -> NDArray[np.int8]:
    """So that each filter keeps its sum, and with it its answer to an even patch."""
    filters = weights.reshape(len(weights), -1)
    nearest = np.rint(filters)
    owed = np.rint((filters - nearest).sum(1, keepdims=True))
    # The weights that were closest to going the other way pay.
    ranks = ((nearest - filters) * np.sign(owed)).argsort(1, kind="stable").argsort(1)
    paid = nearest + np.sign(owed) * (ranks < np.abs(owed))
    return np.asarray(paid.clip(-limit, limit), np.int8).reshape(weights.shape)
