import numpy as np
import pytest
from drawn import Screen

import glifo
from glifo.detection.lines import Midline
from glifo.detection.pyramid import Pyramid
from glifo.recognition.locating.cells import ask_cells
from glifo.recognition.locating.strips import read_lines
from glifo.recognition.verification import verify

MODEL = glifo.load()
TEXT = "total = rates + 47\nprint(total)\n}"


@pytest.fixture(scope="module")
def screen():
    return Screen(24, 3, size=20).write(TEXT)


def along(screen, row, size=1.0):
    (left, top), (right, bottom) = screen.corner(-2, row), screen.corner(21, row + 1)
    return Midline(np.array([(left, (top + bottom) / 2), (right, (top + bottom) / 2)]), np.full(2, 14.6 * size), False)


def found_along(screen, lines):
    pyramid = Pyramid(np.array(screen.image.convert("L")))
    return pyramid, verify(read_lines(pyramid, lines, MODEL), pyramid[0], MODEL)[0]


def text_of(glyphs):
    return "".join(MODEL.alphabet[each] for each in glyphs.classes)


@pytest.mark.parametrize("size", [0.8, 1, 1.25])
def test_a_strip_gives_each_glyph_in_its_cell_though_its_size_is_misjudged(screen, size):
    _, glyphs = found_along(screen, [along(screen, 0, size)])
    assert text_of(glyphs) == "total=rates+47"
    columns = (glyphs.centres.real - screen.margin) / screen.pitch - 0.5
    assert columns == pytest.approx([0, 1, 2, 3, 4, 6, 8, 9, 10, 11, 12, 14, 16, 17], abs=0.15)
    assert np.flatnonzero(glyphs.spaced[1:] > 0.5).tolist() == [4, 5, 10, 11]
    assert glyphs.cap_heights.mean() == pytest.approx(14.6, rel=0.15)


def test_ink_that_two_strips_read_is_kept_once(screen):
    assert text_of(found_along(screen, [along(screen, 1), along(screen, 1, 1.1)])[1]) == "print(total)"


def test_a_grid_finds_the_row_that_had_no_line(screen):
    pyramid, glyphs = found_along(screen, [along(screen, 0), along(screen, 1)])
    assert text_of(verify(ask_cells(pyramid, glyphs, MODEL), pyramid[0], MODEL)[0]) == "".join(TEXT.split())
