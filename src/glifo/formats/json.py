"""Everything that a Page holds, as docs/result.schema.json describes it."""

import json
from functools import lru_cache

from glifo.blocks import Glyph, Line
from glifo.document import Page
from glifo.formats.format import Format

_dump = json.JSONEncoder(ensure_ascii=False).encode
_quote = lru_cache(4096)(_dump)


def _page(page: Page, name: str, number: int) -> str:
    fields = {
        "source": name,
        "number": page.number,
        "width": page.width,
        "height": page.height,
        "text": page.text,
        "blocks": [{"box": block.box, "cell": block.cell and block.cell._asdict()} for block in page.blocks],
        "tables": [table._asdict() for table in page.tables],
        "unread": page.unread,
    }
    lines = (_line(line, index) for index, block in enumerate(page.blocks) for line in block.lines)
    return _extend(fields, "lines", ",".join(lines))


def _line(line: Line, block: int) -> str:
    fields = {
        "text": line.text,
        "box": line.box,
        "block": block,
        "blank_lines_before": line.blank_lines_before,
        "passed": line.passed,
        "repairs": [repair._asdict() for repair in line.repairs],
    }
    return _extend(fields, "glyphs", ",".join(map(_glyph, line.glyphs)))


def _glyph(glyph: Glyph) -> str:
    """Written out directly, which takes a third of the time that building and encoding a dict does."""
    text, (left, top, right, bottom), confidence, doubtful, alternatives, spaces = glyph
    others = ", ".join([f'{{"text": {_quote(other)}, "confidence": {share:.6f}}}' for other, share in alternatives])
    return (
        f'\n{{"text": {_quote(text)}, "box": [{left}, {top}, {right}, {bottom}], "confidence": {confidence:.6f}, '
        f'"doubtful": {"true" if doubtful else "false"}, "alternatives": [{others}], "spaces_before": {spaces}}}'
    )


def _extend(fields: dict[str, object], key: str, items: str) -> str:
    """An object of the fields, and last a list of items that are JSON already."""
    return f'\n{_dump(fields).removesuffix("}")}, "{key}": [{items}]}}'


FORMAT = Format(".json", _page, head=lambda name: '{"pages": [', between=",", tail="\n]}\n")
