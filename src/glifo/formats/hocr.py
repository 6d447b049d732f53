"""hOCR 1.2: XHTML whose titles hold boxes and confidences."""

from collections.abc import Iterator
from dataclasses import replace

from glifo import __version__
from glifo.blocks import Box, Line
from glifo.document import Page
from glifo.formats.baselines import baselines, turned
from glifo.formats.format import Format, escape_xml


def _head(name: str) -> str:
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>{escape_xml(name)}</title>
<meta http-equiv="Content-Type" content="text/html;charset=utf-8"/>
<meta name="ocr-system" content="glifo {__version__}"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf"/>
</head>
<body>
"""


def _elements(page: Page, name: str, number: int, *, for_ocrmypdf: bool = False) -> Iterator[str]:
    image = escape_xml('"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"')
    whole = _bbox(Box(0, 0, page.width, page.height))
    yield f'<div class="ocr_page" id="page_{number}" title="image {image}; {whole}; ppageno {number - 1}">\n'
    for block_number, block in enumerate(page.blocks, 1):
        path, box = f"{number}_{block_number}", _bbox(block.box)
        yield f'<div class="ocr_carea" id="block_{path}" title="{box}">\n'
        yield f'<p class="ocr_par" id="par_{path}" title="{box}">\n'
        angle = f"; textangle {block.angle}" if block.angle else ""
        for line_number, (line, (slope, offset)) in enumerate(zip(block.lines, baselines(block), strict=True), 1):
            frame = _without_rise(line, block.angle, slope) if for_ocrmypdf else line.box
            title = f"{_bbox(frame)}; baseline {slope:z.4f} {round(offset)}{angle}"
            yield f'<span class="ocr_line" id="line_{path}_{line_number}" title="{title}">'
            for word_number, word in enumerate(line.words, 1):
                yield (
                    f'{" " * word.glyphs[0].spaces_before}<span class="ocrx_word" '
                    f'id="word_{path}_{line_number}_{word_number}" '
                    f'title="{_bbox(word.box)}; x_wconf {int(100 * word.confidence)}">{escape_xml(word.text)}</span>'
                )
            yield "</span>\n"
        yield "</p>\n</div>\n"
    yield "</div>\n"


def _without_rise(line: Line, angle: int, slope: float) -> Box:
    """The line's box, with its top lowered to where its tallest glyph would reach at its start."""
    frame, boxes = turned(line.box, -angle), (turned(glyph.box, -angle) for glyph in line.glyphs)
    top = round(min(box.top - slope * (box.left - frame.left) for box in boxes))
    return turned(frame._replace(top=min(max(top, frame.top), frame.bottom - 1)), angle)


def _bbox(box: Box) -> str:
    return f"bbox {box.left} {box.top} {box.right} {box.bottom}"


FORMAT = Format(".hocr", lambda *page: "".join(_elements(*page)), head=_head, tail="</body>\n</html>\n")

FOR_OCRMYPDF = replace(FORMAT, page=lambda *page: "".join(_elements(*page, for_ocrmypdf=True)))
"""OCRmyPDF sizes its type from the baseline's start to the top of the box, which is far too much for a rising line."""
