"""From what a model saw to text, with a confidence for every glyph."""

import gc
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import repeat
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.blocks import UNKNOWN, Alternative, Block, Box, Glyph, Line, Repair
from glifo.numerics import differences, run_starts
from glifo.recognition.decoding.draft import Draft, are_glyphs, are_spaces
from glifo.recognition.evidence import Evidence

if TYPE_CHECKING:
    from glifo.constraints import Constraints

Named = TypeVar("Named", Box, Glyph)

SURE = 0.98
"""A glyph with less confidence is doubtful. Chosen so that the doubtful hold nine errors in ten."""

SURELY_EMPTY = 0.8  # a place that gives no glyph, with less confidence than this, puts its neighbour in doubt
MAX_ALTERNATIVES = 3
LEAST_ALTERNATIVE = 0.001


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A page's many new tuples would set off Python's garbage collector over and over, and none is garbage."""
    with ExitStack() as stack:
        if gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        yield


def decode_page(
    blocks: Iterable[Evidence], constraints: "Constraints | None" = None
) -> tuple[tuple[Block, ...], tuple[Box, ...]]:
    """The blocks that hold text, and the boxes of the lines that the constraints left out whole."""
    decoded, left_out = [], []
    for evidence in constraints.regroup(blocks) if constraints else blocks:
        draft = _draft(evidence, constraints)
        decoded.append(_block(draft, evidence))
        if constraints:
            kept = are_glyphs(draft.options)[draft.choices]
            left_out += [evidence.boxes[line] for line in draft.lines if not kept[line.start : line.stop].any()]
    return tuple(filter(None, decoded)), tuple(Box.around(map(Box._make, boxes.tolist())) for boxes in left_out)


def decode(evidence: Evidence, constraints: "Constraints | None" = None) -> Block | None:
    """The likeliest text of one block that fits the constraints; None if no place holds a glyph."""
    return _block(_draft(evidence, constraints), evidence)


def _draft(evidence: Evidence, constraints: "Constraints | None") -> Draft:
    draft = Draft.of(evidence)
    return constraints.apply(draft) if constraints and draft.lines else draft


def _block(draft: Draft, evidence: Evidence) -> Block | None:
    is_glyph = are_glyphs(draft.options)
    in_line = np.full(len(draft.choices), -1)
    for number, line in enumerate(draft.lines):
        in_line[line.start : line.stop] = number
    places = np.flatnonzero(is_glyph[draft.choices] & (in_line >= 0))
    if not places.size:
        return None

    starts = run_starts(in_line[places])
    lines = [draft.lines[number] for number in in_line[places[starts]]]
    glyphs = _glyphs(draft, evidence, places, _spaces(draft, places, starts, lines), is_glyph)
    rows = evidence.rows[places[starts]]
    blank_lines = np.maximum(differences(rows) - 1, 0).tolist()
    decoded = (
        Line(glyphs[start:end], blanks, draft.passed.get(line), _repairs(draft, evidence.boxes, line))
        for line, start, end, blanks in zip(lines, starts, [*starts[1:], None], blank_lines, strict=True)
    )
    return Block(tuple(decoded), evidence.cell, evidence.ruling)


def _glyphs(draft: Draft, evidence: Evidence, places: Ints, spaces: Ints, is_glyph: Mask) -> tuple[Glyph, ...]:
    choices = draft.choices[places]
    shares = np.minimum(np.exp(draft.beliefs[places, choices]), 1)
    confidences = shares * evidence.certainties[places]
    doubtful = (confidences < SURE) | draft.suspect[places] | _beside_lost(draft, evidence, places, is_glyph)
    if UNKNOWN in draft.options:
        doubtful |= choices == draft.options.index(UNKNOWN)
    texts = [draft.options[choice] for choice in choices.tolist()]
    boxes, alternatives = _made(Box, *evidence.boxes[places].T.tolist()), _alternatives(draft, places, shares)
    with _without_collecting():
        return tuple(_made(Glyph, texts, boxes, confidences.tolist(), doubtful.tolist(), alternatives, spaces.tolist()))


def _made(kind: type[Named], *fields: Iterable[object]) -> Iterator[Named]:
    """Named tuples, without the call into Python that their constructors make for each."""
    return map(tuple.__new__, repeat(kind), zip(*fields, strict=True))


def _spaces(draft: Draft, places: Ints, starts: Ints, lines: list[range]) -> Ints:
    """Before each glyph. The least indented line starts at the margin."""
    blanks = are_spaces(draft.options)[draft.choices]
    so_far = np.cumsum(draft.gaps + blanks)
    spaces = differences(so_far[places])
    firsts = [line.start for line in lines]
    indents = so_far[places[starts]] - so_far[firsts] + draft.gaps[firsts] + blanks[firsts]
    spaces[starts] = indents - indents.min()
    return spaces


def _beside_lost(draft: Draft, evidence: Evidence, places: Ints, is_glyph: Mask) -> Mask:
    """The nearest glyph to each place that gave none but may hold one, as it does where a constraint left ink out."""
    beside = np.zeros(len(places), bool)
    if not len(empty := np.flatnonzero(~is_glyph[draft.choices])):
        return beside
    emptiness = np.exp(draft.beliefs[np.ix_(empty, ~is_glyph)]).sum(axis=1)
    lost = empty[draft.inked[empty] | (emptiness < SURELY_EMPTY)]
    sides = np.clip(np.searchsorted(places, lost) + np.array([[-1], [0]]), 0, len(places) - 1)
    in_row = evidence.rows[places[sides]] == evidence.rows[lost]
    distances = np.where(in_row, abs(evidence.columns[places[sides]] - evidence.columns[lost]), np.inf)
    beside[np.where(distances[0] <= distances[1], *sides)[in_row.any(axis=0)]] = True
    return beside


def _alternatives(draft: Draft, places: Ints, confidences: Floats) -> list[tuple[Alternative, ...]]:
    alternatives: list[tuple[Alternative, ...]] = [()] * len(places)
    unsure = np.flatnonzero(confidences <= 1 - LEAST_ALTERNATIVE)
    beliefs = draft.beliefs[places[unsure]]
    beliefs[np.arange(len(unsure)), draft.choices[places[unsure]]] = -np.inf
    rows, options = np.divmod((beliefs.ravel() >= math.log(LEAST_ALTERNATIVE)).nonzero()[0], len(draft.options))
    shares = np.exp(beliefs[rows, options])
    order = np.argsort(-shares, kind="stable")
    for glyph, option, share in zip(*(part[order].tolist() for part in (unsure[rows], options, shares)), strict=True):
        if len(alternatives[glyph]) < MAX_ALTERNATIVES:
            alternatives[glyph] += (Alternative(draft.options[option], min(share, 1.0)),)
    return alternatives


def _repairs(draft: Draft, boxes: Ints, line: range) -> tuple[Repair, ...]:
    return tuple(
        Repair(draft.options[before], draft.options[draft.choices[place]], Box(*boxes[place].tolist()))
        for place, before in sorted(draft.repaired.items())
        if place in line
    )
