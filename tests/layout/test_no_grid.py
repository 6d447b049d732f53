import numpy as np
import pytest
from drawn import COURIER, MONO, PROSE, SANS, SERIF, typeset
from PIL import Image, ImageDraw, ImageOps

import glifo


def read(picture):
    return glifo.read(picture).text


def tight(image):
    return image.crop(ImageOps.invert(image).getbbox())


@pytest.mark.parametrize("name", [MONO, COURIER, SANS])
@pytest.mark.parametrize("text", ["7", "42", "-3.5", "12:45", "$1,204.50", "HP 87/120", "v2.11.4", "name"])
def test_a_crop_reads_the_same_however_it_is_cut(text, name):
    ink = tight(typeset(text, name, 18))
    margins = [0, 1, (1, 2, 3, 0), (6, 5, 6, 7), 30]
    assert {read(ImageOps.expand(ink, margin, "white")) for margin in margins} == {text}


@pytest.mark.parametrize("name", [MONO, COURIER, SANS])
def test_a_space_that_a_crop_wrongly_gets_is_doubtful(name):
    """Four glyphs hardly show a fixed pitch, in which a minus stands as far from a 1 as a space would put it."""
    ink = tight(typeset("-16%", name, 18))
    for margin in (0, 1, 6, 30):
        document = glifo.read(ImageOps.expand(ink, margin, "white"))
        assert document.text == "-16%" or (document.text == "- 16%" and document.doubts)


def test_a_sliver_of_the_surroundings():
    crop = typeset("39.788", MONO, 18, "white", "#2277cc", margin=6)
    ImageDraw.Draw(crop).rectangle((crop.width - 2, 0, crop.width, crop.height), "white")
    ImageDraw.Draw(crop).line((0, 0, crop.width, 0), "white")
    assert read(crop) == "39.788"


def test_a_crop_of_a_gradient_is_empty():
    assert read(np.tile(np.linspace(40, 200, 90).astype(np.uint8), (30, 1))) == ""


@pytest.mark.parametrize("name", [SANS, SERIF])
@pytest.mark.parametrize("size", [15, 22, 48])
def test_proportional_prose(name, size):
    assert read(typeset(PROSE, name, size)) == PROSE


def test_touching_letters_and_marks_in_several_parts():
    text = (
        'A modern burner, "warm" at 75% of the rated power,\nwas fitted after the first part of the quarterly report.'
    )
    assert read(typeset(text, SERIF, 20)) == text


@pytest.mark.parametrize("name", [SANS, SERIF])
def test_thin_glyphs_beside_wide_ones(name):
    text = 'Send application/pdf within a "short" while.\nThe following is 45.35% of it, without salt, at 07:01:10.'
    assert read(typeset(text, name, 20)) == text


def test_spelling_tells_a_capital_i_from_an_l_at_the_start_of_a_word():
    text = "If the lamp is lit, Index the last llama in Illinois.\nIt lists a long line of lakes from Iceland."
    assert read(typeset(text, SANS, 16)) == text


@pytest.mark.parametrize("text", ["1/2", "?"])
def test_a_crop_whose_height_is_in_doubt(text):
    assert read(typeset(text, SANS, 16)) == text


def test_columns_are_read_one_after_the_other():
    second = "\n".join(reversed(PROSE.split("\n")))
    left, right = typeset(PROSE), typeset(second)
    page = Image.new("RGB", (left.width + right.width, left.height), "white")
    page.paste(left)
    page.paste(right, (left.width, 0))
    assert read(page) == f"{PROSE}\n\n{second}"


def test_scribble_is_never_confident():
    rng, page = np.random.default_rng(1), Image.new("L", (600, 200), 255)
    for row in range(4):
        for word in range(6):
            turns = np.linspace(0, 30, 120)
            xs = 20 + 95 * word + 2.4 * turns + 4 * np.cos(turns)
            ys = 35 + 42 * row + 8 * np.sin(turns) * np.repeat(rng.uniform(0.6, 1.5, 6), 20)
            ImageDraw.Draw(page).line(list(zip(xs, ys, strict=True)), 0, 2)
    seen = glifo.read(page).pages[0]
    doubts = [glyph.doubtful for line in seen.lines for glyph in line.glyphs]
    assert seen.unread or np.mean(doubts) > 0.7


@pytest.mark.parametrize("name", [MONO, SANS])
@pytest.mark.parametrize("text", ["0", "1", "-0.5", "1 000", "881", "$10.16"])
def test_ones_and_zeros_in_a_number_are_digits(text, name):
    assert read(typeset(text, name, 15)) == text


@pytest.mark.parametrize("word", ["was", "groups", "message", "cases"])
def test_a_word_with_no_tall_letter_keeps_its_case(word):
    assert read(typeset(word, MONO, 21, margin=4)) == word


@pytest.mark.parametrize("size", [20, 22, 26])
def test_touching_double_letters_are_two(size):
    text = "The latter attribute is usually called a little later,\nand written in full."
    assert read(typeset(text, SERIF, size)) == text
