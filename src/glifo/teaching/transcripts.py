"""Pictures and the text that people typed for them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glifo.arrays import Pixels
from glifo.errors import InputError
from glifo.files import MEGABYTE, StrPath, read_text
from glifo.imaging.opening import SUFFIXES, open_pages, page_numbers

MAX_TRANSCRIPT_BYTES = 16 * MEGABYTE
TEXT_SUFFIXES = (".gt.txt", ".txt")  # the first wins, since `glifo read -o` writes the second
_PROCESSED = re.compile(r"\.(bin|nrm|raw)$", re.IGNORECASE)  # Tesseract's and Kraken's NAME.bin.png has NAME.gt.txt
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad\x1a]|\x1b\\[[0-9;]*m")  # a terminal's log has colour codes


class Transcribed(NamedTuple):
    picture: Path
    transcript: Path


@dataclass(frozen=True, eq=False)
class Page:
    """One picture with its text. Lines may be missing, and spaces need not be right."""

    name: str
    """What messages call the text."""
    pixels: Pixels
    text: str
    first_line: int = 1
    """The number of the text's first line in its file."""


def find_transcribed(path: StrPath) -> list[Transcribed]:
    """The pictures with a text beside them: all below a folder, or those named by a picture, a text or their stem."""
    path = Path(path)
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on odd names)
        walk = sorted((Path(folder), names) for folder, _, names in os.walk(path))
        shown = [(folder, names) for folder, names in walk if not _is_hidden(*folder.relative_to(path).parts)]
        return [pair for folder, names in shown for pair in _pairs(folder, [n for n in names if not _is_hidden(n)])]
    stem = path.name.partition(".")[0].casefold()
    try:
        names = [other.name for other in path.parent.iterdir() if other.name.casefold().startswith(stem)]
    except (OSError, ValueError):
        return []
    pairs = list(_pairs(path.parent, names))
    if named := [pair for pair in pairs if path in pair]:
        return named
    return [] if path.name in names else [pair for pair in pairs if pair.picture.stem == path.name]


def read_transcript(path: StrPath) -> str:
    """The text in NFC, with plain line ends and no tabs. A form feed separates pages."""
    return tidy(read_text(path, MAX_TRANSCRIPT_BYTES), path)


def tidy(text: str, name: StrPath) -> str:
    if "\0" in text:
        raise InputError(f"{name}: not plain text; save it as UTF-8")
    text = re.sub("\r\n?|[\x85\u2028\u2029]", "\n", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).expandtabs()


def open_transcribed(pair: Transcribed) -> Iterator[Page]:
    """The pages that have text."""
    texts = read_transcript(pair.transcript).rstrip().split("\f")
    if not texts[-1]:
        raise InputError(f"{pair.transcript}: empty; type the text of {pair.picture.name} into it")
    count = len(page_numbers(pair.picture))
    if count == 1:
        texts = ["".join(texts)]
    if len(texts) > count:
        raise InputError(f"{pair.transcript}: its form feeds make {len(texts)} pages, and the picture has {count}")
    pictures = open_pages(pair.picture, [number for number, text in enumerate(texts, 1) if text.strip()])
    first_line = 1
    for text in texts:
        if text.strip():
            yield Page(str(pair.transcript), next(pictures).pixels, text, first_line)
        first_line += text.count("\n")


def _pairs(folder: Path, names: list[str]) -> Iterator[Transcribed]:
    by_lower_case = {name.casefold(): name for name in names}
    for picture in sorted(Path(name) for name in names if Path(name).suffix.lower() in SUFFIXES):
        stems = (picture.stem, picture.name, _PROCESSED.sub("", picture.stem))
        wanted = (f"{stem}{suffix}".casefold() for suffix in TEXT_SUFFIXES for stem in stems)
        if text := next((by_lower_case[name] for name in wanted if name in by_lower_case), None):
            yield Transcribed(folder / picture, folder / text)


def _is_hidden(*names: str) -> bool:
    return any(name.startswith(".") for name in names)
