"""Find machine-readable zones on a whole page, where layout may have parted their lines or joined other text on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.constraints.mrz import LENGTHS, SPARE_GLYPHS, find_zones
from glifo.recognition.decoding.draft import Draft
from glifo.recognition.evidence import Evidence

PARTING_SPACES = 2  # as between the columns of a table; a zone has no spaces, but a glyph may be lost
MAX_LINE_STEP = 0.25  # between the centres of a zone's lines, as a share of their length; a card's is about 0.06


@dataclass(frozen=True)
class _Phrase:
    """A stretch of a line, between wide gaps."""

    block: int
    places: Ints
    text: str
    ends: Floats
    """The centres of its first and last glyphs: 2 × (x, y)."""

    def adjoins(self, other: "_Phrase") -> bool:
        step = np.linalg.norm((self.ends - other.ends).mean(axis=0))
        return bool(step <= MAX_LINE_STEP * np.linalg.norm(self.ends[1] - self.ends[0]))


def gather_zones(blocks: list[Evidence]) -> Iterator[Evidence]:
    """The same places, with each zone as a block of its own where its last line was."""
    zones = sorted(_zones(blocks), key=lambda zone: (zone[-1].block, zone[-1].places[0]))
    others = [np.ones(len(block.rows), bool) for block in blocks]
    for phrase in (phrase for zone in zones for phrase in zone):
        others[phrase.block][phrase.places] = False
    for number, (block, rest) in enumerate(zip(blocks, others, strict=True)):
        for zone in (zone for zone in zones if zone[-1].block == number):
            above = block.rows <= block.rows[zone[-1].places[0]]
            yield block.only(rest & above)
            yield _stacked([blocks[phrase.block].only(phrase.places) for phrase in zone])
            rest[above] = False
        yield block if rest.all() else block.only(rest)


def _zones(blocks: list[Evidence]) -> Iterator[list[_Phrase]]:
    stacks: list[list[_Phrase]] = []
    for phrase in (phrase for number, block in enumerate(blocks) for phrase in _phrases(number, block)):
        if stack := next((stack for stack in stacks if stack[-1].adjoins(phrase)), None):
            stack.append(phrase)
        else:
            stacks.append([phrase])
    for stack in stacks:
        for zone in find_zones([phrase.text for phrase in stack]):
            yield stack[zone.first : zone.first + len(zone.patterns)]


def _phrases(number: int, block: Evidence) -> Iterator[_Phrase]:
    """Those that are as long as a line of a zone."""
    draft = Draft.of(block)
    for line in draft.lines:
        inked = line.start + np.flatnonzero(draft.inked[line])
        for glyphs in np.split(inked, np.flatnonzero(np.diff(block.columns[inked]) > PARTING_SPACES) + 1):
            text = "".join(draft.options[choice] for choice in draft.choices[glyphs])
            if any(abs(len(text) - length) <= SPARE_GLYPHS for length in LENGTHS):
                ends = block.boxes[glyphs[[0, -1]]].reshape(2, 2, 2).mean(axis=1)
                yield _Phrase(number, np.arange(glyphs[0], glyphs[-1] + 1), text, ends)


def _stacked(lines: list[Evidence]) -> Evidence:
    """One block of these lines, flush left."""
    return replace(
        lines[-1],
        scores=np.concatenate([line.scores for line in lines]),
        certainties=np.concatenate([line.certainties for line in lines]),
        boxes=np.concatenate([line.boxes for line in lines]),
        rows=np.repeat(np.arange(len(lines)), [len(line.rows) for line in lines]),
        columns=np.concatenate([line.columns - line.columns[0] for line in lines]),
        windows=lambda places: np.concatenate([line.windows(np.arange(len(line.rows))) for line in lines])[places],
        widths=None,
    )
