"""What layout gives: which glyphs form a block, and where each stands in it."""

from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Ints, Mask
from glifo.blocks import Cell, Ruling


@dataclass(frozen=True)
class Arrangement:
    """Every array has an entry for each of the block's glyphs, in reading order."""

    places: Ints
    """Among the page's glyphs."""
    rows: Ints
    """Blank lines are counted, so numbers may be skipped."""
    columns: Ints
    """Spaces are counted, with or without a grid."""
    cell: Cell | None = None
    ruling: Ruling | None = None

    def only(self, kept: Ints | Mask) -> "Arrangement":
        return replace(self, places=self.places[kept], rows=self.rows[kept], columns=self.columns[kept])

    def including(self, places: Ints, rows: Ints, columns: Ints) -> "Arrangement":
        rows, columns = np.append(self.rows, rows), np.append(self.columns, columns)
        order = np.lexsort((columns, rows))
        return Arrangement(np.append(self.places, places), rows, columns - columns.min(initial=0), self.cell).only(
            order
        )
