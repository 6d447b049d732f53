from pathlib import Path

import numpy as np
import pytest
from drawn import BOLD, CODE, MONO, PROSE, SANS, Screen, as_jpeg, font, screenshot, typeset
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import glifo


def read(picture):
    return glifo.read(picture).text


@pytest.mark.parametrize("size", [10, 13, 17, 24, 40, 100])
def test_any_size_needs_no_option(size):
    assert read(screenshot(size=size)) == CODE


@pytest.mark.parametrize(
    ("ink", "paper"),
    [("#d4d4d4", "#1e1e1e"), ("#586e75", "#002b36"), ("#aaaaaa", "#ffffff"), ("#ff0000", "#008200"), ("navy", "black")],
)
def test_any_colours(ink, paper):
    assert read(screenshot(ink=ink, paper=paper)) == CODE


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(13, 30), st.floats(1.2, 1.9), st.integers(0, 40))
def test_fractional_pitch_line_height_and_any_margin(size, spacing, margin):
    assert read(screenshot(size=size, spacing=spacing, margin=margin)) == CODE


def test_resized_and_compressed():
    image = screenshot(size=20, ink="#e0e0a0", paper="#202840")
    smaller = image.resize((int(0.83 * image.width), int(0.83 * image.height)), Image.Resampling.LANCZOS)
    assert read(as_jpeg(smaller, 70)) == CODE


def test_a_faint_comment_beside_bright_code():
    screen = Screen(paper="#1e1e1e").write(CODE, ink="white").write("# the whole year", 40, 8, ink="#4c5a4c")
    assert read(screen.image).split("\n")[8] == f"{CODE.splitlines()[8]:40}# the whole year"


@pytest.mark.parametrize(("bar", "ink"), [("#264f78", "white"), ("white", "black"), ("#00aaaa", "black")])
def test_selections_and_reverse_video(bar, ink):
    screen, lines = Screen(paper="black").write(CODE, ink="white"), CODE.split("\n")
    screen.fill(0, 2, 64, bar).write(lines[2], 0, 2, ink)
    screen.fill(14, 5, 10, bar).write(lines[5][14:24], 14, 5, ink)
    assert read(screen.image) == CODE


def test_cursors_are_no_characters():
    text = "user@host:~$ uname --machine\nx86_64\nuser@host:~$"
    block, underline, over = (Screen(paper="black").write(text, ink="white") for _ in range(3))
    block.fill(13, 2, 1, "white")
    underline.fill(13, 2.8, 1, "white", rows=0.1)
    over.fill(14, 0, 1, "white").write("n", 14, 0, "black")
    assert [read(screen.image) for screen in (block, underline, over)] == [text] * 3


def test_indent_guides_and_underlines():
    screen = Screen().write(CODE)
    screen.fill(0, 1, 0.1, "#b0b0b0", rows=9).fill(4, 7, 0.1, "#b0b0b0", rows=2).fill(8, 5.82, 39, "black", rows=0.05)
    assert read(screen.image) == CODE


def test_lines_of_punctuation_alone():
    text = '"""\nSay "late" when it is.\n"""\n...\n\nvalues = sorted(set(values))\n------------\n})'
    assert read(screenshot(text)) == text


def test_a_line_cut_off_by_the_edge_gives_no_nonsense():
    screen = Screen().write(CODE)
    picture = screen.image.crop((0, 0, screen.image.width, screen.corner(0, 8.45)[1]))
    assert read(picture) == "\n".join(CODE.split("\n")[:8])


def test_a_text_mode_dialog_is_one_block():
    dialog = [
        "┌──────────────────────────────────┐",
        "│ Save the changes before leaving? │",
        "├──────────────────────────────────┤",
        "│    [ Yes ]   [ No ]   a-b|c      │",
        "└──────────────────────────────────┘",
    ]
    page = glifo.read(screenshot("\n".join(dialog), size=20, spacing=1.15, ink="white", paper="navy")).pages[0]
    assert [block.text.split("\n") for block in page.blocks] == [dialog]


def test_frames_buttons_and_scroll_bars_give_no_characters():
    screen = Screen(paper="#5a7ca8", margin=80)
    screen.fill(-3.3, -2.6, 68, "#fdf6e3", rows=14).write(CODE, ink="#586e75").fill(61, 0, 1.2, "#c0c0b0", rows=6)
    screen.draw.rectangle((screen.corner(-3.3, -2.6), screen.corner(64.7, 11.4)), outline="black")
    for column in (-1.5, 1, 3.5):
        screen.draw.circle(screen.corner(column, -1.6), 7, "#ff5f56")
    assert read(screen.image) == CODE


def test_line_numbers_keep_their_rows_whatever_their_phase():
    numbers = "\n".join(f"{number:2}" for number in range(22, 32))
    screen = Screen(margin=80).fill(-6, 0, 4.5, "#eeeeee", rows=10).write(numbers, -4.45, ink="grey").write(CODE)
    lines = read(screen.image).split("\n")
    assert [line.split()[0] for line in lines] == numbers.split()
    assert glifo.read(screen.image, line_numbers=False).text == CODE


def test_split_panes_come_one_after_the_other():
    screen = Screen(columns=124).fill(60, -1, 66, "#e8e8f0", rows=14).write(CODE).write(PROSE, 62.4)
    assert read(screen.image) == f"{CODE}\n\n{PROSE}"


def test_two_sizes_of_type():
    large, small = screenshot(PROSE, size=26, name=BOLD), screenshot(size=14)
    page = Image.new("RGB", (large.width, large.height + small.height), "white")
    page.paste(large)
    page.paste(small, (0, large.height))
    assert read(page) == f"{PROSE}\n\n{CODE}"


def test_a_window_with_a_proportional_title_and_side_bar():
    files = "Projects\nparser.py\nREADME.md\nrequirements.txt"
    screen = Screen(paper="#1e1e1e", margin=190).write(CODE, ink="#d4d4d4", name=MONO)
    screen.draw.rectangle((0, 0, 170, screen.image.height), "#333337")
    screen.draw.rectangle((0, 0, screen.image.width, 40), "#dddddd")
    screen.draw.text((300, 11), "Editing the record parser", "black", font(SANS, 15))
    screen.image.paste(typeset(files, size=15, ink="#cccccc", paper="#333337", margin=12), (0, 180))
    assert read(screen.image) == f"Editing the record parser\n\n{files}\n\n{CODE}"


def test_boxes_hold_their_glyphs():
    screen = Screen(size=40).write(CODE)
    for line in glifo.read(screen.image).pages[0].lines[:3]:
        for glyph in line.glyphs:
            ink = np.asarray(screen.image.convert("L").crop(glyph.box)) < 128
            assert ink.mean() > 0.15
            assert glyph.box.right - glyph.box.left <= screen.pitch + 2


def test_a_screenshot_higher_than_opencv_can_sample():
    top, bottom = screenshot(PROSE), screenshot(PROSE.upper())
    page = Image.new("RGB", (top.width, 33_500), "white")
    page.paste(top)
    page.paste(bottom, (0, page.height - bottom.height))
    assert read(page).split() == f"{PROSE} {PROSE.upper()}".split()


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (2, 2), (200, 300)])
def test_a_blank_picture_is_empty(shape):
    assert read(np.full(shape, 200, np.uint8)) == ""


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 90), st.integers(1, 160), st.integers(1, 9), st.floats(0.02, 0.98), st.integers(0, 99))
def test_blots_never_crash_and_boxes_stay_in_the_picture(height, width, grain, density, seed):
    blots = np.random.default_rng(seed).random((height, width)) < density
    picture = np.kron(blots, np.full((grain, grain), 255, np.uint8))[:height, :width]
    for line in glifo.read(picture).pages[0].lines:
        assert 0 <= line.box.left < line.box.right <= width
        assert 0 <= line.box.top < line.box.bottom <= height


def test_noise_is_no_text():
    assert read(np.random.default_rng(0).integers(0, 256, (300, 400), np.uint8)) == ""


def test_the_example_screenshot_reads_exactly():
    example = Path(__file__).parents[2] / "examples" / "screenshot.png"
    assert f"{read(example)}\n" == example.with_suffix(".gt.txt").read_text("utf-8")


def test_panes_in_one_phase_are_still_two():
    screen = Screen(columns=124).fill(60.2, -1, 0.1, "#909090", rows=14).write(CODE).write(PROSE, 62)
    assert read(screen.image) == f"{CODE}\n\n{PROSE}"
