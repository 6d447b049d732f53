"""CommonMark, with GitHub's tables: headings, paragraphs, tables, and fenced code for text on a grid."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median

from glifo.blocks import Block, Line, Table
from glifo.document import Page
from glifo.document.tables import tables_in
from glifo.formats.baselines import turned
from glifo.formats.format import Format
from glifo.layout.numbering import MARKER

HEADINGS = (1.6, 1.3, 1.14)  # the least size of each level, against the body's
HEADING_LINES = 3
WRAPPED = 0.7  # of the widest line: a shorter one ends its paragraph, unless the next word had no room
FEWEST_WORDS = 4  # in the widest line of a paragraph; a menu has fewer

_TALL = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl0123456789БГДЖЗИЛПФЧШЭЮЯΓΔΘΛΞΠΣΦΨΩ")
_SHORT, _X_HEIGHT = frozenset("acemnorsuvwxzавгежзиклмнопстхчшыьэюяαεικνοπστυω"), 0.72

_SECTION = re.compile(r"\d{1,2}(\.\d{1,2})+\.? +[^\W\d].{0,60}\w")
_INLINE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_OPENING = re.compile(r"^\d+(?=[.)]( |$))|^(?=[-+#>=:])")  # the place for a backslash


def _page(page: Page, name: str, number: int) -> str:
    sizes = list(map(_size, page.blocks))
    known = [size for size, block in zip(sizes, page.blocks, strict=True) if size for _ in block.text]
    body = median(known) if known else 1.0
    parts = (part for block, size in zip(page.blocks, sizes, strict=True) for part in _parts(block, size / body))
    return "\n".join(f"{part}\n" for part in parts)


def _size(block: Block) -> float:
    """The height of its capitals, or 0 if no letter tells it."""
    angle = block.angle
    heights = [
        turned(glyph.box, angle).height / (_X_HEIGHT if glyph.text in _SHORT else 1)
        for line in block.lines
        for glyph in line.glyphs
        if glyph.text in _TALL or glyph.text in _SHORT
    ]
    return fmean(heights) if len(heights) > 2 else 0


def _parts(block: Block, size: float) -> Iterator[str]:
    if _is_heading(block, size):
        level = 1 + sum(size < least for least in HEADINGS)
        yield "#" * level + " " + re.sub("#(?=#*$)", r"\\#", _escaped(_joined(block.lines)))
    elif block.cell or block.ruling:
        done = 0
        for span, table in tables_in(block):
            yield from _code(block.lines[done : span.start])
            yield _table(table)
            done = span.stop
        yield from _code(block.lines[done:])
    else:
        for lines in _paragraphs(block):
            yield _OPENING.sub(r"\g<0>\\", _escaped(_joined(lines)), 1)


def _is_heading(block: Block, size: float) -> bool:
    if block.ruling or len(block.lines) > (1 if block.cell else HEADING_LINES):
        return False
    return size > HEADINGS[-1] or (size > 1 and not block.cell and bool(_SECTION.fullmatch(block.text)))


def _code(lines: Sequence[Line]) -> Iterator[str]:
    if text := textwrap.dedent(Block(tuple(lines)).text).strip("\n"):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        yield f"{fence}\n{text}\n{fence}"


def _table(table: Table) -> str:
    rows = [list(map(_escaped, row)) for row in table.rows]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _paragraphs(block: Block) -> Iterator[Sequence[Line]]:
    """A block's lines, parted where one was ended on purpose: in a list, an address or a form."""
    lines, angle = block.lines, block.angle
    boxes = [turned(line.box, -angle) for line in lines]
    left, right = min(box.left for box in boxes), max(box.right for box in boxes)
    is_narrow = max(len(line.words) for line in lines) < FEWEST_WORDS
    is_marked = [bool(MARKER.fullmatch(line.words[0].text)) and len(line.words) > 1 for line in lines]

    def starts_anew(index: int) -> bool:
        above, first, end = lines[index - 1].text, lines[index].words[0], boxes[index - 1].right
        if is_marked[index] and (any(is_marked[:index]) or above.endswith((".", ":")) or first.text == "•"):
            return True
        has_value = "  " in above.strip() or "  " in lines[index].text.strip()
        had_room = end - left < WRAPPED * (right - left) and end + turned(first.box, -angle).width < right
        return had_room or ((is_narrow or has_value) and not first.text[0].islower())

    starts = [0, *filter(starts_anew, range(1, len(lines))), len(lines)]
    return (lines[start:stop] for start, stop in pairwise(starts))


def _joined(lines: Sequence[Line]) -> str:
    """A hyphen at a line's end stays, since only a dictionary could tell `well-known` from `weath-ered`."""
    return re.sub(r"(?<=\w-)\n", "", "\n".join(line.text.strip() for line in lines))


def _escaped(text: str) -> str:
    text = _INLINE.sub(r"\\\g<0>", " ".join(text.split()))
    return text.replace("$", r"\$") if text.count("$") > 1 else text  # two would enclose mathematics on GitHub


FORMAT = Format(".md", _page, between="\n", keeps_empty_pages=False)
