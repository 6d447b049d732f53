"""Tell what each source is by looking at it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from glifo.errors import InputError
from glifo.files import StrPath
from glifo.imaging import opening
from glifo.imaging.signatures import SIGNATURE_BYTES
from glifo.teaching.glyph_sets import is_glyph_set
from glifo.teaching.progress import Note, Progress
from glifo.teaching.sources import fonts
from glifo.teaching.sources.bitmap_fonts import bitmap_font_format, read_bitmap_font
from glifo.teaching.sources.sheets import looks_like_sheet, read_sheet
from glifo.teaching.sources.tile_sheets import read_tile_sheet
from glifo.teaching.sources.typefaces import Typeface
from glifo.teaching.transcripts import Page, Transcribed, find_transcribed, open_transcribed, read_transcript

LessonSource = StrPath | Page
"""A file, a folder or an installed family's name, or a picture with its text."""


@dataclass
class Sources:
    typefaces: list[Typeface] = field(default_factory=list)
    transcribed: list[Transcribed | Page] = field(default_factory=list)
    glyph_sets: list[Path] = field(default_factory=list)

    def pages(self) -> Iterator[Page]:
        """One at a time, since a book's pictures would not fit in memory."""
        for each in self.transcribed:
            yield from [each] if isinstance(each, Page) else open_transcribed(each)


def gather(sources: Iterable[LessonSource], progress: Progress) -> Sources:
    found = Sources()
    for source in dict.fromkeys(sources):
        if isinstance(source, Page):
            found.transcribed.append(source)
        elif font := _font(Path(source)):
            found.typefaces.append(font)
        elif pairs := find_transcribed(source):
            for pair in pairs:
                if not read_transcript(pair.transcript).strip():
                    problem = f"{pair.transcript}: is empty"
                    if len(pairs) == 1:
                        raise InputError(f"{problem}; type into it what {pair.picture.name} shows")
                    progress(Note(f"{problem}, so its picture is left out", warning=True))
                elif sheet := read_sheet(pair, progress):
                    found.typefaces.append(sheet)
                else:
                    found.transcribed.append(pair)
        else:
            _add_alone(found, Path(source))
    if not any(vars(found).values()):
        raise InputError("there is nothing to learn from; give a sheet, a font, transcribed pages or a set of glyphs")
    found.transcribed = list(dict.fromkeys(found.transcribed))
    return found


def _font(path: Path) -> Typeface | None:
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises on odd names)
        return None
    try:
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
    except OSError as cause:
        raise InputError(f"{path}: {cause.strerror}; check the path") from cause
    if not start:
        raise InputError(f"{path}: the file is empty; get another copy")
    if start.startswith(fonts.SIGNATURES) or path.suffix.lower() in fonts.FONT_SUFFIXES:
        return fonts.read_font(path)
    return read_bitmap_font(path) if bitmap_font_format(start) else None


def _add_alone(found: Sources, path: Path) -> None:
    """A source that is neither a font file nor a picture with a text."""
    if not os.path.exists(path):  # noqa: PTH110
        halves = [Path(f"{path}{suffix}") for suffix in (*sorted(opening.SUFFIXES), ".txt")]
        if half := next(filter(os.path.isfile, halves), None):
            _add_alone(found, half)
        elif len(path.parts) != 1 or path.suffix[1:].isalpha():
            raise InputError(f"{path}: no such file or folder; check the path")
        else:
            found.typefaces.append(fonts.find_family(str(path)))
    elif path.is_file() and path.suffix.lower() in opening.SUFFIXES:
        found.typefaces.append(read_tile_sheet(path))
    elif path.is_file() and (path.name.lower().endswith(".gt.txt") or looks_like_sheet(path)):
        raise InputError(f"{path}: has no picture beside it; give the picture the same name")
    elif is_glyph_set(path):
        found.glyph_sets.append(path)
    elif path.is_dir():
        raise InputError(f"{path}: holds no pictures with transcripts; put NAME.gt.txt beside each NAME.png")
    else:
        raise InputError(f"{path}: not a glyph sheet, a font, a transcribed picture or a set of labelled glyphs")
