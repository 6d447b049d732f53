import csv
import io
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from PIL import Image, ImageDraw
from readable import TEXT, evidence_of, picture_of

import glifo
from glifo.constraints import Constraints
from glifo.document import Block, Box, Document, Glyph, Line, Page, proof
from glifo.formats import render
from glifo.recognition.decoding import decode

NAME = 'a <b> & "c"\t\'ñ\x01.png'
WORDS = ["<a", "&amp;", '"q"', "it's", "]]>", "\\", "10"]
FIRST = decode(evidence_of('<a  &amp;\n\n "q" it\'s ]]> \\'))
SECOND = decode(evidence_of("1", {(0, 1): {"O": 0.6, "0": 0.4}}, grid=False), Constraints.of(None, None, str.isdigit))
DOCUMENT = Document((Page(1, 200, 100, (FIRST, SECOND), (Box(1, 2, 3, 4),)), Page(2, 50, 60, ())))


def test_text_separates_blocks_and_pages():
    assert render(DOCUMENT) == '<a  &amp;\n\n "q" it\'s ]]> \\\n\n10\n\f'


def test_json_fits_its_schema_and_holds_what_the_objects_do():
    result = json.loads(render(DOCUMENT, "json", NAME))
    jsonschema.validate(result, json.loads((Path(__file__).parents[2] / "docs/result.schema.json").read_text("utf-8")))
    page, blank = result["pages"]
    assert (page["source"], page["unread"], blank["number"], blank["lines"]) == (NAME, [[1, 2, 3, 4]], 2, [])
    assert page["lines"][-1]["repairs"] == [{"before": "O", "after": "0", "box": [10, 0, 19, 18]}]
    for written, line in zip(page["lines"], DOCUMENT.lines, strict=True):
        assert (written["text"], written["box"]) == (line.text, list(line.box))
        for fields, glyph in zip(written["glyphs"], line.glyphs, strict=True):
            assert (fields["text"], fields["box"], fields["doubtful"]) == (glyph.text, list(glyph.box), glyph.doubtful)
            assert fields["confidence"] == pytest.approx(glyph.confidence, abs=1e-6)


def test_tsv_has_tesseracts_rows():
    rows = list(csv.reader(io.StringIO(render(DOCUMENT, "tsv")), delimiter="\t", quoting=csv.QUOTE_NONE))
    assert " ".join(rows[0]) == "level page_num block_num par_num line_num word_num left top width height conf text"
    assert {len(row) for row in rows} == {12}
    assert rows[1] == ["1", "1", "0", "0", "0", "0", "0", "0", "200", "100", "-1", ""]
    assert rows[6][:10] == ["5", "1", "1", "1", "1", "2", "40", "0", "49", "18"]
    assert [row[11] for row in rows if row[0] == "5"] == WORDS


def parsed(format):
    root = ElementTree.fromstring(render(DOCUMENT, format, NAME).encode())
    ids = [element.get("id") or element.get("ID") for element in root.iter()]
    assert len(set(ids) - {None}) == len(ids) - ids.count(None)
    return root


def test_hocr_keeps_text_as_text():
    root = parsed("hocr")
    words = root.findall(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == WORDS
    assert words[1].get("title").startswith("bbox 40 0 89 18; x_wconf ")
    title = root.find(".//*[@class='ocr_page']").get("title")
    assert title == 'image "a <b> & \\"c\\"\t\'ñ\ufffd.png"; bbox 0 0 200 100; ppageno 0'


def test_alto_keeps_text_as_text():
    root = parsed("alto")
    words = root.findall(".//{*}String")
    assert [word.get("CONTENT") for word in words] == WORDS
    assert [words[1].get(side) for side in ("HPOS", "VPOS", "WIDTH", "HEIGHT")] == ["40", "0", "49", "18"]
    assert root.find(".//{*}fileName").text == NAME.replace("\x01", "\ufffd")


def test_turned_text_has_its_angle():
    def turned(glyph):
        left, top, right, bottom = glyph.box
        return glyph._replace(box=Box(top, 200 - right, bottom, 200 - left))

    block = replace(FIRST, lines=tuple(replace(line, glyphs=tuple(map(turned, line.glyphs))) for line in FIRST.lines))
    assert (FIRST.angle, block.angle) == (0, 90)
    assert "textangle 90" in render(Document((Page(1, 200, 200, (block,)),)), "hocr")


@pytest.mark.parametrize("quarter", [0, 90, 180, 270])
@pytest.mark.parametrize("skew", [0, 3, -3])
def test_baselines_and_rotation_follow_skewed_and_turned_text(quarter, skew):
    slope = -np.tan(np.radians(skew))

    def line_of(text, start):
        glyphs = []
        for column, character in enumerate(text):
            foot = round(start + slope * (20 * column + 8)) + {"g": 7, "y": 7, "p": 7, "'": -12}.get(character, 0)
            box = Box(100 + 20 * column, foot - 20, 116 + 20 * column, foot)
            for _ in range(quarter // 90):
                box = Box(box.top, 1000 - box.right, box.bottom, 1000 - box.left)
            glyphs.append(Glyph(character, box, 1, False, (), 0))
        return Line(tuple(glyphs))

    starts = {"'gypsy'puppy'and_other_words_in_a_row": 300, "guy": 340}
    document = Document((Page(1, 1000, 1000, (Block(tuple(map(line_of, starts, starts.values()))),)),))
    lines = ElementTree.fromstring(render(document, "hocr")).findall(".//*[@class='ocr_line']")
    for line, start in zip(lines, starts.values(), strict=True):
        title = {name: list(map(float, values)) for name, *values in map(str.split, line.get("title").split(";"))}
        left, top, right, bottom = title["bbox"]
        lowest = {0: bottom, 90: right, 180: 1000 - top, 270: 1000 - left}[quarter]
        assert title["baseline"] == [pytest.approx(slope, abs=0.003), pytest.approx(start - lowest, abs=1)]
    block = ElementTree.fromstring(render(document, "alto")).find(".//{*}TextBlock")
    assert float(block.get("ROTATION")) == pytest.approx(quarter + skew, abs=0.2)


def test_the_proof_marks_doubts_unread_parts_and_unexplained_ink():
    picture = picture_of()
    page = glifo.read(picture).pages[0]
    (block,) = page.blocks

    def count(page, colour):
        return (np.asarray(proof.draw_proof(np.asarray(picture), page.blocks, page.unread)) == colour).all(axis=2).sum()

    def with_doubt(doubtful):
        lines = [
            replace(line, glyphs=tuple(g._replace(doubtful=doubtful) for g in line.glyphs)) for line in block.lines
        ]
        return replace(page, blocks=(replace(block, lines=tuple(lines)),))

    yellow = Image.new("RGB", (1, 1), "white")
    ImageDraw.Draw(yellow, "RGBA").rectangle((0, 0, 1, 1), proof.DOUBT)
    assert count(with_doubt(True), yellow.getpixel((0, 0))) > 0 == count(with_doubt(False), yellow.getpixel((0, 0)))
    assert count(replace(page, blocks=()), proof.UNEXPLAINED) > 0 == count(page, proof.UNEXPLAINED)
    assert count(replace(page, unread=(block.box,)), proof.UNREAD) > 0 == count(page, proof.UNREAD)


def test_a_notebook_shows_the_proof():
    document = glifo.read(picture_of())
    assert document.text == TEXT
    assert Image.open(io.BytesIO(document._repr_png_())).width % picture_of().width == 0
