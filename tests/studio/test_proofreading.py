"""The library under the studio."""

import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readable import evidence_of
from studio.using import TEXT, with_doubts

import glifo
from glifo.document import UNKNOWN, Document, Page
from glifo.errors import UsageError
from glifo.formats import NAMES, render
from glifo.imaging.opening import open_picture
from glifo.proofreading import Correction, Proofreader
from glifo.proofreading.excerpts import excerpts
from glifo.proofreading.proofs import Reading
from glifo.proofreading.rereading import reread
from glifo.recognition.decoding import decode

ROOT = Path(__file__).parents[2]
LOOK_ALIKES = "0O 1lI 5S 8B ., i: ce\nO0 Il1 S5 B8 ,. :i ec\n'a' -b- _c_ ,d,"


@pytest.fixture(scope="module")
def sighting(draw):
    return Proofreader(glifo.load()).sight(open_picture(draw()))


def proofreader_of(sighting):
    proofreader = Proofreader(glifo.load())
    proofreader.add("a", sighting)
    return proofreader


def at(proofreader, index, text, scope="shape"):
    left, top, right, bottom = proofreader.proofs["a"].glyphs[index].box
    return Correction("a", (left + right) / 2, (top + bottom) / 2, text, scope)


def lines(proofreader, key="a"):
    return proofreader.proofs[key].corrected().text.split("\n")


def test_each_character_is_one_shape_and_look_alikes_are_not_merged(draw):
    proofreader = Proofreader(glifo.load())
    proofreader.add("a", proofreader.sight(open_picture(draw(LOOK_ALIKES))))
    truth, shapes = "".join(LOOK_ALIKES.split()), proofreader.proofs["a"].reading.shapes.tolist()
    assert len(set(zip(truth, shapes, strict=True))) == len(set(truth)) == len(set(shapes))


def test_a_name_reaches_noisy_copies_on_a_page_added_later(sighting, draw):
    proofreader = proofreader_of(sighting)
    assert proofreader.correct(at(proofreader, 8, "Z")) == 5
    noisy = np.random.default_rng(0).normal(np.asarray(draw().convert("L")) * 0.7 + 50, 3)
    proofreader.add("b", proofreader.sight(open_picture(noisy.astype(np.uint8))))
    assert lines(proofreader, "b")[0] == "the quick Zebra ate a piZZa"


def test_a_glyph_corrected_alone_stops_following_its_shape(sighting):
    proofreader = proofreader_of(sighting)
    proofreader.correct(at(proofreader, 19, "s", "glyph"))
    assert proofreader.correct(at(proofreader, 8, "Z")) == 4
    assert lines(proofreader)[0] == "the quick Zebra ate a pisZa"


def test_glyphs_that_a_line_edit_left_alone_still_follow_their_shape(sighting):
    proofreader = proofreader_of(sighting)
    proofreader.correct(at(proofreader, 0, "a very quick zebra", "line"))
    proofreader.correct(at(proofreader, 8, "Z"))
    assert lines(proofreader)[0] == "a very quick Zebra"


@pytest.mark.parametrize(("text", "expected"), [(" ", "the quick  ebra ate a pi  a"), ("", "the quick ebra ate a pia")])
def test_a_space_keeps_the_column_and_no_text_closes_it(sighting, text, expected):
    proofreader = proofreader_of(sighting)
    proofreader.correct(at(proofreader, 8, text))
    assert lines(proofreader)[0] == expected


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"text": "a\nb"}, "line ends"),
        ({"text": "a" * 33}, "at most"),
        ({"x": -50}, "no glyph"),
        ({"scope": 1}, "shape"),
    ],
)
def test_impossible_corrections_are_refused(sighting, changes, cause):
    proofreader = proofreader_of(sighting)
    with pytest.raises(UsageError, match=cause):
        proofreader.correct(replace(at(proofreader, 0, "a"), **changes))


def test_the_manual_s_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/studio.md").read_text("utf-8"), re.DOTALL)[1], {})
    changed, text = capsys.readouterr().out.split(" ", 1)
    assert int(changed) == text.count("N") > 1


@pytest.fixture(scope="module")
def proof(sighting):
    return proofreader_of(replace(sighting, page=with_doubts(sighting.page, "q"))).proofs["a"]


def typed_over(proof, old, new):
    return proof.replaced(start := proof.text.index(old), start + len(old), new)


def test_a_pasted_text_stays_linked_to_the_ink(proof):
    pasted = typed_over(
        proof, TEXT, "7.\n\n" + TEXT.replace("quick", "qu{PI}ck").replace("ate a p", "p").replace("zebra", "zebras")
    )
    assert pasted.texts[3:13] == ["q", "u", "{PI}", *"ckzebra"]
    assert pasted.corrected().lines[-1].box == proof.corrected().lines[-1].box
    assert not pasted.doubts


def test_what_is_typed_after_a_deletion_gets_its_ink(proof):
    assert typed_over(proof, "q", "").replaced(4, 4, "g").texts[3] == "g"


EDITS = st.lists(st.tuples(st.integers(0, 80), st.integers(0, 12), st.text("az{ \n😀", max_size=6)), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(EDITS)
def test_any_edits_give_the_typed_text_in_every_format_and_outlive_another_reading(proof, edits):
    text = proof.text
    for start, length, typed in edits:
        start, end = min(start, len(text)), min(start + length, len(text))
        proof, text = proof.replaced(start, end, typed), text[:start] + typed + text[end:]
    assert proof.text == text == reread(proof, proof.reading).text
    assert (np.diff(proof.spans.ravel(), prepend=0, append=len(text)) >= 0).all()
    untouched = np.flatnonzero(~proof.settled)
    assert [proof.texts[glyph] for glyph in untouched] == [proof.glyphs[glyph].text for glyph in untouched]
    assert proof.corrected().text == "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
    outputs = {format: render(Document((proof.corrected(),)), format) for format in NAMES}
    assert json.loads(outputs["json"])["pages"][0]["text"].split() == text.split()
    assert [row.split("\t")[-1] for row in outputs["tsv"].splitlines() if row[0] == "5"] == text.split()
    assert [
        word.get("CONTENT") for word in ElementTree.fromstring(outputs["alto"]).findall(".//{*}String")
    ] == text.split()


def test_a_copied_table_holds_no_formula():
    block = decode(evidence_of("Name  Count  Note\noak   1      =1+1\ntea   5      x\nsalt  3      y"))
    assert "oak\t1\t'=1+1\n" in excerpts(Page(1, 900, 900, (block,)))[0].text


def test_another_reading_replaces_only_what_nobody_touched(proof):
    (block,) = proof.reading.page.blocks
    glyphs = (tuple(glyph._replace(text=glyph.text.upper()) for glyph in line.glyphs) for line in block.lines)
    lines = [replace(line, glyphs=own) for line, own in zip(block.lines, glyphs, strict=True)]
    lines[0] = replace(lines[0], glyphs=lines[0].glyphs[1:])  # it misses the glyph that a person corrected
    page = replace(proof.reading.page, blocks=(replace(block, lines=tuple(lines)),))
    for old, new in [("t", "ť"), ("q", "q"), ("ate ", ""), ("\n  and", "\nnew line\n  and")]:
        proof = typed_over(proof, old, new)
    again = reread(proof, Reading(page, proof.reading.shapes[1:]))
    assert again.text == "ťHE qUICK ZEBRA A PIZZA\nnew line\n  and DOZED IN THE BREEZE\nWHILE FIVE BOXERS JUMPED"


def test_doubts_can_be_left_out_of_a_transcript(proof):
    assert proof.without_doubts() == TEXT.replace("q", UNKNOWN)


def test_ink_that_the_model_cannot_read_can_be_named(draw):
    runes = np.random.default_rng(0).integers(0, 2, (4, 6, 4)).repeat(3, axis=1).repeat(3, axis=2)
    text = np.random.default_rng(1).integers(0, 4, (4, 16))
    cells = np.pad(runes, [(0, 0), (6, 6), (2, 2)])[text]
    picture = open_picture(np.pad(255 * np.hstack(np.hstack(cells)), 20).astype(np.uint8))
    proofreader = Proofreader(glifo.load(), every_mark=True)
    proofreader.add("a", proofreader.sight(picture))
    keys = 0
    while (unnamed := np.flatnonzero(~proofreader.proofs["a"].settled)).size:
        proofreader.correct(at(proofreader, unnamed[0], "αβγδ"[text.flat[unnamed[0]]]))
        keys += 1
    assert keys <= text.size / 4
    assert lines(proofreader) == ["".join("αβγδ"[rune] for rune in row) for row in text]
