"""Paragraphs of the text that is on no grid. Lengths are in cap heights."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np

from glifo.arrays import Mask
from glifo.layout.arrangement import Arrangement
from glifo.layout.grids import SHORT
from glifo.layout.rows import Rows
from glifo.numerics import quantile

WIDEST_LEADING = 3.3  # between the middles of a paragraph's lines
PARAGRAPH_BREAK = 1.25  # times the usual leading: a longer step starts a paragraph
HEADING_RATIO = 1.18  # of two rows' cap heights, above which they are separate blocks
FIRST_INDENT = (0.8, 5)  # of a paragraph's first line
RAGGED = 0.85  # of the widest line: a line that is longer was wrapped
STOPS = frozenset('.!?:)”"')  # that may end a paragraph
WIDEST_SPACE = 2.6  # a wider gap is written as two spaces


def as_paragraph(rows: Rows, widest_space: float = WIDEST_SPACE) -> Arrangement:
    columns = np.cumsum(1 + rows.spaced + (rows.gaps > widest_space))
    return Arrangement(rows.places, rows.of_glyphs, columns - columns[rows.bounds[rows.of_glyphs]])


def find_paragraphs(rows: Rows) -> Iterator[Arrangement]:
    breaks = rows.bounds[1:-1][_are_parted(rows) | _are_indented(rows)].tolist() if len(rows) > 1 else []
    return map(as_paragraph(rows).only, starmap(slice, pairwise([0, *breaks, len(rows.places)])))


def _are_parted(rows: Rows) -> Mask:
    """Whether each row but the first is set off from the one above, by space or by size."""
    steps, growth = rows.steps, abs(np.diff(np.log(rows.cap_heights)))
    is_telling = np.diff(rows.bounds) > SHORT  # the size of a few glyphs is a guess
    is_resized = (growth > np.log(HEADING_RATIO)) & is_telling[1:] & is_telling[:-1]
    return np.asarray((steps > min(WIDEST_LEADING, PARAGRAPH_BREAK * quantile(steps, 0.3))) | is_resized)


def _are_indented(rows: Rows) -> Mask:
    """Whether each row but the first opens a paragraph with an indent. A hanging indent follows no full stop."""
    lefts, rights = rows.lefts, rows.rights
    indents = (lefts[1:] - np.append(lefts[2:], np.inf)) / rows.cap_heights[1:]
    is_full = rights[1:] - lefts.min() > RAGGED * (rights.max() - lefts.min())
    stops = [letter in STOPS for letter in rows.survey.letters[rows.places[rows.bounds[1:-1] - 1]].tolist()]
    return np.asarray((indents > FIRST_INDENT[0]) & (indents < FIRST_INDENT[1]) & is_full & stops)
