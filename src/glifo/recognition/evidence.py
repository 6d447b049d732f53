"""What a model saw on a page, before any text is chosen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.blocks import Box, Cell, Ruling
from glifo.detection.view import View
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.layout.grids.lattice import Lattice
from glifo.recognition.model import Model
from glifo.recognition.naming import classify_block
from glifo.recognition.windows import NATURAL_PITCH, Geometry


@dataclass(frozen=True)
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
    windows: Callable[[Ints], Pixels]
    """Place × row × column for some places, as the model's classifier sees them. Most are never needed."""
    cell: Cell | None
    widths: Floats | None = None
    """Of each place's own ink, in its window's pixels, where no cell bounds it."""
    ruling: Ruling | None = None

    @property
    def joined(self) -> Mask:
        """Whether each place follows the one before it with no gap."""
        return np.append(False, (np.diff(self.columns) == 1) & (np.diff(self.rows) == 0))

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


def evidence_of(block: Arrangement, glyphs: Glyphs, view: View, model: Model) -> Evidence:
    own, count = glyphs[block.places], len(block.places)
    if block.cell:  # the lattice knows where a cell lies far better than its one glyph does, and all are cut alike
        centres = Lattice.of(own.centres, block).points_at(block.columns + 1j * block.rows)
        pitches = np.full(count, block.cell.pitch)
        own = replace(own, strips=np.zeros(count, int), centres=centres, advances=pitches, fixed_pitch=np.ones(count))
    (windows, scores), widths = classify_block(own, view.pyramid, model), None
    if not block.cell and isinstance(model.geometry, Geometry):
        widths = (own.boxes[:, 2] - own.boxes[:, 0]) / own.cap_heights * model.geometry.pitch / NATURAL_PITCH
    boxes = view.in_picture(own.boxes)
    return Evidence(
        model.alphabet,
        scores,
        own.certainties,
        boxes,
        block.rows,
        block.columns,
        windows,
        block.cell,
        widths,
        block.ruling,
    )


@dataclass(frozen=True)
class Observation:
    """One page's blocks, in reading order."""

    blocks: tuple[Evidence, ...]
    unread: tuple[Box, ...] = ()
