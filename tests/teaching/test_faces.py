import io
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given, settings
from hypothesis import strategies as st

from glifo.errors import InputError
from glifo.synthesis.examples.specimens import draw_strips
from glifo.synthesis.faces import BitmapFace, GlyphImage, Hinting, OutlineFace, Pen
from glifo.synthesis.randomness import Random

DEJAVU = Path("/usr/share/fonts/truetype/dejavu")
BOXES = {
    ".notdef": (50, 0, 450, 650),
    "H": (100, 0, 500, 700),
    "h": (100, 0, 400, 800),
    "f": (0, 0, 300, 750),
    "i": (100, 0, 200, 500),
    "f_i": (0, 0, 1100, 750),
    "twin": (100, 0, 500, 700),
    "tofu": (50, 0, 450, 650),
    "blank": None,
}


def font_of_boxes(flavor=None, boxes=BOXES):
    def glyph(box):
        pen = TTGlyphPen(None)
        if box:
            left, bottom, right, top = box
            pen.moveTo((left, bottom))
            for corner in [(left, top), (right, top), (right, bottom)]:
                pen.lineTo(corner)
            pen.closePath()
        return pen.glyph()

    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(boxes))
    names = {"H": "H", "h": "h", "f": "f", "i": "i", "Н": "twin", "ñ": "tofu", "x": "blank"}
    builder.setupCharacterMap({ord(text): name for text, name in names.items()})
    builder.setupGlyf({name: glyph(box) for name, box in boxes.items()})
    builder.setupHorizontalMetrics({name: (600, box[0] if box else 0) for name, box in boxes.items()})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Boxes", "styleName": "Regular"})
    builder.setupPost()
    addOpenTypeFeaturesFromString(
        builder.font, "feature liga {sub f i by f_i;} liga; feature kern {pos H h -100;} kern;"
    )
    builder.font.flavor = flavor
    builder.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="module")
def face():
    return OutlineFace("boxes", font_of_boxes())


@pytest.mark.parametrize("flavor", [None, "woff", "woff2"])
def test_blank_glyphs_and_copies_of_the_missing_glyph_are_not_characters(flavor):
    assert OutlineFace("boxes", font_of_boxes(flavor)).texts == set("HhfiН")


def test_characters_can_be_left_out():
    assert OutlineFace("boxes", font_of_boxes(), without="Нf").texts == set("Hhi")


def test_of_identical_glyphs_the_earlier_wins(face):
    assert face.twins("HhН") == {"Н": "H"}
    assert face.twins("НhH") == {"H": "Н"}


def test_glyphs_have_their_designed_place_and_heights(face):
    [glyph] = face.glyphs("H", Pen(20, across=3))
    assert (glyph.left, glyph.top, glyph.ink.shape) == (6, 14, (14, 24))
    assert glyph.advance == pytest.approx(36, abs=0.01)
    assert face.heights(Pen(15)) == pytest.approx((10.5, 12), abs=0.05)


def test_stretching_keeps_a_glyph_in_the_middle_of_its_cell(face):
    [glyph] = face.glyphs("H", Pen(100, stretch=0.5))
    assert (glyph.left, glyph.ink.shape[1]) == (20, 20)


def test_runs_are_kerned_and_joined_but_keep_a_glyph_for_each_character(face):
    assert [shaped.kerning for shaped in face.shape("Hh")] == pytest.approx([-0.1, 0])
    assert [face.substitute(shaped.substitute, Pen(10)).ink.shape[1] for shaped in face.shape("fi")] == [11, 0]


@pytest.mark.skipif(not DEJAVU.exists(), reason="needs fonts-dejavu-core")
def test_real_faces_know_their_pitch_and_take_every_hinting():
    mono, sans = (OutlineFace(name, (DEJAVU / name).read_bytes()) for name in ["DejaVuSansMono.ttf", "DejaVuSans.ttf"])
    assert mono.fixed_pitch and not sans.fixed_pitch
    inks = {hinting: mono.glyphs("g", Pen(13, hinting))[0].ink for hinting in Hinting}
    assert len({ink.tobytes() for ink in inks.values()}) == len(Hinting)
    assert set(np.unique(inks[Hinting.BILEVEL])) == {0, 255}


def test_a_font_without_outlines_is_refused():
    with pytest.raises(InputError, match="emoji: has no outlines"):
        OutlineFace("emoji", font_of_boxes(boxes=dict.fromkeys(BOXES)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from([None, "woff"]), st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=6))
def test_a_damaged_font_is_drawn_or_refused(flavor, faults):
    content = bytearray(font_of_boxes(flavor))
    for place, value in faults:
        content[int(place * len(content))] = value
    try:
        assert len(list(islice(draw_strips([OutlineFace("font", bytes(content))], "Hhfi", "", Random(0)), 3))) == 3
    except InputError as error:
        assert str(error).startswith("font: ")


def test_bitmaps_are_trimmed_and_may_share_a_text():
    cell = np.zeros((8, 8), np.uint8)
    cell[2:7, 3:5] = 255
    face = BitmapFace(
        "sheet", [GlyphImage("one", ink, 0, 7, 8) for ink in (cell, cell.T)] + [GlyphImage("gap", 0 * cell, 0, 7, 8)]
    )
    assert face.texts == {"one"}
    assert [(g.left, g.top, g.ink.shape) for g in face.glyphs("one", Pen())] == [(3, 5, (5, 2)), (2, 4, (2, 5))]


def test_large_bitmaps_shrink_in_proportion():
    face = BitmapFace("sheet", [GlyphImage("H", np.full((100, 60), 255, np.uint8), 10, 100, 80)])
    [glyph] = face.scaled(20).glyphs("H", Pen())
    assert (glyph.left, glyph.top, glyph.ink.shape, glyph.advance) == (2, 20, (20, 12), 16)


def test_a_blank_sheet_is_refused():
    with pytest.raises(InputError, match="blank"):
        BitmapFace("sheet", [GlyphImage("a", np.zeros((8, 8), np.uint8), 0, 7, 8)])
