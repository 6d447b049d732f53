"""Sets of labelled glyphs: rows of label and pixels, LIBSVM, IDX, or a folder for each class."""

import os
import re
from pathlib import Path

from glifo.errors import InputError
from glifo.files import MEGABYTE, StrPath, decode_text
from glifo.teaching.glyph_sets.folders import class_folders, read_folders
from glifo.teaching.glyph_sets.glyph_set import GlyphSet
from glifo.teaching.glyph_sets.idx import is_idx, read_idx
from glifo.teaching.glyph_sets.rows import read_rows
from glifo.teaching.glyph_sets.unpacking import unpack, unpack_start

__all__ = ["GlyphSet", "is_glyph_set", "read_glyph_set"]

_ROW = re.compile(rb"""(?:[ \t,;|"']+[-+]?\.?[0-9][-+.0-9eE]*){4}|^\S+[ \t]+[0-9]+:[-+.0-9]""", re.MULTILINE)


def is_glyph_set(path: StrPath) -> bool:
    """Whether it looks like one. Only its start is read."""
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on odd names)
        return bool(class_folders(Path(path)))
    try:
        start = unpack_start(path, MEGABYTE // 8)
    except InputError:  # no other source comes packed, and reading it will say what is wrong
        return os.path.isfile(path)  # noqa: PTH113
    return is_idx(start) or bool(_ROW.search(start.replace(b"\0", b"")))  # UTF-16 has zeros between its digits


def read_glyph_set(path: StrPath) -> GlyphSet:
    path = Path(path)
    if path.is_dir():
        return read_folders(path)
    content = unpack(path)
    return read_idx(path, content) if is_idx(content) else read_rows(path, decode_text(content, path))
