"""Files and pages coming and going, and parts of them, in a browser."""

import pytest
from PIL import Image
from playwright.sync_api import expect
from studio.using import OTHER, RENAMED, TEXT, add, click, copied, go, press, rename_z, select, shows


def point(page, x, y):
    """From the picture's pixels to the window's."""
    frame = page.locator("#picture:visible").bounding_box()
    scale = frame["width"] / page.locator("#picture").evaluate("picture => picture.naturalWidth")
    return frame["x"] + scale * x, frame["y"] + scale * y


def drag(page, start, end):
    page.mouse.move(*point(page, *start))
    page.mouse.down()
    page.mouse.move(*point(page, *end), steps=2)
    page.mouse.up()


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
    shows(page, TEXT)


def test_other_pages_keep_a_correction_when_its_file_is_removed_and_that_can_be_undone(page, pictures):
    add(page, pictures)
    rename_z(page)
    click(page, "Remove zebra.png")
    shows(page, OTHER.replace("z", "ж"))
    click(page, "Undo")
    shows(page, RENAMED)


def test_pages_of_a_pdf_are_moved_removed_and_copied_singly(page, book):
    add(page, book, "this is the first page\nof a short book")
    leaves = page.locator(".leaf")
    leaves.nth(2).drag_to(leaves.nth(0))
    expect(leaves).to_contain_text(["book.pdf, page 3", "page 1", "page 2"])
    click(page, "Move the page down")
    expect(leaves).to_contain_text(["page 3", "page 2", "page 1"])
    click(page, "Copy page")
    assert "first" in copied(page, "Copied this page")
    click(page, "Remove book.pdf, page 2")
    click(page, "Copy text")
    assert [text.split()[3] for text in copied(page, "Copied 2 pages").split("\f")] == ["third", "first"]
    click(page, "Remove file")
    expect(page.locator("#welcome")).to_be_visible()


def test_a_dragged_part_is_copied_as_proofread_or_read_as_a_page(page, picture):
    add(page, picture)
    rename_z(page)
    drag(page, (134, 10), (400, 48))
    click(page, "Copy this part")
    assert copied(page, "Copied that part") == "жebra ate a piжжa"
    drag(page, (5, 76), (400, 120))
    click(page, "Read as a page")
    shows(page, "while five boxers jumped")
    press(page, "PageUp")
    shows(page, RENAMED)


def test_a_click_copies_a_block_or_a_table(page, picture, draw, tmp_path):
    add(page, picture)
    page.mouse.move(*point(page, 100, 60))
    click(page, "Copy block")
    assert copied(page, "Copied the block") == TEXT
    rows = [("Name", "Weight", "Price"), ("apples", "12", "345"), ("pears", "7", "68"), ("grapes", "45", "129")]
    draw(text := "\n".join("{:10}{:10}{}".format(*row) for row in rows)).save(tmp_path / "table.png")
    add(page, tmp_path / "table.png", text)
    page.mouse.move(*point(page, 100, 60))
    click(page, "Copy table")
    assert copied(page, "Copied the table") == "\n".join(map("\t".join, rows))


def test_start_over_in_an_older_tab_asks_and_can_be_undone(page, studio, picture):
    add(page, picture)
    with page.context.new_page() as newer:
        newer.goto(studio.url)
        shows(newer, TEXT)
        rename_z(newer)
    questions = []
    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    click(page, "Start over")
    with page.expect_response("**/api/document*"):
        click(page, "Copy text")
    assert copied(page, "Copied 1 page") == RENAMED + "\n" and "1 with corrections" in questions[0]
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Start over")
    expect(page.locator("#welcome")).to_be_visible()
    click(page, "Undo")
    shows(page, RENAMED)


def test_start_over_goes_back_to_print(page, pictures):
    add(page, pictures[1], OTHER)
    page.select_option("#model", "digits")
    expect(page.locator("#text")).not_to_have_value(OTHER)
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Start over")
    add(page, pictures[0])


def test_a_proofread_page_keeps_its_text_under_another_model_until_it_is_read_again(page, picture):
    add(page, picture)
    select(page, "zebra")
    page.keyboard.type("okapi")
    page.select_option("#model", "digits")
    expect(page.locator("#remark")).to_contain_text("keeps the text that you proofread")
    shows(page, text := TEXT.replace("zebra", "okapi"))
    click(page, "Read again")
    expect(page.locator("#remark")).not_to_contain_text("keeps the text")
    assert "okapi" in page.input_value("#text")
    click(page, "Undo")
    shows(page, text)


def test_copying_warns_of_a_truncated_page(page, draw, tmp_path):
    draw().save(path := tmp_path / "cut.tif", save_all=True, append_images=[draw(OTHER)])
    with Image.open(path) as image:
        image.seek(1)
        path.write_bytes(path.read_bytes()[: image.tile[0].offset + 100])
    add(page, path)
    click(page, "Copy text")
    assert copied(page, "Copied 1 of 2 pages") == TEXT + "\n"
    expect(page.get_by_role("alert")).to_contain_text("could not be read: cut.tif, page 2")
    press(page, "PageDown")
    expect(page.locator("#remark")).to_contain_text("cut.tif, page 2: damaged")


def test_add_files_on_teach_adds_a_page(page, picture):
    go(page, "Teach")
    with page.expect_file_chooser() as chooser:
        click(page, "Add files")
    chooser.value.set_files(picture)
    shows(page, TEXT)
    expect(page.locator("#text")).to_be_visible()


def test_the_pad_takes_a_point_and_two_lines_and_has_its_own_undo_and_copy(page, picture):
    add(page, picture)
    rename_z(page)
    go(page, "Digits")
    pad = page.locator("#pad:visible").bounding_box()
    corners = [(200, 30), (320, 30), (410, 30), (200, 200), (290, 200), (380, 200)]
    for stroke in (*([(x, y), (x + 70, y - 2), (x + 28, y + 105)] for x, y in corners), [(295, 133)]):
        for place, (x, y) in enumerate(stroke):
            page.mouse.move(pad["x"] + x, pad["y"] + y)
            if not place:
                page.mouse.down()
        page.mouse.up()
    number = page.locator("#number")
    expect(number).to_have_js_property("value", "7.77\n777")
    click(page, "Undo")
    click(page, "Copy text")
    assert copied(page, "Copied the number").replace(" ", "") == "777\n777"
    click(page, "Clear")
    expect(number).to_be_empty()
    go(page, "Read")
    shows(page, RENAMED)
