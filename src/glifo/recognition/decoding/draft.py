"""A block's reading while it is being decided."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import differences, run_starts
from glifo.recognition.evidence import Evidence

SPACE_OR_NOTHING = (" ", "")


@dataclass
class Draft:
    """Constraints revise it in place, line by line. Arrays have an entry for each place of the evidence."""

    options: tuple[str, ...]
    """What a place may add to its line: a glyph's text, a space or nothing."""
    beliefs: Floats
    """Place × option: natural logarithms of probabilities."""
    choices: Ints
    gaps: Ints
    """The spaces before each place."""
    lines: list[range]
    """The places of each line that holds a glyph."""
    inked: Mask
    """Places where the ink alone, without constraints, is likeliest to be a glyph."""
    suspect: Mask
    """Places in a line that cannot be made to fit."""
    passed: dict[range, bool] = field(default_factory=dict)
    repaired: dict[int, int] = field(default_factory=dict)
    """The choice that each repaired place had before."""

    @classmethod
    def of(cls, evidence: Evidence) -> "Draft":
        """The likeliest text of each place by itself."""
        options = _options(evidence.alphabet, " " if evidence.cell else "")  # an empty cell keeps its room
        choices = evidence.classes.copy()
        inked = are_glyphs(options)[choices]
        glyphs = np.flatnonzero(inked)
        # Dirt before a line's first glyph, or after its last, is no part of it.
        breaks = [*run_starts(evidence.rows[glyphs]).tolist(), len(glyphs)]
        lines = [range(glyphs[start], glyphs[end - 1] + 1) for start, end in pairwise(breaks)]
        columns = evidence.columns.astype(np.int64)
        gaps = np.maximum(differences(columns) - 1, 0)
        if starts := [line.start for line in lines]:
            gaps[starts] = columns[starts] - columns[starts].min()
        return cls(options, evidence.scores, choices, gaps, lines, inked, np.zeros(len(choices), bool))

    def pieces(self, line: range) -> list[str]:
        return [" " * self.gaps[place] + self.options[self.choices[place]] for place in line]


@lru_cache(16)
def _options(alphabet: tuple[str, ...], blank: str) -> tuple[str, ...]:
    return tuple(text or blank for text in alphabet)


@lru_cache(16)
def are_glyphs(options: tuple[str, ...]) -> Mask:
    return _shared([text not in SPACE_OR_NOTHING for text in options])


@lru_cache(16)
def are_spaces(options: tuple[str, ...]) -> Mask:
    return _shared([text == " " for text in options])


def _shared(marks: list[bool]) -> Mask:
    mask = np.array(marks)
    mask.flags.writeable = False
    return mask
