"""The text as an editor's, in a browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect
from studio.firefox import CONTROL, END, ENTER, RELEASE, TAB, launched, until
from studio.using import (
    OTHER,
    RENAMED,
    TEXT,
    add,
    click,
    copied,
    downloaded,
    go,
    press,
    rename_z,
    saved,
    select,
    selection,
    shows,
)


def stored(page, studio):
    saved(page)
    return studio.client.get("/api/document").text.removesuffix("\n")


def test_a_missed_line_can_be_typed_copied_and_downloaded(page, picture, tmp_path):
    add(page, picture)
    page.keyboard.type("4. <b>\n\n")
    shows(page, text := f"4. <b>\n\n{TEXT}")
    click(page, "Copy text")
    assert copied(page, "Copied 1 page") == text + "\n"
    page.click("#download")
    assert json.loads(downloaded(page, "JSON", tmp_path).read_bytes())["pages"][0]["text"] == text


def test_typing_and_pasting_change_one_place_and_are_undone_and_redone(page, studio, picture):
    add(page, picture)
    select(page, "e")
    press(page, "Space")
    page.evaluate("navigator.clipboard.writeText('Hello')")
    select(page, "e", before="z")
    press(page, "Ctrl+v")
    select(page, "", before="pizza")
    press(page, "Backspace", "Backspace", "Delete")
    texts = [TEXT, first := TEXT.replace("e", " ", 1), second := first.replace("ze", "zHello", 1)]
    assert stored(page, studio) == second.replace("pizza\n", "piz")
    for text in reversed(texts):
        press(page, "Ctrl+z")
        shows(page, text)
    press(page, "Ctrl+z", "Ctrl+Shift+z")  # the first would take the page away
    shows(page, first)
    click(page, "Redo")
    shows(page, second)


def test_the_offer_shows_and_changes_just_the_glyphs_that_it_counts(page, pictures):
    add(page, pictures)
    select(page, "z")
    page.keyboard.type("{Z}")
    expect(page.locator("#offer p")).to_contain_text("Change 7 alike to {Z} on 2 pages")
    expect(page.locator("#words li")).to_contain_text(["pizza", "dozed", "breeze", "lizards"])
    expect(page.locator("#marks .alike")).to_have_count(4)
    shows(page, one := TEXT.replace("z", "{Z}", 1))
    press(page, "Ctrl+Enter")
    expect(page.locator("#toast")).to_have_text("Changed 7 more glyphs")
    shows(page, TEXT.replace("z", "{Z}"))
    press(page, "PageDown")
    shows(page, OTHER.replace("z", "{Z}"))
    press(page, "Ctrl+z")
    shows(page, one)


def test_composed_input_and_characters_beyond_sixteen_bits(page, studio, picture):
    add(page, picture)
    page.keyboard.insert_text("😀")
    select(page, "z")
    method = page.context.new_cdp_session(page)
    for draft in "n", "ni", "に":
        method.send("Input.imeSetComposition", {"text": draft, "selectionStart": 1, "selectionEnd": 1})
        saved(page)  # an answer from the server must not break the composition off
    method.send("Input.insertText", {"text": "二"})
    expect(page.locator("#alike")).to_have_text("Change 4 alike to 二")
    expect(page.locator("#highlights .changed")).to_have_text(["😀", "二"])
    assert stored(page, studio) == "😀" + TEXT.replace("z", "二", 1)
    press(page, "Ctrl+z")
    shows(page, "😀" + TEXT)


def test_a_selection_by_mouse_is_copied_with_its_blank_lines(page, draw, tmp_path):
    draw(text := "the first line of it\nand then the second\n\nthe last after a gap").save(tmp_path / "gap.png")
    add(page, tmp_path / "gap.png", text)
    field = page.locator("#text").bounding_box()
    page.mouse.move(field["x"] + 10, field["y"] + 25)
    page.mouse.down()
    page.mouse.move(field["x"] + 400, field["y"] + 300, steps=2)
    page.mouse.up()
    press(page, "Ctrl+c")
    assert page.evaluate("navigator.clipboard.readText()") == text


def test_picture_and_text_point_at_each_other_after_an_edit(page, picture):
    add(page, picture)
    select(page, "q")
    expect(page.locator("#verdict")).to_contain_text("as q in line 1")
    mark = page.locator("#marks .selected").bounding_box()
    select(page, "")
    page.keyboard.type("New\n")
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    expect(page.locator("#verdict")).to_contain_text("as q in line 2")
    assert selection(page) == "q"


def test_tab_walks_the_doubts_and_what_is_settled_outlives_a_removal_and_a_restart(page, studio, pictures, book):
    add(page, pictures)
    page.set_input_files("#picker", book)
    expect(page.locator(".leaf .pill:not(:empty)")).to_have_count(5)
    studio.doubt("qxyu")
    page.get_by_title("zebra.png").first.click()
    expect(page.locator("#doubts")).to_have_text("4 doubts")
    click(page, "Remove book.pdf, page 1")
    expect(page.locator("#text")).to_be_focused()
    for key, doubt in [("Tab", "q"), ("Tab", "u"), ("Shift+Tab", "q"), ("Shift+Enter", "x")]:
        press(page, key)
        assert selection(page) == doubt
    page.get_by_role("button", name="2 30 %").click()
    press(page, "Tab", "Enter")
    expect(page.locator("#verdict")).to_have_text("Doubtful, read as y in line 1")
    press(page, "Enter", "Enter")
    expect(page.locator("#toast")).to_have_text("No doubts are left")
    before = stored(page, studio)
    assert before.startswith(f"{TEXT.replace('x', '2')}\n\f{OTHER}\n\fthis is the second")
    studio.restart()
    page.reload()
    expect(page.locator(".leaf .pill")).to_have_text(["✓"] * 4)
    assert stored(page, studio) == before
    for _ in range(3):
        click(page, "Undo")
    shows(page, TEXT)


def test_edits_are_kept_while_the_server_is_down(page, studio, picture):
    add(page, picture)
    studio.kill()
    page.keyboard.type("kept\nundone")
    expect(page.locator("#outage")).to_contain_text("This browser keeps your edits")
    press(page, "Ctrl+z")
    shows(page, f"kept\n{TEXT}")
    studio.start()
    expect(page.locator("#outage")).to_be_empty()
    assert stored(page, studio) == f"kept\n{TEXT}"


def test_the_text_can_be_copied_while_the_disk_is_full(page, picture):
    def take_but_fail_to_save(route):
        route.fetch()
        route.fulfill(status=507, json={"error": "the disk is full"})

    add(page, picture)
    page.route("**/runs/*", take_but_fail_to_save)
    page.keyboard.type("kept ")
    expect(page.locator("#outage")).to_contain_text("the disk is full")
    click(page, "Copy text")
    assert copied(page, "Copied 1 page") == f"kept {TEXT}\n"
    page.unroute_all(behavior="ignoreErrors")
    expect(page.locator("#outage")).to_be_empty()
    shows(page, f"kept {TEXT}")


def test_unsaved_edits_outlive_a_reload(page, studio, picture):
    add(page, picture)
    page.route("**/runs/*", lambda route: route.abort())
    page.keyboard.type("kept ")
    page.goto(f"{studio.url}/icon.svg")
    page.unroute("**/runs/*")
    page.goto(studio.url)
    shows(page, f"kept {TEXT}")


def test_a_line_of_74_columns_fits_and_a_long_name_keeps_its_end(page, draw, tmp_path):
    line = "the keeper of the harbour wrote down every ship that came or went that day"
    draw(text := f"{line}\n{line}").save(path := tmp_path / f"{'a-very-long-name-' * 6}0042.png")
    add(page, path, text)
    select(page, "y", before="that da")
    last, pane = (
        page.locator("#highlights .selected", has_text="y").bounding_box(),
        page.locator("#text").bounding_box(),
    )
    assert last["x"] + last["width"] < pane["x"] + pane["width"] <= 1280 and last["y"] < pane["y"] + 25
    assert page.locator(".leaf span").first.evaluate("name => name.scrollWidth <= name.clientWidth")
    title, frame = page.locator("#title").bounding_box(), page.locator("h2:has(#title)").bounding_box()
    assert title["x"] + title["width"] <= frame["x"] + frame["width"] + 1


def test_typing_twice_on_a_tile_renames_that_tile(page, picture):
    add(page, picture)
    select(page, "z")
    page.keyboard.type("e")
    press(page, "Ctrl+Enter")
    go(page, "Glyphs")
    stranger = page.get_by_role("group", name="e", exact=True).get_by_role("option").first
    expect(stranger).to_have_accessible_name("5 glyphs read as e")
    stranger.click()
    page.keyboard.type("aж")
    expect(stranger).to_have_accessible_name("5 glyphs named ж")
    press(page, "Shift+Enter")
    shows(page, RENAMED)
    expect(page.locator("#highlights .selected")).to_have_text("ж")


def test_shapes_are_named_one_key_each_the_commonest_first(page, draw, tmp_path):
    draw(text := "aaa aaa bbb aaa\nbb aa ee aaa bbb\neee aaa bb").save(tmp_path / "abe.png")
    add(page, tmp_path / "abe.png", text)
    go(page, "Glyphs")
    page.get_by_label("To name · 3").click()
    expect(page.locator(".unnamed .tile")).to_have_count(3)
    expect(page.locator("#gallery-keys")).to_be_focused()
    page.keyboard.type("xy")
    page.once("dialog", lambda dialog: dialog.accept("{PI}"))
    press(page, "F2")
    expect(page.get_by_text("Every shape has its name")).to_be_visible()
    go(page, "Read")
    shows(page, text.replace("a", "x").replace("b", "y").replace("e", "{PI}"))


def test_a_banner_goes_with_the_next_action_and_buttons_give_the_keyboard_back(page, picture):
    add(page, picture)
    rename_z(page)
    name = "<img src=x>.png"
    page.set_input_files("#picker", {"name": name, "mimeType": "image/png", "buffer": picture.read_bytes()[:900]})
    expect(page.get_by_role("alert")).to_contain_text(f"{name}: damaged")
    select(page, "")
    click(page, "Zoom in")
    page.keyboard.type("1")
    shows(page, "1" + RENAMED)
    expect(page.get_by_role("alert")).to_be_empty()


def test_the_main_path_in_firefox(studio, picture, tmp_path):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("needs Firefox ESR")

    def has(text):
        until(lambda: firefox.evaluate("document.getElementById('text').value") == text)

    with launched(program, tmp_path / "profile") as firefox:
        firefox.call("Navigate", url=studio.url)
        firefox.type("#picker", str(picture))
        has(TEXT)
        studio.doubt("z")
        until(lambda: firefox.evaluate("document.getElementById('doubts').textContent") == "5 doubts")
        firefox.type("#text", f"{TAB}ж{CONTROL}{ENTER}{RELEASE}")
        has(RENAMED)
        firefox.type("#text", f"{END}{ENTER}4.")
        has(RENAMED.replace("\n", "\n4.\n", 1))
        firefox.type("#text", f"{CONTROL}z{RELEASE}")
        has(text := RENAMED.replace("\n", "\n\n", 1))
        firefox.call("Refresh")
        has(text)
        assert studio.client.get("/api/document").text == text + "\n"
