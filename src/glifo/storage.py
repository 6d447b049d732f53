"""The one file format: matrices in safetensors, and everything else as JSON in its header."""

import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from glifo.arrays import Array
from glifo.errors import ModelError, UsageError
from glifo.files import MEGABYTE, StrPath, read_bytes, write_atomically

State = dict[str, Any]
"""A tree of dicts and lists whose leaves are JSON values or arrays."""

T = TypeVar("T")

FORMAT_VERSION = 2
BUILT_IN_FOLDER = Path(__file__).with_name("models")
MAX_FILE_BYTES = 1024 * MEGABYTE
_ARRAY = "$array"  # in the header, {"$array": name} stands for the tensor of that name
_LENGTH_BYTES = 8  # a safetensors file starts with the length of its header
_DAMAGE = (SafetensorError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def save(target: StrPath | BinaryIO, kind: str, state: State) -> None:
    """Write `state` to a path, atomically, or to an open binary file."""
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {_ARRAY: name}

    tree = json.dumps(state, default=set_aside)
    header = {"version": FORMAT_VERSION, "kind": kind, "state": tree, "checksum": _checksum(tree, arrays)}
    content = safetensors.numpy.save(arrays, {"glifo": json.dumps(header)})
    if isinstance(target, str | os.PathLike):
        write_atomically(target, content)
    else:
        target.write(content)


def load(source: StrPath | BinaryIO, kind: str, build: Callable[[State], T]) -> T:
    """Read a file of this `kind` and `build` its object. Whatever `build` rejects counts as damage."""
    if isinstance(source, str | os.PathLike):
        name, content = os.fspath(source), read_bytes(source, MAX_FILE_BYTES, ModelError)
    else:
        name, content = getattr(source, "name", "the open file"), source.read(MAX_FILE_BYTES)
    try:
        header = _header(content)
        version, found = int(header["version"]), header["kind"]
    except _DAMAGE as cause:
        raise ModelError(f"{name}: not a glifo {kind}, or its start is damaged; check the path") from cause
    if version > FORMAT_VERSION:
        raise ModelError(f"{name}: too new (format {version}, and this glifo reads {FORMAT_VERSION}); upgrade glifo")
    if found != kind:
        raise ModelError(f"{name}: holds a glifo {found!r}, where a {kind} is needed")
    try:
        arrays = safetensors.numpy.load(content)
        if _checksum(header["state"], arrays) != header["checksum"]:
            raise UsageError("wrong checksum")
        return build(json.loads(header["state"], object_hook=lambda node: arrays.get(node.get(_ARRAY, ""), node)))
    except _DAMAGE as cause:
        raise ModelError(f"{name}: damaged or cut short ({cause}); restore a copy or train it again") from cause


def version_of(path: StrPath) -> int:
    """The format of a file that `load` accepts."""
    return int(_header(read_bytes(path, MAX_FILE_BYTES, ModelError))["version"])


def _header(content: bytes) -> Any:
    length = int.from_bytes(content[:_LENGTH_BYTES], "little")
    return json.loads(json.loads(content[_LENGTH_BYTES : _LENGTH_BYTES + length])["__metadata__"]["glifo"])


def _checksum(tree: str, arrays: dict[str, Array]) -> int:
    checksum = zlib.crc32(tree.encode())
    for name in sorted(arrays):
        array = arrays[name]
        checksum = zlib.crc32(f"{name}{array.dtype.str}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return checksum
