"""Reading numbers in every kind of pen, on every kind of paper and form."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pen import Paper
from PIL import Image, ImageDraw, ImageFont

import glifo

NUMBER = "3081746952"
BOXED = {"pitch": 1.25}
SCENES = {
    "fine pen": lambda paper: paper.write(NUMBER, pen=0.03).photo(),
    "marker": lambda paper: paper.write(NUMBER, pen=0.15).photo(),
    "pencil": lambda paper: paper.write(NUMBER, pen=0.04, strength=0.25).photo(),
    "slanted": lambda paper: paper.write(NUMBER, slant=0.6, pitch=0.85).photo(),
    "backhand": lambda paper: paper.write(NUMBER, slant=-0.3).photo(),
    "touching": lambda paper: paper.write(NUMBER, pitch=0.6, pen=0.09).photo(),
    "broken strokes": lambda paper: broken(paper.write(NUMBER)).photo(),
    "shadow": lambda paper: paper.write(NUMBER).photo(shadow=0.6),
    "red on yellow": lambda paper: paper.write(NUMBER).photo(paper=(250, 235, 90), ink=(200, 20, 20)),
    "chalk": lambda paper: paper.write(NUMBER).photo(paper=(35, 55, 45), ink=(240, 240, 240)),
    "patterned": lambda paper: paper.pattern().write(NUMBER).photo(),
    "turned": lambda paper: paper.write(NUMBER).photo(turn=-13),
    "on a desk": lambda paper: paper.write(NUMBER).photo(turn=6, desk=150),
    "dark rules through": lambda paper: paper.rule(0.5, 1.7, 2.9).write(NUMBER).photo(turn=2),
    "faint rules through": lambda paper: paper.rule(0.4, 1.2, 2.0, strength=0.35).write(NUMBER).photo(),
    "squared paper": lambda paper: paper.grid().write(NUMBER).photo(turn=3),
    "dark squared paper": lambda paper: paper.grid(1.25, 0.6).write(NUMBER, start=2.07, **BOXED).photo(),
    "boxes": lambda paper: paper.boxes(12).write(NUMBER, **BOXED).photo(turn=-2),
    "faint boxes": lambda paper: paper.boxes(12, strength=0.42).write(NUMBER, **BOXED).photo(),
    "boxes apart": lambda paper: paper.boxes(12, side=1.05).write(NUMBER, **BOXED).photo(),
    "crossing the borders": lambda paper: paper.boxes(12).write(NUMBER, start=2.22, slant=0.3, **BOXED).photo(),
    "comb": lambda paper: paper.comb(12).write(NUMBER, **BOXED).photo(),
}


def broken(paper):
    paper.ink[70:73] = 0
    return paper


def text_of(picture, **options):
    return glifo.read(picture, "digits", **options).text


@pytest.mark.parametrize("scene", SCENES)
def test_reads_the_number(scene):
    assert text_of(SCENES[scene](Paper(columns=12))) == NUMBER


@pytest.mark.parametrize("size", [14, 160])
def test_any_size(size):
    assert text_of(Paper(size=size).write(NUMBER).photo()) == NUMBER


@pytest.mark.parametrize("text", ["7", "1", "11", "40 815  26", "-3.25", "1,750", "12\n3456\n7\n890"])
def test_lines_spaces_and_signs(text):
    picture = Paper(lines=text.count("\n") + 1).write(text, pitch=0.85).photo()
    assert text_of(picture) == text.replace("  ", " ")


@pytest.mark.parametrize("model", ["digits", "print"])
def test_a_point_no_larger_than_the_tip_of_the_pen(model):
    """As the studio's pad draws it: straight strokes, and one click."""
    three = [(200, 100), (250, 80), (285, 115), (240, 165), (295, 205), (265, 255), (200, 245)]
    four = [(520, 85), (470, 200), (585, 198)], [(555, 120), (550, 260)]
    pad = np.full((360, 1200), 255, np.uint8)
    strokes = [three, [(345, 250)] * 2, [(410, 85), (405, 255)], *four]
    cv2.polylines(pad, [np.array(stroke) for stroke in strokes], False, 0, 15, cv2.LINE_AA)
    assert glifo.read(pad, model).text == "3.14"


@pytest.mark.parametrize("scene", ["fine pen", "shadow", "squared paper", "boxes", "chalk"])
def test_the_default_model_reads_a_photo_of_a_number(scene):
    assert glifo.read(SCENES[scene](Paper(columns=12))).text == NUMBER


def test_the_default_model_reads_a_form_s_labels_with_its_numbers():
    picture = Image.fromarray(Paper(columns=12, lines=2).write("30817\n46952", start=7).photo())
    for label, baseline in ("Account:", 92), ("Total amount:", 188):
        ImageDraw.Draw(picture).text((20, baseline), label, "black", ImageFont.load_default(36), "ls")
    assert sorted(glifo.read(picture).text.split()) == ["30817", "46952", "Account:", "Total", "amount:"]
    assert text_of(picture) == "30817\n46952"


@pytest.mark.parametrize("seed", range(4))
def test_digits_that_overlap_are_neither_lost_nor_doubled(seed):
    assert len(text_of(Paper(seed=seed).write("8940616214", pitch=0.55, pen=0.09).photo())) == 10


def test_continental_one_and_seven():
    scripts = {"1": "06 43 80, 75 79", "7": "10 80, 55 39; 25 85"}
    assert text_of(Paper().write("1717117", scripts=scripts).photo()) == "1717117"


def test_marks_that_are_no_digits_give_none():
    assert text_of(Paper().write("42 × 35 + #").photo()) == "42 35"


@pytest.mark.parametrize("paper", [Paper(), Paper().rule(1, 2), Paper().boxes(8), Paper().comb(8), Paper().grid()])
def test_paper_without_writing_reads_as_nothing(paper):
    assert text_of(paper.photo(shadow=0.4)) == ""


def test_boxes_lie_on_the_ink_of_the_picture():
    paper = Paper(size=90).write("3085")
    (line,) = glifo.read(paper.photo(), "digits").pages[0].lines
    marks = cv2.connectedComponentsWithStats((paper.ink > 0.3).astype(np.uint8))[2][1:, :4]
    marks = sorted((left, top, left + width, top + height) for left, top, width, height in marks)
    assert np.abs(np.subtract([glyph.box for glyph in line.glyphs], marks)).max() <= 7
    assert all(glyph.confidence > 0.9 for glyph in line.glyphs)


def test_a_pattern_binds_handwriting_too():
    picture = Paper().write("4.25").photo()
    assert text_of(picture, charset="digits").replace(" ", "") == "425"
    assert text_of(picture, pattern=r"\d\.\d\d") == "4.25"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 90), st.integers(1, 200), st.integers(1, 20), st.integers(0, 99))
def test_any_picture_reads_without_failing(height, width, grain, seed):
    blots = np.random.default_rng(seed).choice(np.uint8([0, 120, 255, 255]), (height, width))
    picture = np.kron(blots, np.ones((grain, grain), np.uint8))[:height, :width]
    for line in glifo.read(picture, "digits").pages[0].lines:
        assert 0 <= line.box.left < line.box.right <= width
        assert 0 <= line.box.top < line.box.bottom <= height


@pytest.mark.parametrize("height", [26, 44])
def test_a_form_s_printed_labels_give_no_digits(height):
    picture = Image.fromarray(Paper(columns=16, lines=3).write(f"{NUMBER}\n\n{NUMBER}", start=10).photo())
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(height)
    draw.text((20, 150), "Please enter the total amount", "black", font)
    draw.text((20, 245), "Student number", "black", font)
    assert text_of(picture) == f"{NUMBER}\n{NUMBER}"


def test_a_tight_crop_across_two_shades_of_paper_loses_no_stroke():
    picture = Paper().write(NUMBER).photo()[42:104, 50:-150]
    picture[:22] = picture[:22] * 0.75
    assert text_of(picture) == NUMBER


@pytest.mark.parametrize("size", [75, 110, 150])
@pytest.mark.parametrize("text", ["2", "7\n4"])
def test_lone_digits_on_a_large_pad(text, size):
    assert glifo.read(Paper(lines=2, size=size).write(text, pen=0.1).photo(), "digits").text == text
