import numpy as np
import pytest
from drawn import PROSE, SANS, scanned, typeset

from glifo.detection.detector import built_in_detector
from glifo.detection.levels import vote
from glifo.detection.lines import CAP_HEIGHT, STRIP_HEIGHT, Midline, cut_strip, evened
from glifo.detection.pyramid import Pyramid
from glifo.detection.tracing import trace_lines


def lines_in(picture):
    votes, is_sideways = vote(Pyramid(np.array(picture)), built_in_detector())
    return [line for line in trace_lines(votes) if line.odds > 1], is_sideways


@pytest.mark.parametrize("size", [13, 24, 70])
@pytest.mark.parametrize("ink", ["black", "white"])
def test_each_line_is_found_with_its_height_and_polarity(size, ink):
    lines, is_sideways = lines_in(typeset(PROSE, SANS, size, ink, "grey").convert("L"))
    rows = {round((line.points[:, 1].mean() - 20 - 0.56 * size) / round(1.45 * size), 1) for line in lines}
    assert rows == {0, 1, 2, 3}
    assert [line.cap_heights.mean() for line in lines] == pytest.approx([0.69 * size] * len(lines), rel=0.15)
    assert {line.light for line in lines} == {ink == "white"}
    assert not is_sideways


def test_lines_follow_the_slope_of_the_page():
    for line in lines_in(scanned(typeset(PROSE, SANS, 30), angle=3))[0]:
        assert np.angle(complex(*(line.points[-1] - line.points[0])), deg=True) == pytest.approx(-3, abs=0.3)


def test_sideways_text_is_suspected_and_blank_paper_gives_nothing():
    assert lines_in(np.rot90(typeset(PROSE, SANS, 24).convert("L")))[1]
    assert lines_in(np.full((600, 800), 240, np.uint8)) == ([], False)


@pytest.mark.parametrize("cap_height", [8, 15, 60])
def test_a_strip_has_its_capitals_at_one_height_and_light_on_dark(cap_height):
    grey = np.full((5 * cap_height, 20 * cap_height), 200, np.uint8)
    grey[2 * cap_height : 3 * cap_height] = 40
    ends = np.array([[2, 2.5], [18, 2.5]]) * cap_height
    strip = cut_strip(Pyramid(grey), Midline(ends, np.full(2, float(cap_height)), light=False))
    assert strip.shape == (STRIP_HEIGHT, pytest.approx(16 * CAP_HEIGHT, abs=1))
    assert np.flatnonzero(strip[:, 100] > 135).tolist() == list(range(8, 23))


def test_evening_makes_faint_ink_as_clear_as_strong():
    strokes = np.tile(np.arange(400) % 8 < 2, (STRIP_HEIGHT, 1))
    strong, faint = (evened((strokes * contrast + 20).astype(np.uint8)) for contrast in (220, 60))
    np.testing.assert_allclose(faint, strong, atol=0.15)
