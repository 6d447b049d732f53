import re

import numpy as np
import pytest
from drawn import CODE, SANS, Screen, font
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from readable import picture_of
from teachable import CELLS, EXAMPLES, QUIJOTE, teach, tiled

import glifo
from glifo.errors import InputError
from glifo.recognition.lesson import Strip
from glifo.teaching import training
from glifo.teaching.alignment.study import study
from glifo.teaching.strips import features_of
from glifo.teaching.transcripts import Page, find_transcribed, open_transcribed, tidy

LISTING = """\
for row in range(11, 101):
    total = total + rates[row] * 1.15

    if total > 1000 and row != 12:
        print("large", total, row)
    else:
        small.append(row + 21)
return sorted(small), total"""


@pytest.fixture(autouse=True)
def shorter_training(monkeypatch):
    monkeypatch.setitem(training.EXAMPLES, "page", 8000)
    monkeypatch.setattr(training, "DRAFT_EXAMPLES", 4000)


def studied(text, picture=None):
    page = Page("page.txt", np.asarray(picture_of(LISTING) if picture is None else picture), text)
    (found,) = study([page], glifo.load(), glifo.load(), np.random.default_rng(0))
    return found


def glyphs(text):
    return "".join(text.split())


def alien_cells():
    """Letters made of random blocks, which no model has seen."""
    rng = np.random.default_rng(1)
    cells = {" ": np.full((24, 14), 255, np.uint8)}
    for text in sorted(set(QUIJOTE) - {" ", "\n"}):
        blocks = rng.random((7, 5)) < 0.45
        blocks[[0, -1]] |= rng.random((2, 5)) < 0.5
        blocks[:, rng.integers(5)] = True
        cells[text] = np.pad(np.where(blocks.repeat(2, 0).repeat(2, 1), 0, 255), ((5, 5), (2, 2)), constant_values=255)
    return {text: cell.astype(np.uint8) for text, cell in cells.items()}


def test_pictures_are_paired_with_their_texts(tmp_path):
    names = "a.png a.gt.txt a.txt B.TIF b.TXT c.bin.png c.gt.txt d.png e.txt sub/f.jpg sub/f.txt .old/g.png .old/g.txt"
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    pairs = [(pair.picture.name, pair.transcript.name) for pair in find_transcribed(tmp_path)]
    assert pairs == [("B.TIF", "b.TXT"), ("a.png", "a.gt.txt"), ("c.bin.png", "c.gt.txt"), ("f.jpg", "f.txt")]
    assert [len(find_transcribed(tmp_path / name)) for name in ("a", "a.png", "a.gt.txt", "d.png")] == [1, 1, 1, 0]


def test_form_feeds_share_a_text_among_the_pages_of_a_file(tmp_path):
    first, *rest = (Image.new("L", (8, 8), shade) for shade in (10, 20, 30))
    first.save(tmp_path / "book.tif", save_all=True, append_images=rest)
    (tmp_path / "book.txt").write_text("one\nmore\n\f\fthree\n")
    pages = open_transcribed(*find_transcribed(tmp_path))
    assert [(page.pixels[0, 0], page.text.split(), page.first_line) for page in pages] == [
        (10, ["one", "more"], 1),
        (30, ["three"], 3),
    ]


@pytest.mark.parametrize(
    "typed",
    [
        LISTING,
        re.sub(r"\n\s+", "\n", LISTING),
        LISTING.replace(" ", ""),
        " ".join(LISTING.split()),
        "\n".join(LISTING.split("\n")[:2]),
        re.sub(r"    if .*\n", "", LISTING),
        "\n".join([*LISTING.split("\n")[4:], *LISTING.split("\n")[:4]]),
    ],
    ids=["exact", "no indents", "no spaces", "one line", "first lines", "a line skipped", "another order"],
)
def test_transcripts_as_people_type_them(typed):
    found = studied(typed)
    whole, network = Strip.joined(found.strips), glifo.load().locator
    readings = network.names.predict(features_of(found.strips, network)).argmax(axis=1)
    assert "".join(found.texts) == glyphs(typed) and not found.misfits
    assert np.mean(np.array(glifo.load().alphabet)[readings] == whole.texts, where=whole.legible) > 0.97


def test_slips_are_listed_and_left_out():
    typed = LISTING.replace("1.15", "l.15").replace("print", "prinnt").replace("sorted", "sortd") + "\nQUUX BUZZ JYKW"
    found = studied(typed)
    assert found.misfits[0] == "page.txt, line 2, column 34: this looks like 1, the transcript says l"
    assert re.fullmatch(r"page.txt, line 5, column 1[23]: no glyph was found for n", found.misfits[1])
    assert found.misfits[2:] == ("page.txt, line 9: this line is not in the picture",)
    assert found.texts.count("l") == LISTING.count("l") and " " not in found.texts


def test_a_symbol_may_have_a_name_in_brackets():
    text = "print ♠ and then x[i] and ♠ again\nand {a} or ♠ once more"
    assert "".join(studied(text.replace("♠", "{spade}"), picture_of(text)).texts) == glyphs(text).replace(
        "♠", "{spade}"
    )
    assert studied(text.replace("♠", "{spade}"), picture_of(text)).texts.count("{spade}") == 3


@pytest.mark.parametrize("text", [QUIJOTE, "Some other line of text"])
def test_the_transcript_of_another_page_is_an_error(text):
    with pytest.raises(InputError, match=r"other.txt: only \d+ of its \d+ characters fit"):
        glifo.train(Page("other.txt", np.asarray(picture_of(LISTING)), text))


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("ab {}<>\n\t\f\r\u0301\u200d\x01"), max_size=12))
def test_any_transcript_is_studied_or_an_input_error(text):
    try:
        found = studied(tidy(text, "page.txt"), tiled("ab ba"))
        assert len(found.texts) == len(found.windows) <= 4
    except InputError as error:
        assert "page.txt" in str(error)


def test_a_typeface_that_the_built_in_model_cannot_read():
    cells, lines = alien_cells(), QUIJOTE.split("\n")
    typed = "\n".join(lines[:2] + lines[3:])
    model = glifo.train(Page("alien", np.pad(tiled(QUIJOTE, cells), 20, constant_values=255), typed))
    other = "una casa de la costa\nno tiene las dos salas\ncon sol todo el dia"
    picture = np.pad(tiled(other, cells), 20, constant_values=255)
    assert glifo.read(picture, model).text == other != glifo.read(picture).text


def test_teaching_again_adds_replaces_and_forgets_nothing():
    def page(text, name):
        return Page(name, np.asarray(picture_of(text.replace("§", "♠").replace("Ѣ", "♠").replace("Ω", "☺"))), text)

    first, second = "a § is here and § there\nand § once more", "now Ω comes and Ω goes\nthen Ω rests"
    model, _ = teach(page(first.replace("§", "Ѣ"), "first"))
    model, _ = teach(page(second, "second"), start=model)
    probe = picture_of("the ♠ and the ☺ of\nQUICK JUMPS 2468")
    assert glifo.read(probe, model).text == "the Ѣ and the Ω of\nQUICK JUMPS 2468"
    model, _ = teach(page(first, "first, renamed"), start=model)
    assert glifo.read(probe, model).text == "the § and the Ω of\nQUICK JUMPS 2468"
    assert "Ѣ" not in model.alphabet and [lesson.source for lesson in model.lessons] == ["first, renamed", "second"]


def test_one_bad_line_among_many_is_left_out_with_a_warning():
    lines = QUIJOTE.split("\n")[:5]
    pages = [Page(f"line{n}", np.pad(tiled(line, CELLS), 8, constant_values=255), line) for n, line in enumerate(lines)]
    _, notes = teach(*pages, Page("stray", pages[0].pixels, "WHAT IS THIS DOING HERE"), epochs=1)
    assert len(notes) == 1 and re.fullmatch(r"stray: only .* so it is left out", notes[0])


def test_the_walk_through_of_the_manual(monkeypatch):
    monkeypatch.undo()  # the manual trains in full
    model, notes = teach(EXAMPLES / "listing-1.png")
    text = (EXAMPLES / "listing-2.gt.txt").read_text("utf-8").rstrip()
    assert glifo.read(EXAMPLES / "listing-2.png", model).text == text and not notes


def ruled(text):
    """On paper with a dashed rule under each line and rings in its margin."""
    picture = ImageOps.expand(picture_of(text), (60, 0, 120, 0), 255)
    draw = ImageDraw.Draw(picture)
    for y in range(20, picture.height - 40, 28):
        draw.ellipse((32, y + 5, 46, y + 19), None, 0, 2)
        for x in range(picture.width - 132, picture.width, 12):
            draw.line((x, y + 12, x + 8, y + 12), 0, 2)
    return np.asarray(picture)


def test_what_a_transcript_leaves_out_of_its_page_is_no_text():
    other = "the harbour keeper wrote down\nevery ship that came or went\nwith the name of her master"
    model = glifo.train(Page("ruled", ruled(QUIJOTE), QUIJOTE))
    assert glifo.read(ruled(other), model).text == other != glifo.read(ruled(other)).text


def beside_an_advertisement(listing):
    screen = Screen(columns=80, rows=10, size=20).write(listing, column=24)
    for row, line in enumerate(("Dealers everywhere", "Ask for the leaflet", "Prices on request")):
        screen.draw.text((10, 90 + 36 * row), line, "black", font(SANS, 27))
    return np.asarray(screen.image)


def test_words_in_the_margin_are_left_out_if_the_transcript_left_them_out():
    picture, other = beside_an_advertisement(LISTING), beside_an_advertisement(CODE)
    assert "leaflet" in glifo.read(other).text
    model = glifo.train(Page("listing", picture, LISTING))
    assert glyphs(glifo.read(other, model).text) == glyphs(CODE)
    assert glifo.read(other[:, :290], model).text.startswith("Dealers")  # by themselves they are the main text
    assert studied(glifo.read(picture).text, picture).has_margins


def test_text_that_a_transcript_skips_is_not_taught_as_no_text():
    found = studied(LISTING.replace("    else:\n", ""))
    assert " " not in found.texts and "else:" not in "".join(found.texts)


def test_a_symbol_of_several_marks_is_one_glyph():
    symbol = np.full((20, 10), 255, np.uint8)
    symbol[3:16, 0:2] = symbol[3:16, 4:5] = symbol[3:9, 7:10] = 0
    cells, typed = CELLS | {"§": symbol}, "§4721§ 90§358 61§\n83§5 §2946§ 170§3\n§5§ 6280§19 §734"
    model = glifo.train(Page("marks", np.pad(tiled(typed, cells), 20, constant_values=255), typed))
    assert glifo.read(np.pad(tiled("19§§64 §30§", cells), 20, constant_values=255), model).text == "19§§64 §30§"


def test_an_unknown_glyph_in_a_transcript_teaches_nothing():
    found = studied(LISTING.replace("range", "ra\ufffdge"))
    assert "".join(found.texts) == glyphs(LISTING).replace("range", "rage") and not found.misfits
