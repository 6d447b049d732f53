"""The page settles unsure glyphs. The scores are made to order, so that only the rescorer is on trial."""

from dataclasses import replace

import numpy as np
from drawn import CODE, PROSE, SANS, screenshot, typeset

import glifo
from glifo.pipeline import lay_out, locate
from glifo.recognition.adaptation import adapt
from glifo.recognition.decoding import decode_page
from glifo.recognition.evidence import evidence_of

MODEL = glifo.load()


def read_with_doubt(picture, text, chances):
    """`chances` gives the classifier's opinion of some glyphs, by their place in the text. It is sure of the rest."""
    view, glyphs, _ = locate(np.asarray(picture), MODEL)
    blocks = lay_out(glyphs, view, MODEL)
    (block,), windows = evidence_of(blocks, glyphs, view, MODEL)
    opinions = [chances.get(place, {letter: 1}) for place, letter in enumerate(text) if not letter.isspace()]
    scores = np.full(block.scores.shape, -25, np.float32)
    for row, opinion in zip(scores, opinions, strict=True):
        row[list(map(MODEL.alphabet.index, opinion))] = np.log(list(opinion.values()))
    return decode_page(adapt([replace(block, scores=scores)], windows, MODEL))[0][0]


def test_spelling_breaks_a_tie_between_glyphs_that_are_drawn_alike():
    text = f"{PROSE}\nIt lists all the lamps that will fall in Illinois."
    chances = {place: {"l": 0.45, "I": 0.55} for place, letter in enumerate(text) if letter in "lI"}
    assert read_with_doubt(typeset(text, SANS, 18), text, chances).text == text


def test_the_shapes_of_sure_glyphs_outweigh_the_neighbours():
    text = f"{CODE}\nOPEN DOOR = 10000 + 2030\ncode = 45O72 + FL0OR"
    chances = {text.index("O72"): {"0": 0.6, "O": 0.4}, text.index("0OR"): {"0": 0.4, "O": 0.6}}
    assert read_with_doubt(screenshot(text, size=18), text, chances).text == text


def test_spelling_does_not_overrule_clear_ink():
    text = PROSE.replace("weight", "wcight").replace("nothing", "nothlng")
    chances = {text.index("cight"): {"c": 0.99, "e": 0.01}, text.index("lng"): {"l": 0.99, "i": 0.01}}
    assert read_with_doubt(screenshot(text, size=18), text, chances).text == text


def test_what_the_page_cannot_settle_stays_doubtful():
    text = f"{PROSE}\nkey: xQ7lZk"
    block = read_with_doubt(typeset(text, SANS, 18), text, {len(text) - 3: {"l": 0.5, "I": 0.5}})
    assert block.lines[-1].glyphs[-3].doubtful
