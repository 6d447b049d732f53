"""What layout gives: which glyphs form a block, and where each stands in it."""

from dataclasses import replace

from glifo.arrays import Ints, Mask
from glifo.blocks import Cell, Ruling
from glifo.records import record


@record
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

    def only(self, kept: Ints | Mask | slice) -> "Arrangement":
        return replace(self, places=self.places[kept], rows=self.rows[kept], columns=self.columns[kept])
