"""`glifo eval` on sheets and pages. Glyph sets are measured where they are learnt."""

import json
from collections import Counter

import pytest
from lxml import html
from PIL import Image
from readable import evidence_of
from scipy.stats import binomtest
from teachable import CELLS, run, tiled, write_sheet

import glifo
from glifo.document import Box, Document, Page
from glifo.errors import InputError, OutputError, UsageError
from glifo.evaluation import DoubtCounts, Evaluation, evaluate
from glifo.recognition.decoding import decode

TEXT = "En un lugar\n  de la Mancha\nno ha mucho"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    sheet = write_sheet(folder, "".join(sorted(set(TEXT) & set(CELLS))))
    glifo.train(sheet, plain=True).save(folder / "model.bin")
    return folder / "model.bin"


def write_page(folder, name, transcript):
    Image.fromarray(tiled(TEXT)).save(folder / f"{name}.png")
    (folder / f"{name}.gt.txt").write_text(transcript, "utf-8")


def test_pages_are_counted_with_and_without_layout(model, tmp_path):
    write_page(tmp_path, "right", TEXT + "  \r\n")
    write_page(tmp_path, "wrong", "En un lugor\nde la Mancha!\nno ha muho")
    result = json.loads(run("eval", tmp_path, "-m", model, "--json").stdout)
    counts = {"errors": 3, "total": 56, "layout_errors": 5, "lines": 6, "exact_lines": 3, "pages": 2, "exact_pages": 1}
    assert {name: result[name] for name in counts} == counts
    assert {(each["truth"], each["read"]) for each in result["confusions"]} == {("o", "a"), ("!", ""), ("", "c")}
    assert "o read as a" in run("eval", tmp_path / "wrong.png", "-m", model).stdout


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u2007", "\u2009"])
def test_any_kind_of_space_in_a_transcript_is_a_space(model, tmp_path, space):
    write_page(tmp_path, "page", f" {TEXT}".replace("\n", "\n ").replace(" ", space))
    result = json.loads(run("eval", tmp_path, "-m", model, "--json").stdout)
    assert (result["errors"], result["layout_errors"], result["exact_pages"]) == (0, 0, 1)


def test_the_report_shows_each_mistake_and_keeps_text_as_text(model, tmp_path):
    write_page(tmp_path, "a&amp;b", TEXT.replace("lug", "<b>"))
    assert run("eval", tmp_path, "-m", model, "--report", tmp_path / "report.html").exit_code == 0
    report = html.parse(tmp_path / "report.html")
    assert report.xpath("//figure[img]//code/text()") == ["< read as l", "b read as u", "> read as g"]
    assert report.xpath("//figure[1]//small/text()") == [str(tmp_path / "a&amp;b.gt.txt"), "line 1, column 7"]
    assert report.xpath("//td[@class='wrong']/text()") == ["1", "1", "1"]


def test_a_report_replaces_only_a_report(model, tmp_path):
    write_page(tmp_path, "page", TEXT)
    codes = [
        run("eval", tmp_path, "-m", model, "--report", tmp_path / name).exit_code
        for name in ("report.html", "report.html", "page.gt.txt")
    ]
    assert codes == [0, 0, OutputError.exit_code]
    assert (tmp_path / "page.gt.txt").read_text() == TEXT


def test_a_sheet_is_measured_cell_by_cell(model, tmp_path):
    result = json.loads(run("eval", write_sheet(tmp_path, "lugar", "lugor"), "-m", model, "--json").stdout)
    assert (result["total"], result["confusions"]) == (5, [{"truth": "o", "read": "a", "count": 1}])


def test_what_cannot_be_measured_is_refused(model, tmp_path):
    (tmp_path / "set.csv").write_text("1,0,9,0,0\n2,9,0,0,9\n")
    Image.fromarray(tiled(TEXT)).save(tmp_path / "alone.png")
    assert run("eval", tmp_path / "set.csv", "-m", model).exit_code == UsageError.exit_code
    for name in ("alone.png", "missing.csv", "."):
        assert run("eval", tmp_path / name, "-m", model).exit_code == InputError.exit_code


@pytest.mark.parametrize(("errors", "total"), [(0, 10), (3, 456), (149, 2007), (5, 5)])
def test_the_interval_is_wilson_s(errors, total):
    evaluation = Evaluation(Counter({("a", "a"): total - errors, ("a", "b"): errors}))
    assert evaluation.interval == pytest.approx(binomtest(errors, total).proportion_ci(method="wilson"), abs=1e-6)


@pytest.fixture
def transcribed(tmp_path, monkeypatch):
    """Add a page that is read as `text`, with doubt on its capitals. No weights can be trusted to doubt to order."""
    readings = {}
    monkeypatch.setattr("glifo.evaluation.pages.read", lambda pixels, _: Document((readings[len(pixels)],)))

    def add(truth, text, unread=()):
        height = 50 + len(readings)  # tells the pages apart
        unsure = {(0, column): {letter: 0.6, "#": 0.4} for column, letter in enumerate(text) if letter.isupper()}
        readings[height] = Page(1, 200, height, (decode(evidence_of(text, unsure)),) if text else (), unread)
        Image.new("L", (200, height), 255).save(tmp_path / f"{height}.png")
        (tmp_path / f"{height}.gt.txt").write_text(truth, "utf-8")

    return add


@pytest.mark.parametrize(
    ("truth", "text", "unread", "expected"),
    [
        ("one Two\n  six", "one Two six", (), DoubtCounts(right_words=3, doubted_right_words=1)),
        ("one two six", "ONe tvo six", (), DoubtCounts(wrong_words=2, doubted_wrong_words=1, right_words=1)),
        ("one two six", "six one two", (), DoubtCounts(right_words=3)),
        ("pay 96.57", "pay 9657", (), DoubtCounts(wrong_words=1, right_words=1, silently_wrong_pages=1)),
        ("pay 9657", "pay 96 57", (), DoubtCounts(wrong_words=2, right_words=1, silently_wrong_pages=1)),
        ("one two six", "one six", (), DoubtCounts(right_words=2, silently_wrong_pages=1)),
        ("one two six", "one six", (Box(0, 0, 9, 9),), DoubtCounts(right_words=2)),
        ("one", "", (), DoubtCounts(silently_wrong_pages=1)),
    ],
)
def test_doubt_is_counted_by_words_and_pages(transcribed, tmp_path, truth, text, unread, expected):
    transcribed(truth, text, unread)
    assert evaluate(tmp_path).doubts == expected


def test_every_form_of_the_result_has_the_figures_of_doubt(transcribed, tmp_path):
    transcribed("one two six Ten", "One Two Sex Ten")
    transcribed("pay 96.57 to me now", "pay 9657 to me now")
    rates = {"doubted_wrong_rate": 3 / 4, "doubted_right_rate": 1 / 5, "silently_wrong_rate": 1 / 2}
    result, figures = evaluate(tmp_path), json.loads(run("eval", tmp_path, "--json").stdout)
    assert {name: getattr(result, name) for name in rates} == {name: figures[name] for name in rates} == rates
    assert (figures["wrong_words"], figures["silently_wrong_pages"]) == (4, 1)
    printed = run("eval", tmp_path, "--report", tmp_path / "report.html").stdout
    for text in (printed, html.parse(tmp_path / "report.html").findtext(".//pre")):
        assert "wrong words: 3 of 4 (75.00 %)" in text and "right words: 1 of 5 (20.00 %)" in text
        assert "unwarned:    1 of 2 (50.00 %)" in text


def test_no_share_of_doubt_is_given_where_no_word_is_wrong(transcribed, tmp_path):
    transcribed("one two", "one two")
    assert json.loads(run("eval", tmp_path, "--json").stdout)["doubted_wrong_rate"] is None
    assert "wrong words: 0 of 0 hold" in run("eval", tmp_path).stdout
