"""A graph as an ONNX model.

The `onnx` package is slow to import, so the few messages needed are encoded here.
The field numbers are those of onnx.proto.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from glifo.arrays import Array, Floats
from glifo.errors import UsageError
from glifo.nn.activations import ACTIVATIONS, find_activation
from glifo.nn.checks import pair
from glifo.nn.graph import INPUT, Graph
from glifo.nn.layers import Convolution
from glifo.nn.operations import Add, Upsample

IR_VERSION, OPSET = 7, 13
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6}  # TensorProto.DataType
LARGEST_WEIGHT = 63  # of 127: a processor without VNNI adds two products in 16 bits, which more would overflow
_INT, _STRING, _INTS = 2, 3, 7  # AttributeProto.AttributeType
_OPERATORS = {"identity": "Identity", "relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid", "softmax": "Softmax"}
# ONNX convolves with the channels before the rows.
_CHANNELS_FIRST, _CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)

_Field = tuple[int, int | str | bytes]


def encode(graph: Graph) -> bytes:
    """A model that takes `INPUT` and gives the graph's outputs in order, with the axes of `Graph.predict`."""
    fields = [(2, "glifo"), _port(11, INPUT, graph.channels)]
    fields.append(_operator("Transpose", [INPUT], f"exact/{INPUT}", perm=_CHANNELS_FIRST))
    fields += _rounded(graph, INPUT)
    for name in graph.nodes:
        fields += [*_translate(graph, name), *_rounded(graph, name)]
    for name in graph.outputs:
        fields.append(_operator("Transpose", [f"node/{name}"], f"output/{name}", perm=_CHANNELS_LAST))
        fields.append(_port(12, f"output/{name}"))
    return _message((1, IR_VERSION), (7, _message(*fields)), (8, _message((2, OPSET))))


def _translate(graph: Graph, name: str) -> Iterator[_Field]:
    """The operators and constants of one node. Prefixes keep their names apart from any that the user chose."""
    plan, *sources = graph.nodes[name]
    inputs, output = [f"node/{source}" for source in sources], f"exact/{name}"
    match plan:
        case Add():
            yield _operator("Add", inputs, output)
        case Upsample():
            yield _constant(f"scales/{name}", np.array([1, 1, *pair(plan.factor, "factor")], np.float32))
            inputs += ["", f"scales/{name}"]
            yield _operator("Resize", inputs, output, coordinate_transformation_mode="asymmetric", nearest_mode="floor")
        case Convolution():
            activation, (weights, bias) = find_activation(plan.activation), graph.weights(name)
            if ACTIVATIONS.get(activation.name) != activation:
                raise UsageError(f"ONNX Runtime cannot run your own activation {activation.name!r}; use Graph.predict")
            filters = weights.reshape(*pair(plan.size, "size"), -1, plan.channels).transpose(3, 2, 0, 1)
            if _is_rounded(graph, name):
                steps = np.maximum(abs(weights).max(axis=0), 1e-6) / LARGEST_WEIGHT
                yield from _whole(f"weights/{name}", filters, steps, np.int8)
                yield from _whole(f"bias/{name}", bias, steps * _step(graph, sources[0]), np.int32)
            else:
                yield _constant(f"weights/{name}", filters.astype(np.float32))
                yield _constant(f"bias/{name}", bias.astype(np.float32))
            yield _operator(
                "Conv",
                [*inputs, f"weights/{name}", f"bias/{name}"],
                f"sums/{name}",
                strides=pair(plan.stride, "stride"),
                pads=pair(plan.padding, "padding", 0) * 2,
                dilations=pair(plan.dilation, "dilation"),
            )
            axis = {"axis": 1} if activation.name == "softmax" else {}
            yield _operator(_OPERATORS[activation.name], [f"sums/{name}"], output, **axis)


def _is_rounded(graph: Graph, name: str) -> bool:
    """A convolution that only gives an output stays exact, since its channels may differ widely in their ranges."""
    return bool(graph.ranges) and any(name in node[1:] for node in graph.nodes.values())


def _step(graph: Graph, name: str) -> np.float32:
    return np.float32(np.ptp(graph.ranges[name]) / 255)


def _rounded(graph: Graph, name: str) -> Iterator[_Field]:
    """A node's values, to 8 bits and back. ONNX Runtime does the step between two such roundings in integers."""
    if not _is_rounded(graph, name):
        yield _operator("Identity", [f"exact/{name}"], f"node/{name}")
        return
    step, scale = _step(graph, name), [f"step/{name}", f"zero/{name}"]
    yield _constant(scale[0], np.array(step))
    yield _constant(scale[1], np.array(round(-graph.ranges[name][0] / step), np.uint8))
    yield _operator("QuantizeLinear", [f"exact/{name}", *scale], f"bytes/{name}")
    yield _operator("DequantizeLinear", [f"bytes/{name}", *scale], f"node/{name}")


def _whole(name: str, values: Floats, steps: Floats, kind: type[np.integer]) -> Iterator[_Field]:
    """A constant as whole numbers, with a step for each place of its first axis."""
    parts = {
        "bytes": np.rint(values.T / steps).T.astype(kind),
        "step": steps.astype(np.float32),
        "zero": np.zeros(len(steps), kind),
    }
    yield from (_constant(f"{part}-{name}", array) for part, array in parts.items())
    yield _operator("DequantizeLinear", [f"{part}-{name}" for part in parts], name, axis=0)


def _operator(kind: str, inputs: Sequence[str], output: str, **attributes: int | str | tuple[int, ...]) -> _Field:
    """GraphProto.node."""
    settings = [(5, _attribute(name, value)) for name, value in attributes.items()]
    return 1, _message(*((1, name) for name in inputs), (2, output), (4, kind), *settings)


def _attribute(name: str, value: int | str | tuple[int, ...]) -> bytes:
    if isinstance(value, tuple):
        return _message((1, name), *((8, number) for number in value), (20, _INTS))
    if isinstance(value, str):
        return _message((1, name), (4, value), (20, _STRING))
    return _message((1, name), (3, value), (20, _INT))


def _constant(name: str, values: Array) -> _Field:
    """GraphProto.initializer."""
    return 5, _message(
        *((1, size) for size in values.shape), (2, _TYPES[values.dtype.name]), (8, name), (9, values.tobytes())
    )


def _port(field: int, name: str, channels: int | None = None) -> _Field:
    """GraphProto.input or .output: floats on four axes, of which only the channels may be fixed."""
    free = (1, b"")
    shape = _message(free, free, free, (1, _message((1, channels))) if channels else free)
    return field, _message((1, name), (2, _message((1, _message((1, _TYPES["float32"]), (2, shape))))))


def _message(*fields: _Field) -> bytes:
    """Protocol Buffers' encoding of numbered fields: a whole number as a varint, anything else after its length."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    """Seven bits a byte, lowest first. The top bit says that more follow."""
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
