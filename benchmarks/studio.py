"""The studio as it is felt, in Chromium: python benchmarks/studio.py SCREENSHOT TRANSCRIBED_PAGE...

Times are on the clock, from the event to the frame that shows its result.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
from measuring import busy_machine, duration, print_table
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import glifo
from glifo.imaging.opening import open_picture
from glifo.proofreading import Proofreader
from glifo.proofreading.corrections import line_around
from glifo.teaching.transcripts import find_transcribed, read_transcript

SAME_LINE = 0.5  # the least likeness of a line as read to its true text

STOPWATCH = """([event, expression]) => {
    const value = new Function(`return ${expression}`);
    window.elapsed = new Promise((resolve) => addEventListener(event, () => {
        const [start, old] = [performance.now(), value()];
        const look = () => !value() || value() === old
            ? requestAnimationFrame(look) : setTimeout(() => resolve((performance.now() - start) / 1000));
        look();
    }, {once: true, capture: true}));
}"""


def until(page, event, action, expression="document.getElementById('text').value"):
    """The seconds from an event until the expression has another value."""
    page.evaluate(STOPWATCH, [event, expression])
    action()
    return page.evaluate("elapsed")


def pdf_of(screenshot, count, folder):
    """Each page is moved a little, so that no two are the same file."""
    picture, path = Image.open(screenshot).convert("L"), folder / f"{count}.pdf"
    pages = [ImageOps.expand(picture, (n % 16, n // 16, 0, 0), picture.getpixel((0, 0))) for n in range(count)]
    pages[0].save(path, save_all=True, append_images=pages[1:], quality=90)
    return path


def time_rows(page, server, screenshot, folder):
    def add(path):
        page.evaluate("fetch('api/files', {method: 'DELETE'}).then(() => null)")
        page.reload()
        page.wait_for_selector("#welcome")
        return until(page, "change", lambda: page.set_input_files("#picker", path))

    def correct():
        times = []
        for old, new in pairwise("e§¶¤¥"):
            page.locator("#text").evaluate(
                "(field, old) => field.setSelectionRange(field.value.indexOf(old), field.value.indexOf(old) + 1)", old
            )
            page.keyboard.type(new)
            page.get_by_role("button", name=f"alike to {new}").wait_for()
            page.keyboard.down("ControlOrMeta")
            times.append(until(page, "keydown", lambda: page.keyboard.press("Enter")))
            page.keyboard.up("ControlOrMeta")
        return median(times)

    yield "A screenshot's text, first after starting", duration(add(screenshot))
    yield "A screenshot's text, later", duration(median(add(screenshot) for _ in range(3)))
    with busy_machine():
        yield "The same on a busy machine", duration(median(add(screenshot) for _ in range(3)))
    for count in (20, 200):
        path = pdf_of(screenshot, count, folder)
        yield f"{count}-page PDF: the first page's text", duration(add(path))
        start = time.perf_counter()
        page.wait_for_selector("#reading:empty", state="attached", timeout=0)
        yield f"{count}-page PDF: the other pages", duration(time.perf_counter() - start)
        yield f"{count}-page PDF: changing the glyphs alike on all pages", duration(correct())
    shown = "document.getElementById('text').value && document.getElementById('title').textContent"
    turning = until(page, "keydown", lambda: page.keyboard.press("PageDown"), shown)
    yield "200-page PDF: turning a page", duration(turning)
    gallery = until(page, "click", page.get_by_role("link", name="Glyphs").click, "document.querySelector('.tile')")
    yield "200-page PDF: opening the gallery", duration(gallery)
    yield "200-page PDF: the server's memory", f"{psutil.Process(server.pid).memory_info().rss >> 20} MB"


def print_times(screenshot):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "glifo", "studio", "--no-browser", "--port", "0", "--folder", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
                page.goto(re.search(r"http\S+", server.stderr.readline())[0])
                print_table(
                    f"The studio on {screenshot.name}", ["", "Time"], time_rows(page, server, screenshot, Path(folder))
                )
            finally:
                server.terminate()


def squeezed(line):
    """With each of its characters' places. Indents and runs of spaces do not count."""
    kept = list(re.finditer(r"\S|(?<=\S) (?= *\S)", line))
    return "".join(match[0] for match in kept), [match.start() for match in kept] + [len(line.rstrip())]


def errors_of(text, truths):
    """The start, the end and the true text of each wrong part, and the lines that the text lacks."""
    errors, missed = [], list(truths)
    for line in re.finditer(r".*\S.*", text):
        read, places = squeezed(line[0])
        match = process.extractOne(read, missed, scorer=Levenshtein.normalized_similarity, score_cutoff=SAME_LINE)
        truth = missed.pop(match[2]) if match else ""
        old = new = 0
        for same in Levenshtein.opcodes(read, truth).as_matching_blocks():
            if (old, new) != (same.a, same.b):
                end = places[same.a - 1] + 1 if same.a > old else places[old]
                errors.append((line.start() + places[old], line.start() + end, truth[new : same.b]))
            old, new = same.a + same.size, same.b + same.size
    return errors, missed


def keystrokes(proof, truths, walking):
    """Of a proofreader who makes no slips. A click or a drag is one, and so is each key."""
    keys = 0
    is_there = False  # Enter goes on to the next doubt by itself
    while walking and proof.doubts:
        glyph = proof.doubts[0]
        start, end = proof.spans[glyph].tolist()
        line_end = line_around(proof, glyph)[1]
        ahead = [error for error in errors_of(proof.text, truths)[0] if error[0] < line_end and start < error[1]]
        keys += not is_there
        if is_there := not ahead or ahead[0][0] >= end:  # Enter, or with Shift where the rest of the line is right
            proof, keys = proof.accepted(proof.glyphs_in(start, end if ahead else line_end)), keys + 1
        else:  # Tab has selected just the glyph, so more than that takes a drag
            keys += (ahead[0][:2] != (start, end)) + max(len(ahead[0][2]), 1)
            proof = proof.replaced(*ahead[0])
    errors, missed = errors_of(proof.text, truths)
    for error in reversed(errors):
        proof, keys = proof.replaced(*error), keys + 1 + max(len(error[2]), 1)
    assert not errors_of(proof.text, truths)[0]
    return keys + sum(2 + len(line) for line in missed)


def keystroke_row(path):
    (pair,) = find_transcribed(path)
    truths = [" ".join(line.split()) for line in read_transcript(pair.transcript).splitlines() if line.strip()]
    proofreader = Proofreader(glifo.load())
    proofreader.add("", proofreader.sight(open_picture(pair.picture)))
    proof = proofreader.proofs[""]
    errors, missed = errors_of(proof.text, truths)
    counts = sum(map(len, truths)), len(errors) + len(missed), len(proof.doubts)
    return path.name, *counts, keystrokes(proof, truths, walking=True), keystrokes(proof, truths, walking=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screenshot", type=Path)
    parser.add_argument("pages", type=Path, nargs="*", help="pictures with their true text beside them")
    arguments = parser.parse_args()
    header = ["Page", "Characters", "Wrong places", "Doubts", "Keys, settling every doubt", "Keys, errors only"]
    print_table("Keystrokes to the true text", header, map(keystroke_row, arguments.pages))
    print_times(arguments.screenshot)


if __name__ == "__main__":
    main()
