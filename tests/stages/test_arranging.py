"""Layout by itself, on glyphs that are placed to order."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from glifo.layout.arranging import arrange
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores

ALPHABET = ("", *map(chr, range(0x21, 0x7F)))
SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def placed(text, turn=0.0, noise=0.0):
    """In cells of 10 × 20 pixels, with a strip for each row."""
    cells = [(x, y, each) for y, line in enumerate(text.split("\n")) for x, each in enumerate(line) if each != " "]
    columns, rows, texts = map(np.array, zip(*cells, strict=True))
    ones, errors = np.ones(len(cells)), np.random.default_rng(0).normal(0, noise, (len(cells), 2)) @ (1, 1j)
    centres = (10 * columns + 20j * rows + errors) * np.exp(1j * turn)
    return Glyphs(
        strips=np.unique(rows, return_inverse=True)[1],
        centres=centres,
        downs=12j * ones * np.exp(1j * turn),
        framings=12 * ones,
        advances=10 * ones,
        boxes=np.column_stack([centres.real - 4, centres.imag - 6, centres.real + 4, centres.imag + 6]),
        spaced=1.0 * (np.diff(columns, prepend=-2) != 1),
        fixed_pitch=ones,
        upside_down=0 * ones,
        light=ones < 0,
        line_odds=ones,
        centre_odds=ones,
        contrasts=200 * ones,
        finders=ones.astype(int),
        certainties=ones,
        scores=Scores.of(np.where(texts[:, None] == np.array(ALPHABET), 0, -20.0)),
    )


def text_of(block, glyphs):
    sheet = np.full((np.ptp(block.rows) + 1, block.columns.max() + 1), " ")
    sheet[block.rows - block.rows.min(), block.columns] = np.array(ALPHABET)[glyphs.classes[block.places]]
    return "\n".join("".join(row).rstrip() for row in sheet)


@SEEDED
@given(st.lists(st.integers(0, 8), min_size=3, max_size=12), st.floats(-0.04, 0.04), st.floats(0, 0.5))
def test_a_grid_keeps_its_indents_when_it_is_turned_and_shaken(indents, turn, noise):
    text = "\n".join(" " * indent + "value = compute(first, second)" for indent in [0, *indents])
    glyphs = placed(text + "\n\nreturn value", turn, noise)
    assert [text_of(block, glyphs) for block in arrange(glyphs, ALPHABET)] == [text + "\n\nreturn value"]


def test_courier_with_lines_two_pitches_apart_gains_no_blank_lines():
    text = "\n".join(["The Quick Brown Fox"] * 6)
    glyphs = placed(text)
    glyphs = replace(glyphs, downs=glyphs.downs * 0.8, framings=glyphs.framings * 0.8)
    assert [text_of(block, glyphs) for block in arrange(glyphs, ALPHABET)] == [text]


def test_square_tiles_keep_their_rows_when_one_is_located_badly():
    text = "HIGH SCORE\n\nLEVEL ONE\nLEVEL TWO\n\n\n\nLIVES TEN\n\n\n\nTIME LEFT\n\nGAME OVER"
    glyphs = placed(text)
    centres = glyphs.centres.real + 1j * (glyphs.centres.imag / 2 - 0.8 * (glyphs.strips == 1))
    boxes = np.column_stack([centres.real - 4, centres.imag - 4, centres.real + 4, centres.imag + 4])
    glyphs = replace(glyphs, centres=centres, downs=glyphs.downs * 0.7, framings=glyphs.framings * 0.7, boxes=boxes)
    assert [text_of(block, glyphs) for block in arrange(glyphs, ALPHABET)] == [text]


@SEEDED
@given(st.text("ab1.|   \n", max_size=200).filter(str.strip))
def test_every_glyph_is_in_one_block_and_none_lies_on_another(text):
    glyphs = placed(text, noise=1)
    blocks = arrange(glyphs, ALPHABET)
    assert sorted(np.concatenate([block.places for block in blocks])) == list(range(len(glyphs)))
    assert all(len(set(zip(block.rows, block.columns, strict=True))) == len(block.places) for block in blocks)
