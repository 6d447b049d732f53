"""What people do on the page. Tests change well-read glyphs, so that they depend on no fault of the model's."""

from dataclasses import replace

from playwright.sync_api import expect

from glifo.document import Alternative

TEXT = "the quick zebra ate a pizza\n  and dozed in the breeze\nwhile five boxers jumped"
OTHER = "a dozen lazy lizards\nsat on the warm stones"
RENAMED = TEXT.replace("z", "ж")


def shows(page, text):
    expect(page.locator("#text")).to_have_value(text)


def add(page, pictures, text=TEXT):
    page.set_input_files("#picker", pictures)
    shows(page, text)
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator(".leaf .pill:empty")).to_have_count(0)


def select(page, part, before=""):
    """The first `part` that follows `before`. An empty part puts the caret there."""
    page.locator("#text").evaluate(
        """(field, [part, before]) => {
            const start = field.value.indexOf(before + part) + before.length;
            field.focus();
            field.setSelectionRange(start, start + part.length);
        }""",
        [part, before],
    )


def selection(page):
    return page.locator("#text").evaluate("field => field.value.slice(field.selectionStart, field.selectionEnd)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key.replace("Ctrl", "ControlOrMeta"))


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, view):
    page.get_by_role("link", name=view).click()


def rename_z(page, text=TEXT):
    select(page, "z")
    page.keyboard.type("ж")
    press(page, "Ctrl+Enter")
    shows(page, text.replace("z", "ж"))


def saved(page):
    page.wait_for_function("() => !localStorage.length")


def copied(page, toast):
    expect(page.locator("#toast")).to_have_text(toast)
    return page.evaluate("navigator.clipboard.readText()")


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def with_doubts(page, doubted):
    """A page as read, but with doubt on just these characters, each of which might be a 2."""

    def glyphs(line):
        for glyph in line.glyphs:
            doubt = glyph.text in doubted
            yield glyph._replace(doubtful=doubt, alternatives=(Alternative("2", 0.3),) * doubt)

    blocks = (
        replace(block, lines=tuple(replace(line, glyphs=tuple(glyphs(line))) for line in block.lines))
        for block in page.blocks
    )
    return replace(page, blocks=tuple(blocks))
