"""Margins: what stands beside a page's main text in another type, such as the edge of the page that lay under it."""

from collections.abc import Sequence

import numpy as np

from glifo.arrays import Mask
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.recognition.lesson import Lesson

SAME_TYPE = 0.12  # the share by which the cap height and the pitch of the main text may vary
LEGIBLE = 0.9  # the mean confidence of a block of it. Holes and staples may well have its size


def in_margins(blocks: Sequence[Arrangement], glyphs: Glyphs) -> Mask:
    """Which blocks lie wholly to the left or the right of the main text. None do unless that is most of the page."""
    if not blocks:
        return np.zeros(0, bool)
    parts = [glyphs[block.places] for block in blocks]
    types = np.array(
        [
            (np.median(part.cap_heights), block.cell.pitch if block.cell else 0)
            for block, part in zip(blocks, parts, strict=True)
        ]
    )
    sure = np.array([np.count_nonzero(part.confidences > LEGIBLE) for part in parts])
    is_main = np.isclose(types, types[sure.argmax()], rtol=SAME_TYPE).all(axis=1)
    is_main &= np.array([part.confidences.mean() > LEGIBLE for part in parts]) | (sure == sure.max())
    lefts, rights = np.array([(part.boxes[:, 0].min(), part.boxes[:, 2].max()) for part in parts]).T
    is_beside = (rights < lefts[is_main].min()) | (lefts > rights[is_main].max())
    return np.asarray(is_beside & (2 * sure[is_main].sum() > sure.sum()))


def without_margins(blocks: list[Arrangement], glyphs: Glyphs, lessons: Sequence[Lesson]) -> list[Arrangement]:
    """If some transcript left the margins of its page out, and none had them."""
    if {lesson.has_margins for lesson in lessons} - {None} != {False}:
        return blocks
    return [block for block, is_beside in zip(blocks, in_margins(blocks, glyphs), strict=True) if not is_beside]
