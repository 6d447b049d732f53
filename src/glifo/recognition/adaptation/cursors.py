"""A terminal's cursor looks like a glyph, and is no part of the text."""

from glifo.numerics import following, preceding
from glifo.recognition.alphabets import texts_of
from glifo.recognition.evidence import Evidence

PROMPTS, CURSORS = tuple("$#>:%"), tuple("_▄")


def without_cursor(block: Evidence) -> Evidence:
    """A solid cell by itself is a cursor, and so is an underscore at the very end, after a prompt or a space."""
    if not block.cell or len(block.rows) < 2:
        return block
    texts, joined = texts_of(block.alphabet)[block.classes], block.joined
    solid = texts == "█"
    cursor = solid & ~(joined & preceding(solid)) & ~following(joined & solid)
    cursor[-1] |= texts[-1] in CURSORS and (not joined[-1] or texts[-2] in PROMPTS) and texts[-1] not in texts[-3:-1]
    return block.only(~cursor) if cursor.any() else block
