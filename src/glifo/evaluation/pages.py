"""Whole pages: read them, and align the text with the transcript by edit distance."""

import re
import textwrap
import unicodedata
from collections import Counter

import cv2
from rapidfuzz.distance import LCSseq, Levenshtein

from glifo.arrays import Pixels
from glifo.blocks import Box, Glyph
from glifo.evaluation.doubts import count_doubts
from glifo.evaluation.results import MAX_MISTAKES, Evaluation, Mistake, PageCounts
from glifo.reading import read
from glifo.recognition.model import Model
from glifo.teaching.transcripts import Page

EXCERPT_REACH = 3  # a mistake's picture reaches this many glyph heights to either side
PICTURE_HEIGHT = 48
FRAME_COLOUR = (230, 40, 40)


def evaluate_page(page: Page, model: Model) -> Evaluation:
    (result,) = read(page.pixels, model).pages
    true_text, read_text = _laid_out(page.text), _laid_out(result.text)
    true_lines, read_lines = ([line for line in text.split("\n") if line] for text in (true_text, read_text))
    counts = PageCounts(
        pages=1,
        exact_pages=int(true_text == read_text),
        lines=len(true_lines),
        exact_lines=LCSseq.similarity(true_lines, read_lines),
        layout_total=len(true_text),
        layout_errors=Levenshtein.distance(true_text, read_text),
    )
    truth = [
        (character, f"line {number}, column {column}")
        for number, line in enumerate(page.text.split("\n"), page.first_line)
        for column, character in enumerate(line, 1)
        if not character.isspace()
    ]
    glyphs = [glyph for line in result.lines for glyph in line.glyphs]
    found = [(character, glyph) for glyph in glyphs for character in "".join(glyph.text.split())]
    readings = Counter((character, character) for character, _ in truth)
    mistakes: list[Mistake] = []
    for edit in Levenshtein.editops(*("".join(pair[0] for pair in each) for each in (truth, found))):
        true, place = truth[min(edit.src_pos, len(truth) - 1)]
        text, glyph = found[min(edit.dest_pos, len(found) - 1)] if found else ("", None)
        true, text = ("" if edit.tag == "insert" else true), ("" if edit.tag == "delete" else text)
        readings[true, true] -= 1
        readings[true, text] += 1
        if len(mistakes) < MAX_MISTAKES:
            picture = _piece(page.pixels, glyph, framed=bool(text)) if glyph else None
            mistakes.append(
                Mistake(page.name, place, true, text, glyph.confidence if glyph and text else None, picture)
            )
    return Evaluation(+readings, tuple(mistakes), counts, count_doubts(result, true_text))


def _laid_out(text: str) -> str:
    """Without what no picture shows: the kind of a space, spaces at the ends of lines, and a margin round the whole."""
    lines = (re.sub(r"\s", " ", line).rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    return textwrap.dedent("\n".join(lines)).strip("\n")


def _piece(pixels: Pixels, glyph: Glyph, *, framed: bool) -> Pixels | None:
    """The glyph among its neighbours."""
    box = glyph.box
    size = max(box.height, box.width, PICTURE_HEIGHT // 4)
    left, top = max(box.left - EXCERPT_REACH * size, 0), max(box.top - size // 2, 0)
    piece = pixels[top : box.bottom + size // 2, left : box.right + EXCERPT_REACH * size]
    if not piece.size:
        return None
    scale = PICTURE_HEIGHT / len(piece)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    piece = cv2.resize(piece, (max(round(piece.shape[1] * scale), 1), PICTURE_HEIGHT), interpolation=method)
    piece = cv2.cvtColor(piece, cv2.COLOR_GRAY2RGB) if piece.ndim == 2 else piece
    if framed:
        frame = Box(*(round((side - origin) * scale) for side, origin in zip(box, (left, top) * 2, strict=True)))
        cv2.rectangle(piece, (frame.left - 2, frame.top - 2), (frame.right + 1, frame.bottom + 1), FRAME_COLOUR)
    return piece
