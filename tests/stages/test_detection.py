import numpy as np
import pytest
from drawn import PROSE, SANS, font, scanned, typeset
from PIL import Image, ImageDraw

import glifo
from glifo.detection.detector import built_in_detector
from glifo.detection.levels import vote
from glifo.detection.lines import CAP_HEIGHT, STRIP_HEIGHT, Midline, cut_strip, evened
from glifo.detection.pyramid import Pyramid
from glifo.detection.regions import regions_around
from glifo.detection.tracing import trace_lines
from glifo.recognition.locating.strips import side_by_side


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


def test_strips_are_evened_side_by_side_as_they_are_alone():
    rng = np.random.default_rng(0)
    strips = [rng.integers(0, top, (STRIP_HEIGHT, width), np.uint8) for top, width in [(255, 300), (9, 1), (20, 90)]]
    row, spans = side_by_side(strips)
    levels = evened(row, spans)
    for strip, span in zip(strips, spans, strict=True):
        np.testing.assert_allclose(levels[:, span], evened(strip), atol=1e-4)
        levels[:, span] = 0
    assert not levels.any()


@pytest.mark.parametrize("seed", range(20))
def test_the_bands_of_the_regions_answer_for_each_marked_square_once(seed):
    rng = np.random.default_rng(seed)
    marked = rng.random(rng.integers(1, 150, 2)) < rng.choice([0, 0.001, 0.02, 1])
    answers = np.zeros(marked.shape, int)
    for region in regions_around(marked):
        for rows, shown in region.bands():
            assert set(rows) <= set(shown.rows)
            answers[np.ix_(rows, shown.columns)] += 1
    assert answers.max() <= 1
    assert answers[marked].all()


def test_thousands_of_even_stripes_are_each_a_region():
    marked = np.zeros((60_000, 20), bool)
    marked[::30] = True
    assert [region.rows for region in regions_around(marked)] == [range(top, top + 1) for top in range(0, 60_000, 30)]


def slide(*labels, size=11):
    """Large type, and small labels far from it."""
    picture = Image.new("L", (1600, 1000), "white")
    picture.paste(typeset(PROSE, SANS, 30), (0, 0))
    for number, label in enumerate(labels):
        ImageDraw.Draw(picture).text((100 + 400 * number, 600 + 90 * number), label, "black", font(SANS, size))
    return picture


@pytest.mark.parametrize("label", ["Edit", "42.50", "OK", "12"])
def test_a_small_label_is_read_beside_large_type(label):
    assert glifo.read(slide(label)).text.split() == [*PROSE.split(), label]


def test_the_finest_level_is_searched_around_all_small_text_and_nowhere_else():
    class Counting:
        pixels = 0

        def predict(self, pictures):
            self.pixels += pictures.size
            return built_in_detector().predict(pictures)

    picture, detector = np.array(slide("Written down by the keeper", "Page 3 of 12")), Counting()
    lines = trace_lines(vote(Pyramid(picture), detector)[0])
    assert sum(line.odds > 1 and line.cap_heights[0] < 10 for line in lines) == 2
    assert detector.pixels < 0.7 * picture.size  # the coarser levels alone are a third of it
