"""Pictures are compared by likeness, so that a misread glyph does not hide whether the order is right."""

from dataclasses import fields

import numpy as np
import pytest
from drawn import CODE, MONO, PROSE, SANS, SERIF, Screen, font, scanned, sheet, typeset
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from rapidfuzz.distance import Levenshtein

import glifo
from glifo.layout.arranging import arrange
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores

SECOND = """\
When the winter came and the bay froze over, nobody had
any use for the book, so he filled its empty pages with
drawings of the gulls that walked about on the ice and
waited, as he did, for the first sail of the spring."""

OTHER_CODE = """\
class Ledger:
    def add(self, name, amount):
        self.rows.append((name, amount))
        return len(self.rows)

    def total(self):
        amounts = [row[1] for row in self.rows]
        return sum(amounts)

ledger = Ledger()"""


def assert_reads(text, expected):
    assert Levenshtein.distance(text, expected) <= max(len(expected) // 40, 1), text


def page_of(*parts, size=(1100, 420)):
    page = Image.new("RGB", size, "white")
    for picture, corner in parts:
        page.paste(picture, corner)
    return page


def numbered(text, first=1):
    return "\n".join(f"{number:3} {line}".rstrip() for number, line in enumerate(text.split("\n"), first))


@pytest.mark.parametrize("angle", [0, 2])
def test_a_page_of_two_columns(angle):
    note = "1 The book is kept in the town museum, where anyone may ask to see it, on weekdays between nine and four."
    page = page_of(
        (typeset("Harbour notes", margin=2), (30, 10)),
        (typeset("Page 12", margin=2), (930, 10)),
        (typeset("A year of ships", size=32, margin=2), (30, 70)),
        (typeset(PROSE, SERIF, 20, margin=2), (30, 140)),
        (typeset(SECOND, SERIF, 20, margin=2), (530, 140)),
        (typeset(note, SERIF, 17, margin=2), (30, 320)),
    )
    expected = f"Harbour notes  Page 12\n\nA year of ships\n\n{PROSE}\n\n{SECOND}\n\n{note}"
    document = glifo.read(page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert_reads(document.text, expected)
    assert not document.tables


def test_a_sidebar_comes_before_its_article():
    items = ["Overview", "Harbours", "Weather", "Cargo", "Settings"]
    sidebar = [(typeset(item, margin=2), (20, 30 + 41 * row)) for row, item in enumerate(items)]
    page = page_of(*sidebar, (typeset(f"{PROSE}\n{SECOND}", margin=2), (200, 20)))
    assert_reads(" ".join(glifo.read(page).text.split()), " ".join([*items, *PROSE.split(), *SECOND.split()]))


@pytest.mark.parametrize("name", [SANS, MONO])
def test_a_label_stays_with_its_value(name):
    rows = [("Green tea", "4.50"), ("Brown bread, sliced", "12.25"), ("Salt", "0.95"), ("Amount to pay", "17.70")]
    page = Image.new("RGB", (700, 200), "white")
    for row, (label, value) in enumerate(rows):
        ImageDraw.Draw(page).text((20, 40 + 30 * row), label, "black", font(name, 19), anchor="ls")
        ImageDraw.Draw(page).text((673, 42 + 30 * row), value, "black", font(name, 19), anchor="rs")
    lines = [" ".join(line.text.split()) for line in glifo.read(page).lines]
    assert_reads("\n".join(lines), "\n".join(map(" ".join, rows)))


def test_a_heading_between_the_cells_stays_in_its_typescript():
    paper = sheet(f"{PROSE}\n\n\n\n{SECOND}").write("THE WINTER", column=22.5, row=5)
    (block,) = glifo.read(scanned(paper.image)).pages[0].blocks
    assert_reads(block.text, f"{PROSE}\n\n{' ' * 22}THE WINTER\n\n{SECOND}")


def test_a_split_terminal_gives_a_block_for_each_pane():
    screen = Screen(112, 11, spacing=1.2).write(CODE).write(OTHER_CODE, column=58)
    screen.write(status := " ".join(PROSE.split())[:110], row=10)
    assert len(glifo.read(screen.image).pages[0].blocks) == 1  # nothing but a gap, which a grid keeps
    screen.fill(57.45, 0, 0.1, "green", rows=10)
    left, right, below = glifo.read(screen.image).pages[0].blocks
    assert_reads(below.text, status.strip())
    assert_reads(left.text, CODE)
    assert_reads(right.text, OTHER_CODE)


@pytest.mark.parametrize("column", [62, 62.5])
def test_line_numbers_are_dropped_from_every_pane_of_a_window(column):
    screen = Screen(130, 13).write(numbered(CODE), 14, 2).write(numbered(OTHER_CODE, 27), 14 + column, 2)
    files = ["parser.py", "ledger.py", "notes.txt", "setup.cfg", "tests"]
    for row, name in enumerate(files):
        screen.draw.text((20, 80 + 31 * row), name, "black", font(SANS, 15))
    blocks = glifo.read(screen.image, line_numbers=False).pages[0].blocks
    assert_reads(" ".join(block.text for block in blocks[:-2]).replace("\n", " "), " ".join(files))
    assert_reads(blocks[-2].text, CODE)
    assert_reads(blocks[-1].text, OTHER_CODE)


def test_the_sides_of_a_diff_are_apart():
    changed = OTHER_CODE.replace("total", "worth")
    left, right = glifo.read(Screen(102, 10).write(OTHER_CODE).write(changed, column=52).image).pages[0].blocks
    assert_reads(f"{left.text}\n{right.text}", f"{OTHER_CODE}\n{changed}")


def test_comments_stay_beside_their_code():
    remarks = ["the first of them", "and one more here", "kept for the report", "never above nine", "see the manual"]
    text = "\n".join(
        f"setting_{name} = lookup({name!r})   # {remark}" for name, remark in zip("abcde", remarks, strict=True)
    )
    document = glifo.read(Screen(56, 5).write(text).image)
    assert_reads(document.text, text)
    assert not document.tables


PHRASES = st.tuples(
    st.integers(0, 8),
    st.integers(0, 24),
    st.sampled_from([10, 10, 10, 16]),
    st.booleans(),
    st.text("ab1 ", min_size=1, max_size=22),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(PHRASES, max_size=50, unique_by=lambda phrase: phrase[:2]))
def test_any_scatter_of_text_is_laid_out_once_and_in_order(phrases):
    seen = [
        (strip, 96 * left + 0.8 * size * index + 12j * top, size, fixed, text[index - 1] == " ", "ab1".index(letter))
        for strip, (left, top, size, fixed, text) in enumerate(phrases)
        for index, letter in enumerate(text)
        if letter != " "
    ]
    strips, centres, sizes, fixed, spaced, classes = map(np.array, zip(*seen, strict=True) if seen else [()] * 6)
    known = {
        "strips": strips,
        "centres": centres,
        "downs": 1j * sizes,
        "advances": 0.8 * sizes,
        "fixed_pitch": 1.0 * fixed,
    }
    known |= {"spaced": 1.0 * spaced, "scores": Scores.of(np.eye(3)[classes.astype(int)] - 1)}
    blocks = arrange(Glyphs(**{field.name: known.get(field.name, sizes) for field in fields(Glyphs)}), tuple("ab1"))
    assert sorted(place for block in blocks for place in block.places) == list(range(len(seen)))
    for block in blocks:
        positions = list(zip(block.rows.tolist(), block.columns.tolist(), strict=True))
        assert positions == sorted(set(positions))
