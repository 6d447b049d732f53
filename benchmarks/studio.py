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
from pathlib import Path
from statistics import median

import psutil
from measuring import duration, print_table
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import glifo
from glifo.imaging.opening import open_picture
from glifo.proofreading import Correction, Proofreader
from glifo.proofreading.corrections import share_out
from glifo.teaching.transcripts import find_transcribed, read_transcript

SAME_LINE = 0.5  # the least likeness of a line as read to its true text

STOPWATCH = """([event, selector]) => {
    window.elapsed = new Promise((resolve) => addEventListener(event, () => {
        const [start, old] = [performance.now(), document.querySelector(selector)];
        const look = () => [null, old].includes(document.querySelector(selector))
            ? requestAnimationFrame(look) : setTimeout(() => resolve((performance.now() - start) / 1000));
        look();
    }, {once: true, capture: true}));
}"""


def until_text(page, event, action):
    page.evaluate(STOPWATCH, [event, ".line"])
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
        return until_text(page, "change", lambda: page.set_input_files("#picker", path))

    def correct():
        page.locator("#text").get_by_text("e", exact=True).first.click()
        return median(until_text(page, "keydown", lambda key=key: page.keyboard.press(key)) for key in "abcde")

    yield "A screenshot's text, first after starting", duration(add(screenshot))
    yield "A screenshot's text, later", duration(median(add(screenshot) for _ in range(3)))
    for count in (20, 200):
        path = pdf_of(screenshot, count, folder)
        yield f"{count}-page PDF: the first page's text", duration(add(path))
        start = time.perf_counter()
        yield f"{count}-page PDF: a correction while it is being read", duration(correct())
        page.wait_for_selector("#reading:empty", state="attached", timeout=0)
        yield f"{count}-page PDF: the other pages", duration(time.perf_counter() - start)
        yield f"{count}-page PDF: a correction across all pages", duration(correct())
    yield "200-page PDF: turning a page", duration(until_text(page, "keydown", lambda: page.keyboard.press("PageDown")))
    page.evaluate(STOPWATCH, ["click", ".tile"])
    page.get_by_role("link", name="Glyphs").click()
    yield "200-page PDF: opening the gallery", duration(page.evaluate("elapsed"))
    yield "200-page PDF: the server's memory", f"{psutil.Process(server.pid).memory_info().rss >> 20} MB"


def print_times(screenshot):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "glifo", "studio", "--no-browser", "--port", "0", "--folder", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(re.search(r"http\S+", server.stderr.readline())[0])
                print_table(
                    f"The studio on {screenshot.name}", ["", "Time"], time_rows(page, server, screenshot, Path(folder))
                )
            finally:
                server.terminate()


def keystroke_row(path):
    """A proofreader who makes no slips walks the doubts, then retypes what is still wrong. A click is one keystroke."""
    (pair,) = find_transcribed(path)
    truths = [" ".join(line.split()) for line in read_transcript(pair.transcript).splitlines() if line.strip()]
    proofreader = Proofreader(glifo.load())
    proofreader.add("", proofreader.sight(open_picture(pair.picture)))
    proof = proofreader.proofs[""]

    def text_of(line):
        return " ".join("".join(" " * glyph.spaces_before + glyph.text for glyph in map(proof.glyph, line)).split())

    def correct(index, text, scope):
        left, top, right, bottom = proof.glyphs[index].box
        proofreader.correct(Correction("", (left + right) / 2, (top + bottom) / 2, text, scope))

    likeness = {"scorer": Levenshtein.normalized_similarity, "score_cutoff": SAME_LINE}
    wanted = {line: (process.extractOne(text_of(line), truths, **likeness) or [""])[0] for line in proof.lines}
    pieces = [piece.strip() for line in wanted for piece in share_out(wanted[line], list(map(proof.text_of, line)))]
    errors, doubts = sum(Levenshtein.distance(text_of(line), wanted[line]) for line in wanted), len(proof.doubts())
    walking = retyping = 0
    while left := proof.doubts():
        text = pieces[left[0]][-1:] or " "
        walking += 1 if text == proof.text_of(left[0]) else 2  # Enter, or the character and Tab
        correct(left[0], text, "shape")
    for line, truth in wanted.items():
        for step in Levenshtein.opcodes(text_of(line), truth) if truth else ():
            if step.tag != "equal":  # a click at each place, and a key for each character
                retyping += 1 + max(step.src_end - step.src_start, step.dest_end - step.dest_start)
        if text_of(line) != truth:  # open the line and close it; an unwanted one is selected and deleted
            retyping += 2 if truth else 4
    missed = sum(len(truth) for truth in truths if truth not in wanted.values())
    return path.name, sum(map(len, truths)), errors, doubts, walking, retyping, missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screenshot", type=Path)
    parser.add_argument("pages", type=Path, nargs="*", help="pictures with their true text beside them")
    arguments = parser.parse_args()
    header = [
        "Page",
        "Characters",
        "Errors",
        "Doubts",
        "Keys on doubts",
        "Keys on the rest",
        "Characters in missed lines",
    ]
    print_table("Keystrokes to the true text", header, map(keystroke_row, arguments.pages))
    print_times(arguments.screenshot)


if __name__ == "__main__":
    main()
