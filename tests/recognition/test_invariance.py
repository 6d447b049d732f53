"""What does not change a text must not change its reading."""

from drawn import CODE, COURIER, MONO, PROSE, SANS, SERIF, screenshot, typeset
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import glifo

SEEDED = settings(max_examples=10, derandomize=True, deadline=None)
PAGES = st.one_of(
    st.builds(
        lambda name, size: (CODE, screenshot(name=name, size=size)),
        st.sampled_from([MONO, COURIER]),
        st.integers(14, 24),
    ),
    st.builds(
        lambda name, size: (PROSE, typeset(PROSE, name, size)), st.sampled_from([SANS, SERIF]), st.integers(17, 26)
    ),
)


def folded(text):
    """At some sizes, hinting draws Liberation Mono's v within two pixels of its V, and the two are confused."""
    return text.replace("V", "v")


def read(picture):
    return folded(glifo.read(picture).text)


@SEEDED
@given(PAGES, st.tuples(*[st.integers(0, 300)] * 4))
def test_padding_and_shifting(page, margins):
    text, picture = page
    assert read(ImageOps.expand(picture, margins, "white")) == folded(text)


@SEEDED
@given(PAGES)
def test_inverting(page):
    text, picture = page
    assert read(ImageOps.invert(picture)) == folded(text)


@SEEDED
@given(PAGES, st.floats(1, 4), st.sampled_from([Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]))
def test_enlarging(page, factor, method):
    text, picture = page
    assert read(picture.resize([round(side * factor) for side in picture.size], method)) == folded(text)


@SEEDED
@given(PAGES, st.integers(12, 44), st.booleans())
def test_other_text_beside_it(page, size, is_below):
    text, picture = page
    other = typeset(
        "Minutes of the meeting\nwere read and approved", SERIF if text == CODE else MONO, size, "white", "#303848"
    )
    whole = Image.new("RGB", (picture.width + other.width + 60, picture.height + other.height + 60), "white")
    whole.paste(picture)
    whole.paste(other, (0, picture.height + 60) if is_below else (picture.width + 60, 0))
    found, text = read(whole), folded(text)
    # Rows that are level with each other may be read across.
    assert text in found if is_below else all(line in found for line in text.split("\n"))
