import io
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from readable import GLIFO, TEXT, glifo_read, numbered, picture_of, run_read

import glifo

posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals and devices")


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picture_of().save(path := tmp_path / "page.png")
    return path


def test_a_file_standard_input_and_a_list_give_the_same_text(page):
    (listing := page.with_name("list.txt")).write_text(f'\r\n"{page}" \r\n', "utf-16")
    for result in (glifo_read(page), glifo_read("-", input=page.read_bytes()), glifo_read("--files-from", listing)):
        assert (result.exit_code, result.stdout) == (0, f"{TEXT}\n")


def test_a_blank_page_is_empty_text(page):
    Image.new("L", (200, 100), 255).save(page)
    result = glifo_read(page, "--strict")
    assert (result.exit_code, result.output) == (0, "")


def test_a_region_keeps_the_whole_pictures_coordinates(page):
    whole = glifo.read(page).lines[-1]
    (part,) = json.loads(glifo_read(page, "--region", "30,95,9999,9999", "--format", "json").stdout)["pages"]
    assert part["text"] == whole.text.strip()
    assert np.abs(np.subtract(part["lines"][0]["box"], whole.box)).max() <= 2


def test_line_numbers_are_kept_unless_unwanted(page):
    picture_of(text := "\n".join(f"{row}  {line}".rstrip() for row, line in enumerate(TEXT.split("\n"), 23))).save(page)
    assert glifo_read(page).stdout == f"{text}\n"
    assert glifo_read(page, "--no-line-numbers").stdout == f"{TEXT}\n"


@pytest.mark.parametrize("suffix", [".tif", ".pdf"])
def test_pages_are_separated_by_form_feeds(page, suffix):
    first, *others = (picture_of(numbered(number)) for number in range(4))
    first.save(book := page.with_suffix(suffix), save_all=True, append_images=others, quality=95)
    assert glifo_read(book, "--pages", "2,4").stdout == f"{numbered(1)}\n\f{numbered(3)}\n"
    assert [read.number for read in glifo.read_pages(book, pages=[3])] == [3]
    rows = glifo_read(book, page, "--format", "tsv").stdout.splitlines()
    assert [row.split("\t")[1] for row in rows if row.startswith("1\t")] == list("12345")
    assert glifo_read(book, "--pages", "-2", "--proof", "proof.png").exit_code == 0
    assert sorted(path.name for path in page.parent.glob("proof*")) == ["proof-1.png", "proof-2.png"]


def test_doubts_are_counted_and_strict_fails_on_them(page):
    picture_of("2345 6789\n23K5 6789\n9876 5432").save(page)
    lenient, strict = (glifo_read(page, "--charset", "digits", *flags) for flags in ([], ["--strict"]))
    assert (lenient.exit_code, strict.exit_code, strict.stdout) == (0, 7, lenient.stdout)
    assert set(lenient.stdout) <= set("0123456789 \n")
    assert lenient.stderr == "glifo: 1 doubtful character at line:column 2:3\n"


def test_a_page_without_a_zone_does_not_pass_for_checked(page):
    result = glifo_read(page, "--check", "mrz", "--strict")
    assert (result.exit_code, result.stdout) == (7, f"{TEXT}\n")
    assert "nothing was checked" in result.stderr


def test_an_output_that_holds_something_else_is_kept(page):
    output = page.with_name("out.txt")
    assert [glifo_read(page, "-o", output).exit_code for _ in range(2)] == [0, 0]
    output.write_text("corrected")
    refused = glifo_read(page, "-o", output)
    assert (refused.exit_code, output.read_text(), "--force" in refused.stderr) == (5, "corrected", True)
    assert (glifo_read(page, "-o", output, "--force").exit_code, output.read_text()) == (0, f"{TEXT}\n")


def test_no_picture_is_replaced_by_an_output_or_a_proof(page):
    content = page.read_bytes()
    shutil.copy(page, "other.png")
    for flags in (["-o", page, "--force"], ["--proof", page, "--force"], ["--proof", "other.png"]):
        assert glifo_read(page, *flags).exit_code == 5
    assert page.read_bytes() == page.with_name("other.png").read_bytes() == content
    assert [glifo_read(page, "--proof", "proof.png", *flags).exit_code for flags in ([], ["--charset", "hex"])] == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([], 2, "nothing to read"),
        (["page.png", "--colour"], 2, "--colour"),
        (["page.png", "--region", "1,2,3"], 2, "region"),
        (["page.png", "--region", "a"], 2, "four whole numbers"),
        (["page.png", "--pages", "x"], 2, "no pages"),
        (["page.png", "--pattern", "("], 2, "pattern"),
        (["page.png", "--charset", "漢"], 2, "knows no character"),
        (["page.png", "--proof", "proof.txt"], 2, "PNG"),
        (["page.png", "--region", "900,900,999,999"], 3, "outside the picture"),
        (["page.png", "--pages", "2"], 3, "no page 2"),
        (["line\nend\x1b.png", "-o", "out.txt"], 3, r"line\nend\x1b.png: No such file"),
        (["-"], 3, "standard input: empty"),
        (["page.png", "-m", "page.png"], 4, "not a glifo model"),
        (["page.png", "-o", "page.png/"], 5, "a folder is needed"),
        (["page.png", "-o", "page.png/out.txt"], 5, "cannot be written"),
    ],
)
def test_a_mistake_gets_one_line_and_its_exit_code(page, arguments, code, cause):
    result = glifo_read(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert cause in result.stderr
    assert list(page.parent.iterdir()) == [page]


def test_threads_may_share_a_model(page):
    pictures, model = [picture_of(numbered(number)) for number in range(8)], glifo.load()
    with ThreadPoolExecutor(4) as threads:
        documents = list(threads.map(lambda picture: glifo.read(picture, model), pictures))
    assert documents == [glifo.read(picture, model) for picture in pictures]


def test_a_cold_read_imports_nothing_slow_and_writes_utf8_anywhere(page):
    picture_of(text := "el año pasado\nhubo más café").save(page)
    result = run_read(page, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "PYTHONIOENCODING": "ascii"})
    assert result.stdout.decode().splitlines() == text.split("\n")
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {
        "numba",
        "sklearn",
        "rich",
        "fontTools",
        "pypdfium2",
        "multiprocessing",
        "charset_normalizer",
    }


@posix
def test_a_terminal_gets_its_doubts_highlighted(page):
    picture_of("2345 6789\n23K5 6789\n9876 5432").save(page)
    screen, terminal = os.openpty()
    environment = os.environ | {"NO_COLOR": "", "TERM": "xterm"}
    subprocess.run([*GLIFO, "read", page, "--charset", "digits"], stdout=terminal, env=environment, check=True)
    shown = os.read(screen, 1000)
    os.close(screen), os.close(terminal)
    assert shown.count(b"\x1b[30;43m") == 1 and b"\n23\x1b[30;43m" in shown


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_closed_pipe_is_silent_and_a_full_disk_is_one_line(page):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    for output, expected in ((writing_end, (141, 0)), (os.open("/dev/full", os.O_WRONLY), (5, 1))):
        result = subprocess.run([*GLIFO, "read", page], stdout=output, stderr=subprocess.PIPE)
        os.close(output)
        assert (result.returncode, result.stderr.count(b"\n")) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_help_to_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as output:
        result = subprocess.run([*GLIFO, "--help"], stdout=output, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr.count(b"\n")) == (5, 1)


@pytest.mark.skipif(not (shutil.which("xvfb-run") and shutil.which("xclip")), reason="needs Xvfb and xclip")
def test_paste_reads_the_clipboard(page):
    script = '"$@" 2>&1; xclip -selection clipboard -t image/png -i page.png >/dev/null 2>&1; sleep 0.2; "$@"'
    environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
    command = ["xvfb-run", "-a", "sh", "-c", script, "sh", *GLIFO, "read", "--paste"]
    shown = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60).stdout
    assert shown.startswith(f"glifo: the clipboard holds no picture; copy one, or name a file\n{TEXT}\n")


needs_ocrmypdf = pytest.mark.skipif(not all(map(shutil.which, ["tesseract", "gs"])), reason="needs Tesseract and gs")


@needs_ocrmypdf
def test_ocrmypdf_makes_a_searchable_pdf(page):
    pytest.importorskip("ocrmypdf")
    picture_of(size=40).save("in.pdf", resolution=300, quality=95)
    command = [sys.executable, "-m", "ocrmypdf", "--plugin", "glifo.ocrmypdf_plugin", "-j1", "-l", "deu", "in.pdf", "-"]
    document = pdfium.PdfDocument(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    assert document[0].get_textpage().get_text_range().split() == TEXT.split()
    assert "glifo" in document.get_metadata_value("Creator")
    refused = subprocess.run([*command, "--glifo-model", "absent"], capture_output=True, text=True)
    assert refused.returncode and "no such model" in refused.stderr and "Traceback" not in refused.stderr


@needs_ocrmypdf
def test_ocrmypdf_sets_skewed_lines_at_the_size_of_their_type(page):
    pytest.importorskip("ocrmypdf")
    # 12 pt.
    picture = picture_of("\n".join(["the same words stand on each line of this rather wide page"] * 6), size=50)
    first, *others = (picture.rotate(skew, Image.Resampling.BICUBIC, True, fillcolor=255) for skew in (0, 3, -3, 93))
    first.save("in.pdf", resolution=300, quality=95, save_all=True, append_images=others)
    command = [sys.executable, "-m", "ocrmypdf", "--plugin", "glifo.ocrmypdf_plugin", "-j1", "--output-type=pdf"]
    subprocess.run([*command, "in.pdf", "out.pdf"], capture_output=True, check=True)
    for sheet in pdfium.PdfDocument("out.pdf"):
        text = sheet.get_textpage()
        letters = [index for index, character in enumerate(text.get_text_range()) if character.isalpha()]
        sizes = [pdfium.raw.FPDFText_GetFontSize(text, index) for index in letters]
        assert 8 < min(sizes) <= max(sizes) < 13


def test_two_numbers_in_a_note_are_no_line_numbers():
    note = (
        "a note for the shop\n12 apples and some bread\nto be sent with the van\n250 grams of butter\nand that is all"
    )
    assert glifo.read(picture_of(note), line_numbers=False).text == note


def test_a_region_of_less_than_a_pixel_is_refused():
    with pytest.raises(glifo.GlifoError, match="region"):
        glifo.read(picture_of(), region=(10.2, 0, 10.7, 50))


@pytest.mark.parametrize(("name", "status"), [("page.png", 0), ("missing.png", 3), ("--no-such-option", 2)])
def test_the_installed_program_ends_with_its_status_and_all_of_its_output(tmp_path, name, status):
    picture_of("the last word").save(tmp_path / "page.png")
    (program,) = entry_points(group="console_scripts", name="glifo")
    code = f"import {program.module}; {program.module}.{program.attr}()"
    result = subprocess.run([sys.executable, "-c", code, "read", name], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == (status, "" if status else "the last word")
    assert len(result.stderr.splitlines()) == bool(status)
