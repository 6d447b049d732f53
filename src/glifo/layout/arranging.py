"""From glyphs to blocks in reading order: columns and panes, and in each its tables, listings and paragraphs."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from glifo.arrays import Ints
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.layout.listings import as_listing, grids_of
from glifo.layout.order import find_columns
from glifo.layout.prose import as_paragraph, find_paragraphs
from glifo.layout.rows import Rows
from glifo.layout.survey import LOOSE, Survey
from glifo.layout.tables import find_tables
from glifo.numerics import run_starts


def arrange(glyphs: Glyphs, alphabet: tuple[str, ...]) -> list[Arrangement]:
    """Every glyph is in one block."""
    if not len(glyphs):
        return []
    survey = Survey.of(glyphs, alphabet)
    columns = find_columns(survey, np.arange(len(survey.texts)))
    return [block for column in columns for block in _blocks(Rows.of(survey, column))]


def as_lines(glyphs: Glyphs, alphabet: tuple[str, ...]) -> list[Arrangement]:
    """One block, with a line for each row and one space for each gap."""
    if not len(glyphs):
        return []
    survey = Survey.of(glyphs, alphabet)
    return [as_paragraph(Rows.of(survey, np.arange(len(survey.texts))), widest_space=np.inf)]


def _blocks(rows: Rows) -> Iterator[Arrangement]:
    done, grids = 0, grids_of(rows)
    for span, table in find_tables(rows, grids):
        yield from _text(rows.part(done, span.start), grids[done : span.start])
        yield table
        done = span.stop
    yield from _text(rows.part(done, len(rows)), grids[done:])


def _text(rows: Rows, grids: Ints) -> Iterator[Arrangement]:
    for start, stop in pairwise([*run_starts(grids - LOOSE), len(rows)]):
        if grids[start] == LOOSE:
            yield from find_paragraphs(rows.part(start, stop))
        else:
            yield as_listing(rows.part(start, stop), grids[start])
