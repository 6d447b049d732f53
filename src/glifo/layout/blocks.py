"""Gather phrases into blocks, each in one kind of type, and put the blocks in reading order."""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Ints
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.layout.phrases import Phrase, tall_of
from glifo.layout.pitch import fit_pitch, likely_pitches, refine_pitch

KEEPS_PITCH = 0.42  # agreement; proportional type has about 0.1, and type on a grid 0.7 or more
BLOCK_KEEPS_PITCH = 0.52
TELLING_MARKS = 6  # a shorter phrase may keep to a pitch by chance
FEWEST_GRID_MARKS, FEWEST_AMONG_OTHER_TYPE = 9, 20
SAME_PHASE = 0.2 * 2 * np.pi
SAME_SIZE = 1.55  # the ratio of capitals to x-height, with room for rounding
# In tall heights.
NEXT_PARAGRAPH = 4.5
WORD_GAP = 2.0
LARGEST_STRAY = 2.1  # a shade fills its cell
SAME_BASELINE = 0.35
PANE_WIDTH = 14  # anything narrower beside a block is its gutter, or a column of its table
SHARED_ROWS = 0.7


@dataclass(frozen=True)
class Region:
    """A block's phrases, from the top down."""

    phrases: tuple[Phrase, ...]
    box: Box
    pitch: float | None = None
    """None where the type has no grid."""
    phasor: complex = 0
    """Its angle is the phase of the grid, and its length the number of marks that say so."""

    @property
    def mark_count(self) -> int:
        return sum(len(phrase.marks) for phrase in self.phrases)

    def __add__(self, other: "Region") -> "Region":
        box = Box.around((self.box, other.box))
        return Region(self.phrases + other.phrases, box, self.pitch, self.phasor + other.phasor)


@dataclass(frozen=True)
class _Scene:
    """What decides whether two regions are one block."""

    ink: Ink
    dividers: Ints
    """Upright rules."""
    others: Sequence[Phrase]
    """Type of another kind."""

    def continues(self, upper: Region, lower: Region) -> bool:
        """Whether two regions of one pitch, one above or within the other, lie on one grid."""
        left, right = max(upper.box.left, lower.box.left), min(upper.box.right, lower.box.right)
        if left >= right or not self.in_phase(upper, lower):
            return False
        top, bottom = min(upper.box.bottom, lower.box.bottom), max(upper.box.top, lower.box.top)
        between = Box(left, top, right, bottom)
        return top >= bottom or not any(
            len(other.marks) >= TELLING_MARKS and overlaps(other.box, between) for other in self.others
        )

    def in_phase(self, first: Region, second: Region) -> bool:
        return not self.ink.rigid or abs(cmath.phase(first.phasor * second.phasor.conjugate())) < SAME_PHASE

    def beside(self, first: Region, second: Region, tall: float) -> bool:
        """Whether two regions side by side are columns of one block, rather than two panes."""
        left, right = sorted((first, second), key=lambda region: region.box.left)
        top, bottom = max(left.box.top, right.box.top), min(left.box.bottom, right.box.bottom)
        gap = Box(left.box.right, top, right.box.left, bottom)
        narrow = min(region.box.right - region.box.left for region in (left, right)) < PANE_WIDTH * tall
        divided = self.divided(gap, left.box, right.box)
        one_grid = first.pitch is not None and self.in_phase(left, right) and not divided
        if top >= bottom:
            return one_grid and not any(overlaps(other.box, (left + right).box) for other in self.others)
        if any(overlaps(other.box, gap) for other in self.others) or not _share_rows(left, right, tall):
            return False
        return one_grid or (narrow and (first.pitch is not None or not divided))

    def divided(self, gap: Box, left: Box, right: Box) -> bool:
        rules = self.dividers[(self.dividers[:, 0] >= gap.left) & (self.dividers[:, 2] <= gap.right)]
        spanning = (rules[:, 1] <= min(left.top, right.top)) & (rules[:, 3] >= max(left.bottom, right.bottom))
        return bool(spanning.any()) or self.ink.on_different_panels(left, right)


def find_blocks(ink: Ink, phrases: list[Phrase], dividers: Ints) -> list[Region]:
    """Peel off one pitch after another; what keeps to none is proportional, or too short to tell."""
    blocks: list[Region] = []
    while phrases and (grids := _next_grids(ink, phrases, dividers, alone=not blocks)):
        blocks += grids
        taken = {id(phrase) for grid in grids for phrase in grid.phrases}
        phrases = [phrase for phrase in phrases if id(phrase) not in taken]
    scene = _Scene(ink, dividers, [phrase for block in blocks for phrase in block.phrases])
    return reading_order(blocks + _paragraphs(scene, phrases))


def overlaps(first: Box, second: Box) -> bool:
    return (
        first.left < second.right
        and second.left < first.right
        and first.top < second.bottom
        and second.top < first.bottom
    )


def reading_order(regions: list[Region]) -> list[Region]:
    """Cut at every clear band across, then at every clear band down, and so on (Nagy and Seth's XY cut)."""
    for start, end in ((1, 3), (0, 2)):
        regions = sorted(regions, key=lambda region: region.box[start])
        reached = np.maximum.accumulate([region.box[end] for region in regions])
        cuts = [index for index in range(1, len(regions)) if regions[index].box[start] >= reached[index - 1]]
        if cuts:
            parts = (regions[first:last] for first, last in zip([0, *cuts], [*cuts, len(regions)], strict=True))
            return [region for part in parts for region in reading_order(part)]
    return sorted(regions, key=lambda region: region.box.top)


def _next_grids(ink: Ink, phrases: list[Phrase], dividers: Ints, alone: bool) -> list[Region]:
    for rough in likely_pitches(phrases):
        keeping = [phrases[index] for index in np.flatnonzero(fit_pitch(phrases, rough).agreement > KEEPS_PITCH)]
        telling = [phrase for phrase in keeping if len(phrase.marks) >= TELLING_MARKS] or keeping
        if not telling:
            continue
        pitch, tall = refine_pitch(telling, rough), tall_of(telling)
        fit = fit_pitch(phrases, pitch)
        members, others = [], []
        for phrase, agreement, phasor in zip(phrases, fit.agreement.tolist(), fit.phasors.tolist(), strict=True):
            if agreement > KEEPS_PITCH and _same_size(phrase.tall, tall):
                members.append(Region((phrase,), phrase.box, pitch, phasor))
            else:
                others.append(phrase)
        scene = _Scene(ink, dividers, others)
        crowded = not alone or sum(len(phrase.marks) for phrase in others) > FEWEST_AMONG_OTHER_TYPE
        fewest = FEWEST_AMONG_OTHER_TYPE if crowded else FEWEST_GRID_MARKS
        if grids := [region for region in _gather(scene, members, tall) if _is_grid(region, pitch, fewest)]:
            return _adopt_strays(grids, phrases, tall)
    return []


def _gather(scene: _Scene, members: list[Region], tall: float) -> list[Region]:
    """Columns first: two panes must be whole before it can be seen that they are two."""
    columns = _merge(members, scene.continues)
    return _merge(columns, lambda first, second: scene.continues(first, second) or scene.beside(first, second, tall))


def _merge(regions: list[Region], belong_together: Callable[[Region, Region], bool]) -> list[Region]:
    merged: list[Region] = []
    for region in regions:
        while (host := next((i for i in reversed(range(len(merged))) if belong_together(merged[i], region)), -1)) >= 0:
            region = merged.pop(host) + region
        merged.append(region)
    return merged


def _is_grid(region: Region, pitch: float, fewest: int) -> bool:
    pairs = np.array([len(phrase.marks) - 1 for phrase in region.phrases])
    return (
        pairs.sum() + 1 >= fewest
        and fit_pitch(region.phrases, pitch).agreement @ pairs > BLOCK_KEEPS_PITCH * pairs.sum()
    )


def _adopt_strays(grids: list[Region], phrases: list[Phrase], tall: float) -> list[Region]:
    """Ligatures, italics and broken letters hide a phrase's pitch. Within a block, it belongs all the same."""
    blocks: list[Region] = []
    for grid in sorted(grids, key=lambda region: -region.mark_count):
        taken = {id(phrase) for block in blocks for phrase in block.phrases}
        if any(id(phrase) in taken for phrase in grid.phrases):
            continue
        own = {id(phrase) for phrase in grid.phrases}
        reach = Box(*(side + int(margin * tall) for side, margin in zip(grid.box, (-2, -2.5, 2, 2.5), strict=True)))
        members = tuple(
            phrase
            for phrase in phrases
            if id(phrase) in own or (id(phrase) not in taken and _is_stray(phrase, grid.box, reach, tall))
        )
        blocks.append(Region(members, Box.around(phrase.box for phrase in members), grid.pitch, grid.phasor))
    return blocks


def _is_stray(phrase: Phrase, box: Box, reach: Box, tall: float) -> bool:
    if phrase.tall > LARGEST_STRAY * tall:
        return False
    level = box.top < (phrase.box.top + phrase.box.bottom) / 2 < box.bottom
    inside = level and reach.left <= phrase.box.left and phrase.box.right <= reach.right
    return inside or (len(phrase.marks) < TELLING_MARKS and level and overlaps(phrase.box, reach))


def _paragraphs(scene: _Scene, phrases: list[Phrase]) -> list[Region]:
    def one_line(first: Region, second: Region) -> bool:
        left, right = sorted((first, second), key=lambda region: region.box.left)
        last, following = left.phrases[-1], right.phrases[0]
        tall = max(last.tall, following.tall)
        if (
            abs(last.baseline - following.baseline) > SAME_BASELINE * tall
            or right.box.left - left.box.right > 4 * WORD_GAP * tall
        ):
            return False
        band = scene.ink.mask[
            max(int(last.baseline - tall), 0) : int(last.baseline) + 1, left.box.right : right.box.left
        ]
        inked = np.flatnonzero(np.concatenate([[True], band.any(axis=0), [True]]))
        return bool(np.diff(inked).max() < WORD_GAP * tall)

    def next_line(upper: Region, lower: Region) -> bool:
        last, following = upper.phrases[-1], lower.phrases[0]
        step, tall = following.baseline - last.baseline, max(last.tall, following.tall)
        below = following.box.left < last.box.right and last.box.left < lower.box.right
        return below and tall < step < NEXT_PARAGRAPH * tall and _same_size(last.tall, following.tall)

    def one_table(first: Region, second: Region) -> bool:
        talls = tall_of(first.phrases), tall_of(second.phrases)
        return _same_size(*talls) and scene.beside(first, second, max(talls))

    lines = _merge([Region((phrase,), phrase.box) for phrase in phrases], one_line)
    lines.sort(key=lambda line: line.phrases[0].baseline)
    columns = _merge(lines, next_line)
    return _merge(
        columns,
        lambda first, second: (
            first.box.top < second.box.bottom and second.box.top < first.box.bottom and one_table(first, second)
        ),
    )


def _same_size(first: float, second: float) -> bool:
    return max(first, second) <= SAME_SIZE * min(first, second)


def _share_rows(first: Region, second: Region, tall: float) -> bool:
    """Whether, where both have rows, most rows of one of them are rows of the other."""
    ones, others = (np.unique([phrase.baseline for phrase in region.phrases]) for region in (first, second))
    shared = abs(ones[:, None] - others) <= SAME_BASELINE * tall
    margin = SAME_BASELINE * tall
    among_others = (ones >= others[0] - margin) & (ones <= others[-1] + margin)
    among_ones = (others >= ones[0] - margin) & (others <= ones[-1] + margin)
    return bool(
        shared.any()
        and max(shared.any(axis=1).sum() / among_others.sum(), shared.any(axis=0).sum() / among_ones.sum())
        >= SHARED_ROWS
    )
