"""Text with a glyph on each row: a label and its pixels, all of them or, as in LIBSVM, only those that are not 0."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats
from glifo.errors import InputError
from glifo.teaching.glyph_sets.glyph_set import MAX_SET_PIXELS, GlyphSet, as_ink, checked_label
from glifo.teaching.glyph_sets.origin import counts_from_zero

MAX_VALUES = MAX_SET_PIXELS // 4  # each takes four bytes while the rows are read
FEWEST_PIXELS = 4
TITLE_ROWS = 10  # how many rows of other things may stand above the glyphs
LABEL_NAMES = ("label", "labels", "class", "target", "digit", "character", "letter", "y")
INDEX_NAMES = ("", "id", "index", "unnamed: 0")
OVERSHOOT = 0.01  # by how much a pixel may overshoot its range

_SPARSE = re.compile(r"\S+\s+[0-9]+:\S")
_ORIGIN = re.compile(r"indices are (zero|one)-based")  # as scikit-learn says it, when it writes comments
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_DECIMAL_LABEL = re.compile(r"\+[0-9]+|[-+]?[0-9]+[.,]0*|[-+]?[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{1,2}")
_NO_LABEL = re.compile(r"nan|-?inf|#?n/a|null|total|#[A-Z/0]{3,}[!?]", re.IGNORECASE)  # what spreadsheets leave
_EMPTY = re.compile(r"""[\s,;|"'\x1a]*""")


class _Row(NamedTuple):
    number: int
    text: str


def read_rows(path: Path, text: str) -> GlyphSet:
    rows = [_Row(number, line) for number, line in enumerate(text.splitlines(), 1) if not _EMPTY.fullmatch(line)]
    sparse = any(_SPARSE.match(row.text.strip()) for row in rows[-TITLE_ROWS:])
    rows, labels, values = _sparse(path, rows) if sparse else _dense(path, rows)
    side = math.isqrt(values.shape[1])
    if side * side != values.shape[1]:
        raise InputError(
            f"{path}, row {rows[0].number}: {values.shape[1]} pixels make no square glyph; "
            "give each row one label and a square's pixels, or use IDX or folders"
        )
    signed = bool(values.min() < -OVERSHOOT)
    low, high = (-1, 1) if signed else (0, 1 if values.max() <= 1 + OVERSHOOT else 255)
    outside = (values < low - OVERSHOOT) | (values > high + OVERSHOOT)
    if outside.any():
        # Among pixels up to 255, the stray negative one is the fault, and not all the others.
        culprits = values < -OVERSHOOT if signed and outside.any(axis=1).mean() > 0.5 > (values < 0).mean() else outside
        row, column = np.unravel_index(culprits.argmax(), values.shape)
        raise InputError(
            f"{path}, row {rows[row].number}: has the pixel {values[row, column]:g}; "
            "pixels run from -1 to 1, 0 to 1 or 0 to 255"
        )
    values -= low
    values *= 255 / (high - low)
    windows = np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8).reshape(-1, side, side)
    texts = tuple(_label(label, f"{path}, row {row.number}") for row, label in zip(rows, labels, strict=True))
    return GlyphSet(path, as_ink(windows), texts, tuple(f"row {row.number}" for row in rows), signed)


def _dense(path: Path, rows: list[_Row]) -> tuple[list[_Row], list[str], Floats]:
    separator = _separator(max(rows[:TITLE_ROWS], key=lambda row: len(row.text)).text if rows else "")
    opening = [_fields(row.text, separator) for row in rows[: TITLE_ROWS + 1]]
    first = next((place for place, fields in enumerate(opening) if _is_glyph(fields)), None)
    if first is None:
        raise InputError(f"{path}: has no rows of a label and pixels; check the file")
    width = len(opening[first])
    header = [name.strip().lower() for name in opening[first - 1]] if first else []
    header = header if len(header) == width else []
    label_column, pixel_columns = _columns(header, width)
    rows = [row for row in rows[first:] if not (first and row.text == rows[first - 1].text) and not _is_comment(row)]
    labels, values = [], _matrix(path, len(rows), len(pixel_columns))
    for row, pixels in zip(rows, values, strict=True):
        fields = _fields(row.text, separator)
        if len(fields) != width:
            raise InputError(
                f"{path}, row {row.number}: has {len(fields) - 1} pixels, and row {rows[0].number} has {width - 1}; "
                "give every row the same number"
            )
        labels.append(fields[label_column])
        if separator != "," and "," in row.text:
            fields = [field.replace(",", ".") for field in fields]
        pixels[:] = _numbers([fields[column] for column in pixel_columns], f"{path}, row {row.number}")
    return rows, labels, values


def _columns(header: list[str], width: int) -> tuple[int, list[int]]:
    """The label's column and the pixels'. Where a header numbers the pixels, any other column is passed over."""
    columns = list(range(width))
    if header and not _is_square(width - 1):
        columns = [column for column in columns if header[column] not in INDEX_NAMES] or columns
    label = next((column for column in columns if header and header[column] in LABEL_NAMES), columns[0])
    columns.remove(label)
    numbers = {column: list(map(int, re.findall("[0-9]{1,9}", header[column]))) for column in columns if header}
    numbered = sorted(filter(numbers.get, columns), key=numbers.__getitem__)
    return label, numbered if len(numbered) >= FEWEST_PIXELS else columns


def _sparse(path: Path, rows: list[_Row]) -> tuple[list[_Row], list[str], Floats]:
    stated = _ORIGIN.search("\n".join(row.text for row in filter(_is_comment, rows)))
    rows = [row for row in rows if not _is_comment(row)]
    labels, entries = [], []
    for row in rows:
        label, *pairs = row.text.partition(" #")[0].split()
        where = f"{path}, row {row.number}"
        if any(pair.count(":") != 1 for pair in pairs):
            raise InputError(f"{where}: not a label followed by pairs such as 12:0.5; correct the row")
        places, pixels = _numbers([part for pair in pairs for part in pair.split(":")], where).reshape(-1, 2).T
        if ((places < 0) | (places % 1 != 0) | (places > MAX_SET_PIXELS)).any():
            raise InputError(f"{where}: a pixel's number must be a whole number from 1; correct the row")
        labels.append(label)
        entries.append((places.astype(np.intp), pixels))
    used = np.concatenate([np.ones(1, np.intp), *(places for places, _ in entries)])
    origin = 0 if stated and stated[1] == "zero" else int(used.min())
    side = math.isqrt(int(used.max()) - origin) + 1  # the last pixels may be empty in every glyph
    values = _matrix(path, len(rows), side * side)
    for glyph, (places, pixels) in zip(values, entries, strict=True):
        glyph[places - origin] = pixels
    if origin and not stated and used.max() < side * side and counts_from_zero(values.reshape(-1, side, side)):
        values = np.roll(values, 1, axis=1)
    return rows, labels, values


def _matrix(path: Path, glyphs: int, pixels: int) -> Floats:
    if not 0 < glyphs * pixels <= MAX_VALUES:
        raise InputError(f"{path}: {glyphs:,} glyphs of {pixels:,} pixels; a text holds 1 to {MAX_VALUES:,} pixels")
    return np.zeros((glyphs, pixels), np.float32)


def _separator(line: str) -> str | None:
    """None stands for any run of white space. Commas come last, since they may be decimal ones."""
    found = next((mark for mark in "\t;|" if line.count(mark) >= FEWEST_PIXELS), None)
    spaced = len(re.sub(r" ?, *", ",", " ".join(line.split())).split()) > max(FEWEST_PIXELS, line.count(",") - 1)
    return found or (None if spaced else ",")


def _fields(line: str, separator: str | None) -> list[str]:
    line = line.rstrip(f" \t\xa0\x1a{separator or ''}")
    if line.count('"') < 2:
        return line.split(separator)
    try:
        return next(csv.reader([line.lstrip(" ")], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:
        return [line]


def _is_glyph(fields: list[str]) -> bool:
    """Whether the row is mostly numbers, and not a header that numbers its columns."""
    numbers = [field.strip() for field in fields if _NUMBER.fullmatch(field.strip())]
    if len(fields) <= FEWEST_PIXELS or 2 * len(numbers) <= len(fields):
        return False
    counting = [[str(origin + place) for place in range(len(numbers))] for origin in (0, 1)]
    return numbers not in counting and not any(field.strip().lower() in ("label", "class") for field in fields)


def _is_comment(row: _Row) -> bool:
    return bool(re.match(r"#(?:\s+[^\W\d]|\s*$)", row.text))  # "#" followed by pixels is a label


def _is_square(number: int) -> bool:
    return math.isqrt(number) ** 2 == number


def _numbers(fields: list[str], where: str) -> Floats:
    try:
        numbers = np.array(fields, np.float64)
        if (np.abs(numbers) < MAX_SET_PIXELS).all():
            return numbers
    except ValueError:
        pass
    odd = next((field for field in fields if not _NUMBER.fullmatch(field.strip())), "a huge number")
    raise InputError(f"{where}: has {odd.strip()[:20]!r} where a pixel's value belongs; correct or remove the row")


def _label(field: str, where: str) -> str:
    """Programs that store everything as floating point write 3 as 3.0000 or 3.0e+00."""
    label = checked_label(field, where)
    if _NO_LABEL.fullmatch(label):
        raise InputError(f"{where}: its label is {label}; correct or remove the row")
    number = float(label.replace(",", ".")) if _DECIMAL_LABEL.fullmatch(label) else math.nan
    return str(int(number)) if number.is_integer() else label
