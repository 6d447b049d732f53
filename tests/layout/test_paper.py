import cv2
import numpy as np
import pytest
from drawn import CODE, MONO, PROSE, SERIF, scanned, sheet, typeset
from PIL import Image, ImageOps

import glifo

LISTING = f"{CODE}\n\n{PROSE}"


def read(picture):
    return glifo.read(picture).text


@pytest.mark.parametrize(
    "wear",
    [{"angle": 0.3}, {"angle": -4}, {"angle": 12}, {"curl": 18}, {"taper": 0.1}, {"shadow": 0.55}, {"dust": 25}],
    ids=str,
)
def test_columns_stay_aligned(wear):
    assert read(scanned(sheet(LISTING).image, **wear)) == LISTING


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_turned_pages_keep_their_boxes(quarters):
    picture = np.rot90(scanned(sheet(LISTING).image), quarters)
    document = glifo.read(picture)
    assert document.text == LISTING
    for glyph in document.pages[0].lines[0].glyphs:
        left, top, right, bottom = glyph.box
        assert picture[top:bottom, left:right].min() < 140


def test_no_page_is_turned_for_glyphs_that_read_either_way_up():
    strange_letters = typeset(" ".join(5 * ["ηηηη"]), MONO, 20)  # each is nearly a u when upside down
    assert not any(block.angle for block in glifo.read(strange_letters).pages[0].blocks)


def test_holes_and_borders_give_no_characters():
    page = sheet(LISTING)
    for row in range(-1, 17, 2):
        page.draw.circle(page.corner(-5, row), 17, "black")
    picture = scanned(page.image)
    picture[:, -25:] = picture[:20] = 15
    assert read(picture) == LISTING


def test_ruled_and_green_bar_paper():
    page = sheet(LISTING)
    for row in range(0, 15, 6):
        page.fill(-6, row, 72, "#d2ecd2", rows=3)
    for row in range(-1, 17):
        page.fill(-8, row + 0.93, 76, "#7080a0", rows=0.04)
    assert read(scanned(page.write(LISTING).image)) == LISTING


def test_show_through_gives_no_more_than_a_few_doubtful_strays():
    front = sheet(LISTING).image.convert("L")
    back = (
        ImageOps.mirror(front).rotate(0, translate=(7, 19), fillcolor=255).point(lambda level: 210 + level * 45 // 255)
    )
    lines = glifo.read(scanned(Image.fromarray(np.minimum(front, back)))).lines
    strays = [glyph for line in lines if line.text not in LISTING.split("\n") for glyph in line.glyphs]
    assert [line.text for line in lines if line.text in LISTING.split("\n")] == list(filter(None, LISTING.split("\n")))
    assert len(strays) < 5 and all(glyph.doubtful for glyph in strays)


def test_letters_made_of_separate_dots():
    text = PROSE.upper()
    ink = np.asarray(sheet(text, size=60).image.convert("L")) < 170
    dots = np.full(ink.shape, 255, np.uint8)
    for row, column in np.argwhere(ink[::4, ::4]).tolist():
        cv2.circle(dots, (4 * column, 4 * row), 1, 0, -1)
    assert read(scanned(Image.fromarray(dots))) == text


def test_proportional_type_on_paper():
    assert read(scanned(typeset(PROSE, SERIF, 36, margin=100), curl=6)) == PROSE


def test_squared_paper():
    page = sheet(LISTING)
    for step in range(0, page.image.width, 47):
        page.draw.line((step, 0, step, page.image.height), "#b8c4d8", 2)
        page.draw.line((0, step, page.image.width, step), "#b8c4d8", 2)
    assert read(scanned(page.write(LISTING).image)) == LISTING


def test_a_few_words_on_a_large_grainy_page():
    text = "Returned unpaid on 23 March,\nsee the second statement"
    page = Image.new("RGB", (2000, 2400), "white")
    page.paste(sheet(text).image, (300, 500))
    assert read(scanned(page)) == text


def test_what_lies_beyond_a_level_scan_in_black_and_white():
    page = scanned(sheet(LISTING, size=44).image, angle=0.05) > 130
    beyond = np.zeros((len(page), 700), bool)
    advert = np.asarray(typeset("Visit your nearest\ndealer this week", size=60).convert("L")) < 128
    beyond[300 : 300 + len(advert), 40 : 40 + advert.shape[1]] = advert
    (found,) = glifo.read(Image.fromarray(np.hstack([beyond, page]))).pages
    assert found.text == LISTING
    assert found.unread and all(box.right < 700 for box in found.unread)


def test_the_labels_of_a_typed_form_on_a_dark_desk_are_read():
    form = sheet(LISTING, size=40).image.convert("L")
    form.paste(typeset("Name", size=36, margin=0).convert("L"), (70, 205))
    assert "Name" in read(scanned(ImageOps.expand(form, 150, 20), angle=0))


def test_a_roll_longer_than_opencv_can_sample():
    top, bottom = (scanned(sheet(text, size=24).image, angle=0.1) for text in (PROSE, PROSE.upper()))
    roll = np.full((33_500, top.shape[1]), 234, np.uint8)
    roll[: len(top)], roll[-len(bottom) :] = top, bottom
    assert read(roll).split() == f"{PROSE} {PROSE.upper()}".split()
