"""The page, used as people use it. Tests rename well-read glyphs, so that they depend on no fault of the model's."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from glifo.teaching.transcripts import find_transcribed, read_transcript

LINES = ["the quick zebra ate a pizza", "  and dozed in the breeze", "while five boxers jumped"]
RENAMED = [line.replace("z", "ж") for line in LINES]
EXAMPLES = Path(__file__).parents[2] / "examples"


def glifo(*arguments):
    command = [sys.executable, "-m", "glifo", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def shows(page, lines):
    """Unlike Playwright's own comparison of text, this minds every space."""
    page.wait_for_function(
        "lines => [...document.querySelectorAll('.line')].map(line => line.textContent).join('\\n') === lines",
        arg="\n".join(lines),
    )


def add(page, picture):
    page.set_input_files("#picker", picture)
    shows(page, LINES)


def select(page, character):
    page.locator("#text").get_by_text(character, exact=True).first.click()


def rename_z(page, picture):
    add(page, picture)
    select(page, "z")
    page.keyboard.type("ж")
    shows(page, RENAMED)


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_read_copy_and_download(page, picture, tmp_path):
    add(page, picture)
    page.get_by_role("button", name="Copy text").click()
    expect(page.locator("#toast")).to_have_text("Copied 1 page")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == LINES
    page.click("#download")
    result = json.loads(downloaded(page, "JSON", tmp_path).read_bytes())
    assert [line["text"] for line in result["pages"][0]["lines"]] == LINES


@pytest.mark.parametrize(
    "event", ["DragEvent('drop', {dataTransfer: data", "ClipboardEvent('paste', {clipboardData: data"]
)
def test_drop_and_paste(page, picture, event):
    page.evaluate(
        f"""bytes => {{
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "image.png"));
            document.body.dispatchEvent(new {event}, bubbles: true}}));
        }}""",
        list(picture.read_bytes()),
    )
    shows(page, LINES)


def test_picture_and_text_point_at_each_other(page, picture):
    add(page, picture)
    select(page, "q")
    mark = page.locator("#marks .selected").bounding_box()
    select(page, "w")
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    expect(page.locator("#text .selected")).to_have_text("q")


def test_one_correction_changes_every_copy_on_every_page_and_can_be_undone(page, picture, draw, tmp_path):
    draw("a dozen lazy lizards\nsat on the warm stones").save(tmp_path / "zz.png")
    add(page, [picture, tmp_path / "zz.png"])
    expect(page.locator(".leaf .pill:visible")).to_have_count(2)
    select(page, "z")
    page.keyboard.type("ж")
    expect(page.locator("#toast")).to_have_text("Changed 8 glyphs to ж")
    shows(page, RENAMED)
    page.keyboard.press("PageDown")
    shows(page, ["a doжen laжy liжards", "sat on the warm stones"])
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator("#toast")).to_have_text("Undone: 8 glyphs changed back")
    shows(page, LINES)


def test_one_glyph_and_a_whole_line_by_keyboard_alone(page, picture):
    add(page, picture)
    for key in ("ArrowRight", "ArrowRight", "Control+H" if sys.platform == "darwin" else "Alt+H", "ArrowDown"):
        page.keyboard.press(key)
    page.keyboard.press("Shift+Enter")
    page.locator("#text input").fill("    and <b>slept</b>")
    page.keyboard.press("Enter")
    shows(page, ["tHe quick zebra ate a pizza", "    and <b>slept</b>", LINES[2]])
    page.keyboard.press("Escape")
    expect(page.locator("#choices button").first).to_be_focused()


def test_tab_walks_through_the_doubts_of_an_example_and_enter_accepts(page):
    page.get_by_role("button", name="An unknown typeface").click()
    doubts = page.locator("#text .doubt")
    doubts.nth(1).wait_for()
    before = doubts.count()
    for place, key in [(-1, "Shift+Tab"), (0, "Tab"), (1, "Tab"), (0, "Shift+Tab")]:
        page.keyboard.press(key)
        expect(doubts.nth(place)).to_contain_class("selected")
    page.keyboard.press("Enter")
    expect(doubts).not_to_have_count(before)
    expect(doubts.first).to_contain_class("selected")


def test_corrections_survive_a_reload_and_a_kill(page, studio, picture):
    rename_z(page, picture)
    studio.kill()
    studio.start()
    page.reload()
    shows(page, RENAMED)
    page.get_by_role("button", name="Undo").click()
    shows(page, LINES)


def test_the_gallery_puts_a_wrong_name_first_and_one_key_fixes_it(page, picture):
    add(page, picture)
    select(page, "z")
    page.keyboard.type("e")
    page.get_by_role("link", name="Glyphs").click()
    stranger = page.get_by_role("group", name="e", exact=True).get_by_role("option").first
    expect(stranger).to_have_accessible_name("5 glyphs read as e")
    stranger.click()
    page.keyboard.type("z")
    expect(page.get_by_role("group", name="z", exact=True)).to_be_visible()
    page.keyboard.press("Shift+Enter")
    expect(page.locator("#text .selected")).to_be_visible()
    shows(page, LINES)


def test_shapes_are_named_one_key_each_the_commonest_first(page, draw, tmp_path):
    draw("aaa aaa bbb aaa\nbb aa cc aaa bbb\nccc aaa bb").save(tmp_path / "abc.png")
    page.set_input_files("#picker", tmp_path / "abc.png")
    page.wait_for_selector(".line")
    page.get_by_role("link", name="Glyphs").click()
    page.get_by_label("To name · 3").click()
    expect(page.locator(".unnamed .tile")).to_have_count(3)
    expect(page.locator("#gallery-keys")).to_be_focused()
    page.keyboard.type("xyz")
    expect(page.get_by_text("Every shape has its name")).to_be_visible()
    page.get_by_role("link", name="Read").click()
    shows(page, ["xxx xxx yyy xxx", "yy xx zz xxx yyy", "zzz xxx yy"])


def test_teach_from_corrections_and_use_the_model_on_the_command_line(page, picture, draw, tmp_path):
    rename_z(page, picture)
    page.get_by_role("link", name="Teach").click()
    page.get_by_role("button", name="Teach", exact=True).click()
    expect(page.locator("#run-title")).to_contain_text("is ready")
    expect(page.locator("#curve polyline")).to_be_visible()
    draw("a dozen lizards\nand their keeper").save(tmp_path / "new.png")
    model = downloaded(page, "Download model", tmp_path)
    assert glifo("read", "-m", model, tmp_path / "new.png") == "a doжen liжards\nand their keeper\n"

    with zipfile.ZipFile(downloaded(page, "Download transcripts", tmp_path)) as archive:
        archive.extractall(tmp_path / "unpacked")
    (pair,) = find_transcribed(tmp_path / "unpacked")
    assert read_transcript(pair.transcript).splitlines() == RENAMED
    page.get_by_role("button", name="Read with it").click()
    expect(page.locator("#model")).to_have_value(model.stem)
    shows(page, RENAMED)


def test_cancel_a_font_and_teach_a_sheet(page, font):
    page.get_by_role("link", name="Teach").click()
    page.set_input_files("#teach-picker", font.path)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#run-title")).to_have_text("Cancelled")
    page.set_input_files("#teach-picker", [EXAMPLES / "typeface.bmp", EXAMPLES / "typeface.txt"])
    page.get_by_role("button", name="Read with it").click()
    expect(page.locator("#welcome")).to_be_visible()
    page.set_input_files("#picker", EXAMPLES / "page.bmp")
    shows(page, (EXAMPLES / "page.gt.txt").read_text("utf-8").splitlines())


def test_draw_a_number(page):
    page.get_by_role("link", name="Digits").click()
    pad = page.locator("#pad").bounding_box()
    for stroke in ([(200, 60), (290, 58), (235, 200)], [(380, 58), (372, 200)]):
        for place, (x, y) in enumerate(stroke):
            page.mouse.move(pad["x"] + x, pad["y"] + y, steps=3)
            if not place:
                page.mouse.down()
        page.mouse.up()
    expect(page.locator("#scores b")).to_have_text(["7", "1"])
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#number")).to_be_empty()


def test_a_bad_file_gets_a_message_as_text_and_the_work_stays(page, picture):
    rename_z(page, picture)
    name = "<img src=x>.png"
    page.set_input_files("#picker", {"name": name, "mimeType": "image/png", "buffer": picture.read_bytes()[:900]})
    expect(page.get_by_role("alert")).to_contain_text(f"{name}: damaged")
    page.reload()
    shows(page, RENAMED)
