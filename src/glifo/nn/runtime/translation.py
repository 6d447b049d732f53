"""Networks as ONNX models. A prefix keeps the names of each step's values apart from any that the user chose.

ONNX convolves with the channels first. ONNX Runtime turns 8-bit convolutions back to channels last, and so cancels the
transpositions here.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn.activations import ACTIVATIONS, Activation, find_activation
from glifo.nn.checks import pair
from glifo.nn.graphs.graph import INPUT, Graph
from glifo.nn.graphs.operations import Add, Upsample
from glifo.nn.layers import Convolution, Dense
from glifo.nn.network import Network
from glifo.nn.runtime.protobuf import INPUT_PORT, OUTPUT_PORT, VALUE_INFO, Field, constant, model, operator, port

LARGEST_WEIGHT = 63  # of 127: a processor without VNNI adds two products in 16 bits, which more would overflow
FEWEST_CHANNELS = 4  # that ONNX Runtime's fast 8-bit convolution takes
_OPERATORS = {"identity": "Identity", "relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid", "softmax": "Softmax"}
_POINTWISE = (1, 1), (1, 1), (0, 0)  # a size, a stride and a padding
_CHANNELS_FIRST, _CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)


def encode_graph(graph: Graph) -> bytes:
    """A model that takes `INPUT` and gives the graph's outputs in order, with the axes of `Graph.predict`."""
    fields = [port(INPUT_PORT, INPUT, (None, None, None, graph.channels))]
    fields += [operator("Transpose", [INPUT], f"exact/{INPUT}", perm=_CHANNELS_FIRST), *_quantization(graph, INPUT)]
    for name, (plan, *sources) in graph.nodes.items():
        match plan:
            case Add():
                fields.append(operator("Add", [f"node/{source}" for source in sources], f"exact/{name}"))
            case Upsample():
                fields += _upsampling(graph, name, sources[0], pair(plan.factor, "factor"))
            case Convolution():
                fields += _convolution(graph, name, sources[0], plan)
        fields += _quantization(graph, name)
    for name in graph.outputs:
        fields.append(operator("Transpose", [f"node/{name}"], f"output/{name}", perm=_CHANNELS_LAST))
        fields.append(port(OUTPUT_PORT, f"output/{name}", [None] * 4))
    return model(fields)


def encode_classifier(network: Network) -> bytes:
    """A model that takes rows as `INPUT`, and gives the log softmax of the last sums. It computes in 8 bits."""
    if network.input_scale != 1 or not all(isinstance(layer.plan, Dense) for layer in network.layers):
        raise UsageError("only dense layers with no input_scale can run as a classifier in ONNX Runtime")
    fields, source = [port(INPUT_PORT, INPUT, (None, network.input_size))], INPUT
    for number, layer in enumerate(network.layers):
        fields += _quantized_constant(f"weights/{number}", layer.weights, _steps(layer.weights), np.int8)
        fields.append(constant(f"bias/{number}", layer.bias.astype(np.float32)))
        inputs = [source, *_parts(f"weights/{number}"), f"bias/{number}"]
        fields.append(operator("DynamicQuantizeMatMul", inputs, f"sums/{number}", is_extension=True))
        kind = "LogSoftmax" if layer is network.layers[-1] else _operator_of(layer.activation)
        fields.append(operator(kind, [f"sums/{number}"], source := f"node/{number}"))
    return model([*fields, port(OUTPUT_PORT, source, (None, None))])


def _upsampling(graph: Graph, name: str, source: str, factors: tuple[int, int]) -> Iterator[Field]:
    """Repeating the channels and then the columns gives what ONNX's Resize does, several times as fast."""
    values, *scale = _parts(source) if graph.ranges else [f"node/{source}"]
    yield constant(f"repeats/{name}", np.array([1, 1, *factors], np.int64))
    yield constant(f"growth/{name}", np.array([1, *factors, 1], np.int64))
    yield operator("Transpose", [values], f"pixels/{name}", perm=_CHANNELS_LAST)
    yield operator("Tile", [f"pixels/{name}", f"repeats/{name}"], f"tiled/{name}")
    yield operator("Shape", [f"tiled/{name}"], f"tiled shape/{name}")
    yield operator("Mul", [f"tiled shape/{name}", f"growth/{name}"], f"grown shape/{name}")
    yield operator("Div", [f"grown shape/{name}", f"repeats/{name}"], f"shape/{name}")
    yield from _as_planes(name, f"tiled/{name}", f"shape/{name}", scale, f"exact/{name}")


def _convolution(graph: Graph, name: str, source: str, plan: Convolution) -> Iterator[Field]:
    (weights, bias), kind = graph.weights(name), _operator_of(find_activation(plan.activation))
    filters, planes = weights.reshape(*pair(plan.size, "size"), -1, plan.channels), f"node/{source}"
    if graph.ranges and not _is_quantized(graph, name) and (plan.size, plan.stride, plan.padding) == _POINTWISE:
        yield from _product(name, source, weights, bias)
    else:
        if _is_quantized(graph, name) and (side := _block_side(plan, filters.shape[2])):
            planes = f"blocks/{name}"
            yield from _blocks(planes, source, side, filters.shape[2], pair(plan.padding, "padding", 0))
            rows, columns = len(filters) // side, filters.shape[1] // side
            filters = weights.reshape(rows, side, columns, -1).swapaxes(1, 2).reshape(rows, columns, -1, plan.channels)
            plan = Convolution(plan.channels)
        yield from _filters(graph, name, source, filters.transpose(3, 2, 0, 1), bias)
        yield operator(
            "Conv",
            [planes, f"weights/{name}", f"bias/{name}"],
            f"sums/{name}",
            strides=pair(plan.stride, "stride"),
            pads=pair(plan.padding, "padding", 0) * 2,
            dilations=pair(plan.dilation, "dilation"),
        )
    activation = partial(operator, kind, [f"sums/{name}"], f"exact/{name}")
    yield activation(axis=1) if kind == "Softmax" else activation()


def _filters(graph: Graph, name: str, source: str, filters: Floats, bias: Floats) -> Iterator[Field]:
    if not _is_quantized(graph, name):
        yield constant(f"weights/{name}", filters.astype(np.float32))
        yield constant(f"bias/{name}", bias.astype(np.float32))
        return
    steps = _steps(graph.weights(name)[0])
    yield from _quantized_constant(f"weights/{name}", filters, steps[:, None, None, None], np.int8)
    yield from _quantized_constant(f"bias/{name}", bias, steps * _scale(graph, source)[0], np.int32)
    yield from (
        operator("DequantizeLinear", _parts(each), each, axis=0) for each in (f"weights/{name}", f"bias/{name}")
    )


def _block_side(plan: Convolution, channels: int) -> int:
    """The stride, if there are too few channels and the filter covers whole squares of that side. Otherwise 0."""
    side, across = pair(plan.stride, "stride")
    is_whole = side == across > 1 and plan.dilation == (1, 1) and not np.mod(plan.size, side).any()
    return side * (is_whole and channels < FEWEST_CHANNELS)


def _blocks(name: str, source: str, side: int, channels: int, padding: tuple[int, int]) -> Iterator[Field]:
    """The padded source with each square of pixels as the channels of one, and without those that fill no square.

    ONNX's SpaceToDepth would do it in floats and with the channels first, which takes several times as long.
    """
    values, step, zero = _parts(source)
    for key, numbers in {
        "padding": [0, *padding, 0] * 2,
        "origin": [0, 0, 0, 0],
        "square": [1, side, side, 1],
        "depth": [1, 1, 1, side * side],
        "across": [0, 0, 1, 0],
        "others": [-1, side, 0, side * channels],
    }.items():
        yield constant(f"{key}/{name}", np.array(numbers, np.int64))
    yield operator("Transpose", [values], f"pixels/{name}", perm=_CHANNELS_LAST)
    yield operator("Pad", [f"pixels/{name}", f"padding/{name}", zero], f"padded/{name}")
    for kind, sources, result in (
        ("Shape", ["padded"], "shape"),
        ("Div", ["shape", "square"], "counts"),
        ("Mul", ["counts", "square"], "ends"),
        ("Mul", ["counts", "depth"], "deep shape"),
        ("Mul", ["counts", "across"], "width"),
        ("Add", ["width", "others"], "band shape"),
        ("Slice", ["padded", "origin", "ends"], "even"),
        ("Reshape", ["even", "band shape"], "bands"),
    ):
        yield operator(kind, [f"{each}/{name}" for each in sources], f"{result}/{name}")
    yield operator("Transpose", [f"bands/{name}"], f"squares/{name}", perm=(0, 2, 1, 3))
    yield from _as_planes(name, f"squares/{name}", f"deep shape/{name}", [step, zero], name)


def _as_planes(name: str, pixels: str, shape: str, scale: list[str], result: str) -> Iterator[Field]:
    """Values with the channels last, in a new shape and with the channels first. Bytes come with their `scale`."""
    yield operator("Reshape", [pixels, shape], f"reshaped/{name}")
    # ONNX Runtime leaves the channels first in any later convolution, unless it is told how many axes there are.
    yield port(VALUE_INFO, f"reshaped/{name}", [None] * 4, "uint8" if scale else "float32")
    yield operator("Transpose", [f"reshaped/{name}"], f"planes/{name}", perm=_CHANNELS_FIRST)
    yield operator("DequantizeLinear" if scale else "Identity", [f"planes/{name}", *scale], result)


def _product(name: str, source: str, weights: Floats, bias: Floats) -> Iterator[Field]:
    """A convolution of size 1 that takes bytes and gives exact sums, which ONNX's own cannot."""
    (values, step, zero), (matrix, steps, zeros) = _parts(source), _parts(f"weights/{name}")
    yield from _quantized_constant(f"weights/{name}", weights, _steps(weights), np.int8)
    yield constant(f"bias/{name}", bias.astype(np.float32))
    yield operator("Transpose", [values], f"pixels/{name}", perm=_CHANNELS_LAST)
    inputs = [f"pixels/{name}", matrix, step, steps, zero, zeros, f"bias/{name}"]
    yield operator("MatMulIntegerToFloat", inputs, f"product/{name}", is_extension=True)
    yield operator("Transpose", [f"product/{name}"], f"sums/{name}", perm=_CHANNELS_FIRST)


def _operator_of(activation: Activation) -> str:
    if ACTIVATIONS.get(activation.name) != activation:
        raise UsageError(f"ONNX Runtime cannot run your own activation {activation.name!r}; use predict")
    return _OPERATORS[activation.name]


def _is_quantized(graph: Graph, name: str) -> bool:
    """A node that only gives an output stays exact, since its channels may differ widely in their ranges."""
    return bool(graph.ranges) and any(name in node[1:] for node in graph.nodes.values())


def _parts(name: str) -> list[str]:
    """What a rounded array consists of."""
    return [f"bytes/{name}", f"step/{name}", f"zero/{name}"]


def _scale(graph: Graph, name: str) -> tuple[np.float32, np.uint8]:
    """The step between two bytes, and the byte for zero. Upsampling keeps those of its source."""
    plan, *sources = graph.nodes.get(name, (None,))
    if isinstance(plan, Upsample):
        return _scale(graph, str(sources[0]))
    step = np.float32(np.ptp(graph.ranges[name]) / 255)
    return step, np.uint8(round(-graph.ranges[name][0] / step))


def _quantization(graph: Graph, name: str) -> Iterator[Field]:
    """A node's values, to 8 bits and back. ONNX Runtime does the step between two such roundings in integers."""
    if not _is_quantized(graph, name):
        yield operator("Identity", [f"exact/{name}"], f"node/{name}")
        return
    values, *scale = _parts(name)
    yield from map(constant, scale, map(np.array, _scale(graph, name)))
    yield operator("QuantizeLinear", [f"exact/{name}", *scale], values)
    yield operator("DequantizeLinear", [values, *scale], f"node/{name}")


def _steps(weights: Floats) -> Floats:
    """For each output."""
    return np.asarray(np.maximum(abs(weights).max(axis=0), 1e-6) / LARGEST_WEIGHT, np.float32)


def _quantized_constant(name: str, values: Floats, steps: Floats, kind: type[np.integer]) -> Iterator[Field]:
    """The parts of a constant, as whole numbers of these steps."""
    return map(
        constant, _parts(name), (np.rint(values / steps).astype(kind), steps.ravel(), np.zeros(steps.size, kind))
    )
