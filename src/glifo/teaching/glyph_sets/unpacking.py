"""Files that may be compressed. Their first bytes tell how, whatever they are called."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from glifo.errors import InputError
from glifo.files import MEGABYTE, StrPath

MAX_BYTES = 1024 * MEGABYTE


def unpack(path: StrPath) -> bytes:
    oversized = Path(path).is_file() and Path(path).stat().st_size > MAX_BYTES
    if oversized or len(content := unpack_start(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // MEGABYTE} MB for a glyph set; split it")
    return content


def unpack_start(path: StrPath, length: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            start = file.peek()
            opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None)
            content: bytes = (opener(file) if opener else file).read(length)
            return content
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as cause:
        if reason := getattr(cause, "strerror", None):
            raise InputError(f"{path}: {reason}; check the path") from cause
        raise InputError(f"{path}: cannot be unpacked ({cause}); fetch it again or unpack it yourself") from cause


def _only_member(file: Any) -> Any:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise ValueError(f"it holds {len(names)} files, not one")
    return archive.open(names[0])


_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _only_member,
}
