"""Text is read, or doubted, or reported as unread. It is never lost in silence."""

import numpy as np
import pytest
from drawn import CODE, MONO, PROSE, SANS, Screen, font, screenshot, typeset
from PIL import Image, ImageDraw, ImageFilter

import glifo


def is_flagged(page):
    return bool(page.unread) or any(glyph.doubtful for line in page.lines for glyph in line.glyphs)


@pytest.mark.parametrize("blur", [1.4, 1.6, 1.8, 2.0])
def test_a_smudged_line_is_read_or_flagged(blur):
    screen = Screen().write(CODE)
    row = (0, screen.corner(0, 4)[1], screen.image.width, screen.corner(0, 5)[1])
    screen.image.paste(screen.image.crop(row).filter(ImageFilter.GaussianBlur(blur)), row)
    document = glifo.read(screen.image)
    assert document.text == CODE or is_flagged(document.pages[0])


@pytest.mark.parametrize("column", [5, 13, 22])
def test_a_blot_in_a_word_is_flagged(column):
    screen = Screen(size=20).write(PROSE)
    screen.draw.ellipse((screen.corner(column - 0.1, 1.15), screen.corner(column + 1.1, 1.85)), "black")
    assert is_flagged(glifo.read(screen.image).pages[0])


def test_text_on_its_head_beside_upright_text_is_no_sure_nonsense():
    upright, turned = typeset(PROSE), typeset("Remember to order\nfresh paper today").rotate(180)
    page = Image.new("RGB", (upright.width, upright.height + turned.height), "white")
    page.paste(upright)
    page.paste(turned, (0, upright.height))
    document = glifo.read(page)
    assert document.text.startswith(PROSE)
    assert is_flagged(document.pages[0])


@pytest.mark.parametrize("word", ["שלום", "ქართული", "Հայերեն"])
def test_letters_of_another_script_are_no_sure_look_alikes(word):
    text = f"The word {word} stands here"
    (line,) = glifo.read(typeset(text, "DejaVuSans.ttf", 22)).lines
    sure = "".join(glyph.text for glyph in line.glyphs if not glyph.doubtful)
    assert len(sure) <= len("Thewordstandshere") + 1
    assert sure.startswith("The") and sure.endswith("here")


def test_a_clean_page_has_nothing_unread_and_hardly_a_doubt():
    for picture in (screenshot(size=18), typeset(PROSE, SANS, 20)):
        (page,) = glifo.read(picture).pages
        assert not page.unread and len(page.doubts) <= 2


@pytest.mark.parametrize("text", ["96.57", "-30.37", "8.15", "0.026"])
def test_the_points_of_a_display_are_kept(text):
    picture = Image.new("L", (420, 150), 190)
    ImageDraw.Draw(picture).text((30, 45), text, 30, font("DSEG7Classic-Italic.ttf", 76))
    ImageDraw.Draw(picture).text((30, 8), "AUTO", 30, font(SANS, 18))
    assert glifo.read(picture).text.split() == ["AUTO", text]


def test_underscores_in_lines_that_touch():
    text = "IO_pool  max_depth\n_private __init__\nHHHHHHHH THE_END"
    assert glifo.read(screenshot(text, name=MONO, size=13, spacing=1.16, margin=2)).text == text


def test_the_edge_of_the_picture_is_no_column_of_bars():
    picture = np.array(screenshot(margin=6, ink="white", paper="black"))
    picture[:, [0, -1]] = 200
    assert glifo.read(picture).text == CODE
