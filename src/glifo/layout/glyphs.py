"""Glyphs that have been read, before they are laid out."""

from collections.abc import Sequence
from dataclasses import fields
from enum import IntEnum
from functools import cached_property

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.layout.scores import Scores
from glifo.numerics import changes, differences, numbered_on, preceding
from glifo.records import record


class Finder(IntEnum):
    """What vouches for a glyph's place, as bits."""

    LINE = 1
    GRID = 2


@record
class Glyphs:
    """Every array has an entry for each glyph. Those of one strip follow each other from left to right."""

    strips: Ints
    centres: Array
    """Of the cell, halfway up the capitals: x + iy in the picture."""
    downs: Array
    """The step from the top of its capitals to its baseline, likewise."""
    framings: Floats
    """The cap height for which its strip was cut."""
    advances: Floats
    boxes: Floats
    """Glyph × (left, top, right, bottom) of its ink."""
    spaced: Floats
    """The probability that it starts a word,"""
    fixed_pitch: Floats
    """that its type has a fixed pitch,"""
    upside_down: Floats
    """and that it stands on its head."""
    light: Mask
    line_odds: Floats
    centre_odds: Floats
    """Log odds: the detector's that its strip holds text, and the line network's that a glyph is centred here."""
    contrasts: Floats
    """The range of grey levels about its centre."""
    finders: Ints
    certainties: Floats
    """The probability that it is a glyph, and that no glyph or space is wrongly put or left out beside it."""
    scores: Scores

    def __len__(self) -> int:
        return len(self.strips)

    def __getitem__(self, chosen: Ints | Mask) -> "Glyphs":
        places = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        arrays = {name: getattr(self, name).take(places, axis=0) for name in _ARRAYS}
        return Glyphs(**arrays, scores=self.scores[places])

    @cached_property
    def cap_heights(self) -> Floats:
        return np.asarray(abs(self.downs))

    @cached_property
    def gaps(self) -> Floats:
        """From the cell of the glyph before, in cap heights. It means nothing for the first of a strip."""
        steps = abs(differences(self.centres))
        return np.asarray((steps - (self.advances + preceding(self.advances)) / 2) / self.cap_heights)

    @cached_property
    def words(self) -> Ints:
        """The number of each one's word, from 0."""
        return np.asarray(((self.spaced > 0.5) | changes(self.strips)).cumsum() - 1)

    @property
    def classes(self) -> Ints:
        return self.scores.classes

    @property
    def confidences(self) -> Floats:
        return self.scores.confidences

    @classmethod
    def joined(cls, parts: Sequence["Glyphs"]) -> "Glyphs":
        """The strips of each part are numbered on from those of the one before."""
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
        arrays["strips"] = numbered_on([part.strips for part in parts])
        return cls(**arrays, scores=Scores.joined([part.scores for part in parts]))


_ARRAYS = [field.name for field in fields(Glyphs) if field.type is not Scores]
