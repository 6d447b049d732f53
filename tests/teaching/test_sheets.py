import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from teachable import CELLS, EXAMPLES, QUIJOTE, teach, tiled, write_sheet

import glifo
from glifo.document import UNKNOWN
from glifo.errors import InputError
from glifo.teaching.sources import gather
from glifo.teaching.sources.tile_sheets import CP437


def texts_of(folder, shown, content, encoding="utf-8"):
    Image.fromarray(tiled(shown)).save(folder / "sheet.png")
    (folder / "sheet.txt").write_bytes(content.encode(encoding))
    (sheet,) = gather([folder / "sheet"], print).typefaces
    return list(sheet.cells.texts)


@pytest.fixture(scope="module")
def model():
    return glifo.train(EXAMPLES / "typeface")


@pytest.mark.parametrize(
    "content",
    [
        "4 10 20\n0\n0\n1\n1\nA\nÑ\n",
        "4 10 20\r\n0 0 1 1\r\nA\r\nN\u0303",
        "4 10 20 0 0 1 1\nA \nÑ\n\n\n",
        "4 10 20\n0 A\n0 A\n1 Ñ\n1 Ñ\n",
        "My sheet\n\n4, 10, 20\n0,A\n0,A\n1,Ñ\n1,Ñ\n",
        "4 10x20\n\n1\n1\n2\n2\n\nA\n\nÑ\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_forms_of_a_sheets_text(tmp_path, content, encoding):
    assert texts_of(tmp_path, "AaÑñ", content, encoding) == ["A", "A", "Ñ", "Ñ"]


@pytest.mark.parametrize(
    ("shown", "content", "expected"),
    [
        ("a b", "3 10 20\n0\n1\n2\na\n\nb\n", "a b"),
        ("ab ", "3 10 20\n0\n1\n2\na\nb", "ab "),
        (" ab", "3 10 20\n0\n1 a\n2 b\n", " ab"),
        ("0123", "4 10 20\n0 0\n1 1\n2 2\n3 3\n", "0123"),
        ("98", "2 10 20\n0\n1\n9\n8\n", "98"),
        ("ab", "2 10 20\n1\n0\nffi\n{CLR}\n", ["{CLR}", "ffi"]),
        ("ab\ncd\ne ", "5 10 20\n0 1 2 3 4\na\nb\nc\nd\ne\n", "abcde"),
    ],
)
def test_spaces_digits_words_and_rows(tmp_path, shown, content, expected):
    assert texts_of(tmp_path, shown, content) == list(expected)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("4 10 20\n0\n1\n2\n3\na\nb\nc\nd\n", r"sheet.png: is 30×20 pixels, but sheet.txt describes 4 cells"),
        ("3 10 21\n0\n1\n2\na\nb\nc\n", "is 30×20 pixels"),
        ("3 10 20\n0\n1\n2\na\nb\n", "sheet.txt: class 2 has no string"),
        ("3 10\n0\n1\n2\na\nb\nc\n", "first line is its cells' count, width and height"),
        ("3 10 20\n0\n1\n", "2 class numbers for 3 cells"),
        ("3 10 20\n0\n-1\n2\na\nb\nc\n", "line 3: expected class number 2 of 3"),
        ("3 10 20\n0 a\n0 b\n1 c\n", "line 3: class 0 is 'b' here and 'a' above"),
        ("3 10 20\n0 1 2\na\nb\nc\nd\n", "4 strings for classes 0 to 2"),
    ],
)
def test_a_faulty_text_is_named_with_its_cause(tmp_path, content, problem):
    with pytest.raises(InputError, match=problem):
        texts_of(tmp_path, "abc", content)


def test_a_page_that_begins_with_three_numbers_is_no_sheet(tmp_path):
    Image.fromarray(tiled("10 20 30\nand so on")).save(tmp_path / "page.png")
    (tmp_path / "page.txt").write_text("10 20 30\nand so on\n")
    assert len(gather([tmp_path], print).transcribed) == 1


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"0123 \n\n\ta,\0é\f", "999999999", "-1"]), max_size=16).map("".join))
def test_any_text_gives_a_name_for_each_cell_or_an_input_error(tmp_path_factory, body):
    try:
        assert len(texts_of(tmp_path_factory.getbasetemp(), "ab", f"2 10 20\n{body}")) == 2
    except InputError as error:
        assert "sheet." in str(error)


def test_the_example_reads_exactly_in_any_colours_and_at_any_scale(model):
    page = Image.open(EXAMPLES / "page.bmp").convert("L")
    coloured = np.where(np.pad(page, 7, constant_values=255)[..., None], (10, 20, 90), (250, 220, 0)).astype(np.uint8)
    for picture in (page, coloured.repeat(3, 0).repeat(3, 1), page.resize((690, 221), Image.BICUBIC)):
        assert glifo.read(picture, model).text == QUIJOTE
    assert glifo.read(tiled("1lI0"), model).text == "1lI0"
    assert set(model.characters) == set(CELLS) - {" "}


@pytest.mark.parametrize(
    "options",
    [
        {"plain": True},
        {"plain": True, "learning_rate": 0.01, "epochs": 100},
        {"plain": True, "learning_rate": 0.5, "epochs": 100},
        {"plain": True, "classifier": "kernel"},
    ],
    ids=str,
)
def test_the_example_reads_exactly_by_the_textbook(options):
    model, notes = teach(EXAMPLES / "typeface.txt", **options)
    assert glifo.read(EXAMPLES / "page.bmp", model).text == QUIJOTE and not notes
    assert (model.geometry.width, model.geometry.height) == (10, 20)


@pytest.mark.parametrize(
    "options",
    [
        {"plain": True},
        {"learning_rate": 0.1, "epochs": 25},
        {"classifier": "kernel"},
        {"layers": (48, 32), "activations": ("relu", "tanh", "sigmoid"), "learning_rate": 0.01, "epochs": 15},
    ],
    ids=str,
)
def test_a_model_of_digits_does_not_read_letters_as_digits(tmp_path, options):
    model = glifo.train(write_sheet(tmp_path, "0123456789"), **options)
    assert glifo.read(tiled("9876543210 42"), model).text == "9876543210 42"
    (line,) = glifo.read(tiled("12 kWxmA 345678"), model).pages[0].lines
    assert all(glyph.text == UNKNOWN or glyph.doubtful for glyph in line.glyphs[2:7])
    assert glifo.read(tiled("HP 35 GOLD 120"), model).text.split()[1::2] == ["35", "120"]


def test_a_second_sheet_adds_and_a_corrected_one_replaces(tmp_path):
    first = glifo.train(write_sheet(tmp_path, "abc", "abX"), plain=True)
    second = glifo.train(write_sheet(tmp_path, "de", name="more"), start=first)
    third = glifo.train(write_sheet(tmp_path, "abc"), start=second)
    assert [glifo.read(tiled("decab"), model).text for model in (second, third)] == ["deXab", "decab"]
    assert (first.characters, third.characters) == (tuple("Xab"), tuple("abcde"))


def test_glyphs_that_the_model_misreads_are_named(tmp_path):
    _, (_, note) = teach(write_sheet(tmp_path, "aab", "xyb"), plain=True, epochs=50)
    assert "misreads 1 of the glyphs" in note and ("x→y" in note or "y→x" in note)


@pytest.mark.parametrize("downwards", [False, True])
def test_a_code_page_tile_sheet_needs_no_text(tmp_path, downwards):
    rows = np.array([text if text in CELLS else " " for text in CP437]).reshape(16, 16)
    ink = tiled("\n".join(map("".join, rows.T if downwards else rows))) == 0
    Image.fromarray(np.where(ink[..., None], 255, (255, 0, 255)).astype(np.uint8)).save(tmp_path / "tiles.png")
    assert glifo.read(tiled(QUIJOTE), glifo.train(tmp_path / "tiles.png", plain=True)).text == QUIJOTE


def test_a_screenshot_without_a_transcript_is_no_tile_sheet(tmp_path):
    Image.fromarray(tiled(QUIJOTE)[:, :480]).save(tmp_path / "shot.png")
    with pytest.raises(InputError, match=r"put its transcript in shot\.gt\.txt"):
        glifo.train(tmp_path / "shot.png")


def test_a_plain_model_leaves_out_a_cell_that_is_named_unknown(tmp_path):
    model = glifo.train(write_sheet(tmp_path, "abc", ["a", "b", UNKNOWN]), plain=True)
    assert model.characters == ("a", "b")
    assert glifo.read(tiled("abba"), model).text == "abba"


@pytest.mark.parametrize("margin", [1, 2, 5])
def test_the_boxes_of_an_enlarged_tiled_picture_lie_on_its_ink(tmp_path, margin):
    model, small = glifo.train(write_sheet(tmp_path, "abc"), plain=True), tiled("cab")
    grey = np.pad(small.repeat(4, axis=0).repeat(4, axis=1), margin, constant_values=small[0, 0])
    ys, xs = np.nonzero(grey != grey[0, 0])
    assert glifo.read(grey, model).lines[0].box == (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)
