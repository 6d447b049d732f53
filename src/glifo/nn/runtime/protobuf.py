"""ONNX's messages. The `onnx` package is slow to import, so the few that are needed are encoded here.

The field numbers are those of onnx.proto.
"""

from collections.abc import Sequence
from typing import NamedTuple

from glifo.arrays import Array

IR_VERSION, OPSET = 7, 13
EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
NODE, INITIALIZER, INPUT_PORT, OUTPUT_PORT, VALUE_INFO = 1, 5, 11, 12, 13  # of GraphProto
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}  # TensorProto.DataType
_INT, _INTS = 2, 7  # AttributeProto.AttributeType


class Field(NamedTuple):
    """A part of a graph, with the names of the values that it gives and of those that it needs."""

    number: int
    message: bytes
    gives: str | None = None
    needs: Sequence[str] = ()


def model(fields: Sequence[Field]) -> bytes:
    """ModelProto, without the fields that no output needs: ONNX Runtime would run those too."""
    kept, needed = [], set[str | None]([None])
    for field in reversed(fields):
        if field.gives in needed:
            kept.append(field[:2])
            needed.update(field.needs)
    opsets = (8, _message((2, OPSET))), (8, _message((1, EXTENSIONS), (2, 1)))
    return _message((1, IR_VERSION), (7, _message((2, "glifo"), *reversed(kept))), *opsets)


def operator(
    kind: str, inputs: Sequence[str], output: str, is_extension: bool = False, **attributes: int | tuple[int, ...]
) -> Field:
    settings = [(5, _attribute(name, value)) for name, value in attributes.items()]
    sources, domain = ((1, name) for name in inputs), EXTENSIONS * is_extension
    return Field(NODE, _message(*sources, (2, output), (4, kind), *settings, (7, domain)), output, inputs)


def constant(name: str, values: Array) -> Field:
    sizes = ((1, size) for size in values.shape)
    return Field(INITIALIZER, _message(*sizes, (2, _TYPES[values.dtype.name]), (8, name), (9, values.tobytes())), name)


def port(number: int, name: str, shape: Sequence[int | None], kind: str = "float32") -> Field:
    """The type of an input, an output or a value between them. A size of None is free."""
    sizes = _message(*((1, _message((1, size)) if size else b"") for size in shape))
    tensor = _message((1, _message((1, _TYPES[kind]), (2, sizes))))
    return Field(number, _message((1, name), (2, tensor)), needs=[name])


def _attribute(name: str, value: int | tuple[int, ...]) -> bytes:
    if isinstance(value, tuple):
        return _message((1, name), *((8, number) for number in value), (20, _INTS))
    return _message((1, name), (3, value), (20, _INT))


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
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
