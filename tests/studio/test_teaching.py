"""Teaching and models, in a browser."""

import re
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from studio.using import TEXT, add, click, downloaded, go, press, select, shows
from teachable import CELLS, EXAMPLES, QUIJOTE, tiled

import glifo

SMALL_MODEL = Path(__file__).with_name("saved-by-0.1.0") / "models/mine-1.bin"


def teach_view(page, **fields):
    go(page, "Teach")
    page.get_by_text("More options").click()
    for name, value in fields.items():
        field = page.locator(f"#wishes [name={name}]")
        field.check() if value is True else field.fill(value)


def test_corrections_teach_their_symbols_and_stay_when_the_model_reads(page, draw, tmp_path):
    draw(text := "the ♥ and the π of a ♥\nπ is not a ♥ but a π\nwhile five ♥ jumped π").save(tmp_path / "a.png")
    draw("a π on the warm ♥\nand their keeper").save(tmp_path / "b.png")
    page.set_input_files("#picker", tmp_path / "a.png")
    expect(page.locator("#text")).to_be_editable()
    page.fill("#text", typed := text.replace("♥", "♥️").replace("π", "{PI}"))
    teach_view(page, name="card suits")
    click(page, "Teach")
    expect(page.locator("#run-title")).to_have_text("card suits is ready", timeout=300_000)
    expect(page.locator("#curve polyline")).to_be_visible()
    model = downloaded(page, "Download model", tmp_path)
    assert glifo.read(tmp_path / "b.png", model).text == "a {PI} on the warm ♥️\nand their keeper"
    with zipfile.ZipFile(downloaded(page, "Download transcripts", tmp_path)) as archive:
        assert archive.read("transcripts/0001-a.gt.txt").decode() == typed + "\n"

    click(page, "Read with it")
    expect(page.locator("#model")).to_have_value("card suits")
    shows(page, typed)
    click(page, "Read again")
    expect(page.locator("#remark")).not_to_contain_text("keeps the text")
    shows(page, typed)


def test_a_sheet_s_model_is_shown_renamed_and_deleted(page, font):
    teach_view(page)
    page.set_input_files("#teach-picker", font.path)
    click(page, "Cancel")
    expect(page.locator("#run-title")).to_have_text("Cancelled")
    page.check("[name=plain]")
    page.set_input_files("#teach-picker", [EXAMPLES / "typeface.txt", EXAMPLES / "typeface.bmp"])
    click(page, "Read with it")
    add(page, EXAMPLES / "page.bmp", QUIJOTE)

    go(page, "Teach")
    entry = page.get_by_role("listitem", name="typeface")
    expect(entry).to_contain_text("Taught from typeface")
    expect(entry).to_contain_text("A B C")
    page.once("dialog", lambda dialog: dialog.accept("Old type"))
    click(page, "Rename typeface")
    expect(page.locator("#model")).to_have_value("Old type")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Delete Old type")
    expect(page.locator("#model option")).to_have_text(["print", "digits"])
    go(page, "Read")
    shows(page, QUIJOTE)


def test_a_bmfont_is_taught_with_its_picture(page, tmp_path):
    letters, (height, width) = "abcde", CELLS["a"].shape
    Image.fromarray(np.pad(255 - tiled(letters), (0, 1))).save(tmp_path / "my font_0.png")
    chars = (
        f"char id={ord(letter)} x={place * width} y=0 width={width} height={height} xadvance={width}"
        for place, letter in enumerate(letters)
    )
    head = ['info face="mine" unicode=1', f"common lineHeight={height} base=15", 'page id=0 file="my font_0.png"']
    (tmp_path / "game.fnt").write_text("\n".join([*head, *chars]))
    teach_view(page, plain=True)
    page.set_input_files("#teach-picker", [tmp_path / "my font_0.png", tmp_path / "game.fnt"])
    expect(page.locator("#run-title")).to_have_text("game is ready")
    expect(page.get_by_role("listitem", name="game")).to_contain_text("a b c d e")


def test_several_transcribed_pages_in_any_encoding(page, pictures):
    texts = [TEXT.replace("z", "ж"), "a dozen lazy lizards\nsat on the warm stones".replace("z", "ж")]
    files = []
    for picture, text, encoding in zip(pictures, texts, ("utf-8-sig", "utf-16"), strict=True):
        picture.with_suffix(".gt.txt").write_text(text, encoding, newline="\r\n")
        files += [picture, picture.with_suffix(".gt.txt")]
    teach_view(page, epochs="1")
    page.set_input_files("#teach-picker", files)
    expect(page.locator("#run-title")).to_have_text("zebra is ready", timeout=300_000)
    entry = page.get_by_role("listitem", name="zebra")
    expect(entry).to_contain_text("Taught from zebra.gt.txt, zz.gt.txt")
    expect(page.locator("#run-notes .warning")).to_have_count(0)


def test_messages_name_the_chosen_file_and_the_page_s_own_fields(page, font, picture):
    add(page, picture)
    page.fill("#text", "x" * 60_000)
    teach_view(page)
    click(page, "Teach")
    expect(page.locator("#run-notes")).to_have_text(re.compile("^zebra.png: more than"))
    page.set_input_files("#teach-picker", {"name": "my broken.ttf", "mimeType": "font/ttf", "buffer": b"junk"})
    expect(page.locator("#run-title")).to_have_text("Could not learn from my broken.ttf")
    assert page.inner_text("#run-notes").startswith("my broken.ttf: ")
    page.fill("[name=charset]", "二")
    page.set_input_files("#teach-picker", font.path)
    expect(page.locator("#run-notes")).to_contain_text("“Charset”")
    assert page.inner_text("#run-notes").startswith("DejaVuSansMono.ttf: ")


def test_a_damaged_model_gets_a_message_on_the_page(page, studio, picture):
    add(page, picture)
    select(page, "")
    press(page, "1")
    page.set_input_files("#picker", SMALL_MODEL)
    expect(page.locator("#model")).to_have_value("mine-1")
    (studio.folder / "models/mine-1.bin").write_bytes(SMALL_MODEL.read_bytes()[:-9])
    studio.restart()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("mine-1.bin: damaged")
    expect(page.locator("#model")).to_have_value("print")
    shows(page, "1" + TEXT)
    go(page, "Teach")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Delete mine-1")
    expect(page.get_by_role("alert")).to_be_empty()
