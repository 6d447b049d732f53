"""What a model saw on a page, before any text is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.blocks import Box, Cell, Ruling
from glifo.detection.view import View
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.layout.grids.lattice import Lattice
from glifo.numerics import changes, differences, spans_of
from glifo.recognition.model import Model
from glifo.recognition.naming import classify_blocks
from glifo.recognition.windows import NATURAL_PITCH, Cutter, Geometry
from glifo.records import record


@record
class Evidence:
    """The inked places of one block, in reading order. Every array has an entry for each place."""

    alphabet: tuple[str, ...]
    scores: Floats
    """Place × alphabet: natural logarithms of probabilities. A place whose best text is blank holds no glyph."""
    certainties: Floats
    """The probability that nothing is wrong with the place but perhaps the choice among its likeliest classes."""
    boxes: Ints
    """Place × (left, top, right, bottom), in the user's picture."""
    rows: Ints
    """The line of each place. Blank lines are counted, so numbers may be skipped."""
    columns: Ints
    """Its character position in the line. Spaces are counted, with or without a grid."""
    windows: Cutter
    """Place × row × column for some places, as the model's classifier sees them. Most are never needed."""
    cell: Cell | None
    widths: Floats | None = None
    """Of each place's own ink, in its window's pixels, where no cell bounds it."""
    ruling: Ruling | None = None

    @cached_property
    def classes(self) -> Ints:
        """The likeliest of each place."""
        return np.asarray(self.scores.argmax(axis=1))

    @cached_property
    def best_scores(self) -> Floats:
        return self.scores[np.arange(len(self.scores)), self.classes]

    @cached_property
    def joined(self) -> Mask:
        """Whether each place follows the one before it with no gap."""
        return np.asarray((differences(self.columns) == 1) & ~changes(self.rows))

    def only(self, kept: Ints | Mask) -> "Evidence":
        places = np.arange(len(self.rows))[kept]
        return replace(
            self,
            scores=self.scores[kept],
            certainties=self.certainties[kept],
            boxes=self.boxes[kept],
            rows=self.rows[kept],
            columns=self.columns[kept],
            windows=lambda chosen: self.windows(places[chosen]),
            widths=None if self.widths is None else self.widths[kept],
        )


def evidence_of(
    blocks: Sequence[Arrangement], glyphs: Glyphs, view: View, model: Model
) -> tuple[list[Evidence], Cutter]:
    """That of each block, and the windows of all their places, numbered through the page."""
    spans = spans_of(len(block.places) for block in blocks)
    glyphs = _laid_out(glyphs, blocks, spans)
    windows, scores = classify_blocks(glyphs, spans, view.pyramid, model)
    boxes, widths = view.in_picture(glyphs.boxes), None
    if isinstance(model.geometry, Geometry):
        widths = (glyphs.boxes[:, 2] - glyphs.boxes[:, 0]) / glyphs.cap_heights * model.geometry.pitch / NATURAL_PITCH

    def of_block(block: Arrangement, span: slice) -> Evidence:
        return Evidence(
            model.alphabet,
            scores[span],
            glyphs.certainties[span],
            boxes[span],
            block.rows,
            block.columns,
            lambda places: windows(places + span.start),
            block.cell,
            None if block.cell or widths is None else widths[span],
            block.ruling,
        )

    return list(map(of_block, blocks, spans)), windows


def _laid_out(glyphs: Glyphs, blocks: Sequence[Arrangement], spans: Sequence[slice]) -> Glyphs:
    """In reading order. A grid is one strip, since it knows where a cell lies far better than its one glyph does."""
    glyphs = glyphs[np.concatenate([block.places for block in blocks])]  # a fresh copy, and so free to change
    for strip, (block, own) in enumerate(zip(blocks, spans, strict=True), glyphs.strips.max() + 1):
        if block.cell:
            glyphs.centres[own] = Lattice.of(glyphs.centres[own], block).own_points
            glyphs.strips[own], glyphs.advances[own], glyphs.fixed_pitch[own] = strip, block.cell.pitch, 1
    return glyphs


@record
class Observation:
    """One page's blocks, in reading order."""

    blocks: tuple[Evidence, ...]
    unread: tuple[Box, ...] = ()
