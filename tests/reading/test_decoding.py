import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readable import evidence_of

from glifo.document import UNKNOWN, Box
from glifo.recognition.decoding import decode
from glifo.recognition.decoding.line_numbers import without_line_numbers


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text("ab<  \n", max_size=40))
def test_indents_spaces_and_blank_lines_follow_from_position(text):
    lines = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n").split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line), default=0)
    block = decode(evidence_of(text))
    assert (block.text if block else "") == "\n".join(line[margin:] for line in lines)


def test_dirt_gives_no_glyph_no_line_and_no_indent():
    dirt = {place: {" ": 1} for place in [(0, 0), (0, 4), (0, 9), (1, 3), (4, 0)]}
    assert decode(evidence_of("   a b\n\n    c", dirt)).text == "a b\n\n c"
    assert decode(evidence_of("a b", {(0, 1): {"": 1}}, grid=False)).text == "ab"
    assert decode(evidence_of("", dirt)) is None


def test_confidence_doubt_and_alternatives():
    unsure = {(0, 1): {"l": 0.6, "I": 0.1, "1": 0.3}, (0, 3): {UNKNOWN: 1}}
    sure, doubted, _, unknown = decode(evidence_of("abcd", unsure)).lines[0].glyphs
    assert (sure.doubtful, sure.alternatives, sure.confidence) == (False, (), pytest.approx(1))
    assert (doubted.text, doubted.doubtful, doubted.confidence) == ("l", True, pytest.approx(0.6))
    assert doubted.alternatives == (("1", pytest.approx(0.3)), ("I", pytest.approx(0.1)))
    assert (unknown.text, unknown.doubtful) == (UNKNOWN, True)


def test_a_glyph_that_may_have_been_lost_puts_its_neighbour_in_doubt():
    line = decode(evidence_of("ab c", {(0, 2): {" ": 0.55, ".": 0.45}})).lines[0]
    assert (line.text, [glyph.doubtful for glyph in line.glyphs]) == ("ab c", [False, True, False])


def test_words():
    words = decode(evidence_of("ab  c", {(0, 1): {"b": 0.7, "h": 0.3}})).lines[0].words
    assert [(word.text, word.box) for word in words] == [("ab", Box(0, 0, 19, 18)), ("c", Box(40, 0, 49, 18))]
    assert words[0].confidence == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 8  if a:\n 9      b\n10\n11  12 + c", "if a:\n    b\n\n12 + c"),
        ("1 │ a\n2 │   b\n3 │ c", "a\n  b\nc"),
        ("9:a\n10:  b\n11:c", "a\n  b\nc"),
        ("1 long\n  wrapped\n2  b\n3 c\n7 d", "long\nwrapped\n b\nc\nd"),
        ("  7 a\n* 8 b\n  9 c\n 1O d\n 11 e\n 12 f\n-- INSERT --", "a\nb\nc\nd\ne\nf\n-- INSERT --"),
        ("2 a\n1 b\n0 c\n1 d", "a\nb\nc\nd"),
        ("1\n2\n3", None),
        ("17 a\n4 b\n250 c", "17 a\n4 b\n250 c"),
        ("3 a\n3 b", "3 a\n3 b"),
        ("1 a", "1 a"),
    ],
)
def test_only_a_column_that_counts_is_dropped(text, expected):
    block = decode(without_line_numbers(evidence_of(text)))
    assert (block and block.text) == expected
