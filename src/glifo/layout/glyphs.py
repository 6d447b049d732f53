"""Glyphs that have been read, before they are laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask


class Finder(IntEnum):
    """What vouches for a glyph's place, as bits."""

    LINE = 1
    GRID = 2


@dataclass(frozen=True)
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
    scores: Floats
    """Glyph × class: natural logarithms of probabilities."""

    def __len__(self) -> int:
        return len(self.strips)

    def __getitem__(self, chosen: Ints | Mask) -> "Glyphs":
        places = np.arange(len(self))[chosen]
        part = Glyphs(*(getattr(self, field.name).take(places, axis=0) for field in fields(self)))
        # Finding these again would take a pass over all the scores.
        vars(part).update({name: vars(self)[name][places] for name in vars(self).keys() & {"classes", "confidences"}})
        return part

    def with_scores(self, chosen: Ints | Mask, scores: Floats) -> "Glyphs":
        return replace(replace(self, scores=self.scores[:, :0])[chosen], scores=scores)

    @cached_property
    def cap_heights(self) -> Floats:
        return np.asarray(abs(self.downs))

    @cached_property
    def gaps(self) -> Floats:
        """From the cell of the glyph before, in cap heights. It means nothing for the first of a strip."""
        steps = abs(np.diff(self.centres, prepend=self.centres[:1]))
        return np.asarray((steps - (self.advances + np.roll(self.advances, 1)) / 2) / self.cap_heights)

    @cached_property
    def words(self) -> Ints:
        """The number of each one's word, from 0."""
        return np.asarray(np.cumsum((self.spaced > 0.5) | (np.diff(self.strips, prepend=-1) != 0)) - 1)

    @cached_property
    def classes(self) -> Ints:
        return np.asarray(self.scores.argmax(axis=1))

    @cached_property
    def confidences(self) -> Floats:
        return np.exp(self.scores[np.arange(len(self)), self.classes])

    @classmethod
    def joined(cls, parts: Sequence["Glyphs"]) -> "Glyphs":
        """The strips of each part are numbered on from those of the one before."""
        _, *others = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls))
        starts = np.cumsum([0, *(part.strips.max(initial=-1) + 1 for part in parts)])
        return cls(np.concatenate([part.strips + start for part, start in zip(parts, starts, strict=False)]), *others)
