"""Tesseract's table: a row for each page, block, paragraph, line and word. A block is one paragraph."""

from collections.abc import Iterator

from glifo.blocks import Box
from glifo.document import Page
from glifo.formats.format import Format

_COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text"
_LEVELS = 5


def _rows(page: Page, number: int) -> Iterator[str]:
    yield _row((number,), Box(0, 0, page.width, page.height))
    for block_number, block in enumerate(page.blocks, 1):
        yield _row((number, block_number), box := block.box)
        yield _row((number, block_number, 1), box)
        for line_number, line in enumerate(block.lines, 1):
            path = (number, block_number, 1, line_number)
            yield _row(path, line.box)
            for word_number, word in enumerate(line.words, 1):
                # Nothing is quoted, so a tab or line end that a model was taught as text becomes a space.
                text = " ".join(word.text.split())
                yield _row((*path, word_number), word.box, f"{100 * word.confidence:.6f}", text)


def _row(path: tuple[int, ...], box: Box, confidence: str = "-1", text: str = "") -> str:
    counters = "\t".join(map(str, path)) + "\t0" * (_LEVELS - len(path))
    return f"{len(path)}\t{counters}\t{box.left}\t{box.top}\t{box.width}\t{box.height}\t{confidence}\t{text}\n"


FORMAT = Format(
    ".tsv",
    lambda page, name, number: "".join(_rows(page, number)),
    head=lambda name: _COLUMNS.replace(" ", "\t") + "\n",
)
