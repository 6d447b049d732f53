"""glifo beside Tesseract and RapidOCR, in reading and teaching: python benchmarks/reading.py

It draws its own pages, or takes folders of pictures with NAME.gt.txt beside them. A peer that is missing is left out.
Commands are timed by the clock, so the machine must be idle; warm reads are timed in processor time on one thread.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

import cv2
import pages
from measuring import duration, percent, print_table, speedup, timed
from PIL import ImageFont
from threadpoolctl import threadpool_limits

import glifo
from glifo.batch.workers import cores

HERE = Path(__file__).parent
DRAWN = {
    "screens": (pages.screenshot, 96),
    "scans": (pages.scan, 24),
    "crops": (pages.crop, 60),
    "proportional": (pages.proportional_page, 6),
    "handwriting": (None, 0),  # nothing here can draw it
}
PAGES_ONE_BY_ONE = 5  # the peers take seconds for each
HEADER = ["Work", "Pictures", "glifo", "error", "Tesseract", "error", "ratio", "RapidOCR", "error", "ratio"]


def run(*command):
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(list(map(str, command)), capture_output=True, env=environment, check=True)
    return done.stdout.decode()


def glifo_command(*arguments):
    return run(sys.executable, "-m", "glifo", *arguments)


def tesseract(source):
    return run("tesseract", source, "-", "--psm", "6", "-c", "preserve_interword_spaces=1")


def folder_by_glifo(pictures):
    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copy(path, Path(folder, f"{number:05}{path.suffix}")) for number, path in enumerate(pictures)]
        seconds, _ = timed(lambda: glifo_command("read", folder, "-o", f"{folder}/"), clock=perf_counter)
        return seconds, [copy.with_suffix(".txt").read_text("utf-8") for copy in copies]


def folder_by_tesseract(pictures):
    """A process for each core, each with its share of the files in one list, so that it starts only once."""
    count = min(cores(), len(pictures))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(count) as threads:
        lists = [Path(folder, f"{share}.txt") for share in range(count)]
        for share, listing in enumerate(lists):
            listing.write_text("".join(f"{path.resolve()}\n" for path in pictures[share::count]), "utf-8")
        seconds, shares = timed(lambda: list(threads.map(tesseract, lists)), clock=perf_counter)
    return seconds, [shares[number % count].split("\f")[number // count] for number in range(len(pictures))]


def cold(read, pictures):
    return timed(lambda: list(map(read, pictures)), repeats=2, clock=perf_counter)


def warm_glifo(model, pictures):
    return timed(lambda: [glifo.read(path, model).text for path in pictures], repeats=3)


def one_by_one(read, pictures):
    return timed(lambda: list(map(read, pictures)))


def rapidocr(python, mode, pictures):
    return json.loads(run(python, HERE / "rapid.py", mode, *pictures).splitlines()[-1])


def sample(pictures):
    return pictures[:: max(len(pictures) // PAGES_ONE_BY_ONE, 1)][:PAGES_ONE_BY_ONE]


def row(work, pictures, ours, *peers):
    """Times are for one picture."""
    our_seconds, texts = ours(pictures)
    cells = [work, len(pictures), duration(our_seconds / len(pictures)), percent(pages.glyph_error(pictures, texts))]
    for peer in peers:
        if peer:
            seconds, texts = peer(pictures)
            error = percent(pages.glyph_error(pictures, texts))
            cells += [duration(seconds / len(pictures)), error, speedup(our_seconds, seconds)]
        else:
            cells += ["", "", ""]
    return cells


def reading_rows(suites, rapid_python):
    installed = bool(shutil.which("tesseract"))
    each, in_folder = installed and partial(one_by_one, tesseract), installed and folder_by_tesseract
    page, line = (rapid_python and partial(rapidocr, rapid_python, mode) for mode in ("page", "line"))
    commands = partial(cold, partial(glifo_command, "read")), installed and partial(cold, tesseract), None
    printed = partial(warm_glifo, "print")
    for work, pictures, engines in [
        ("A folder of screenshots, every core", suites["screens"], (folder_by_glifo, in_folder, None)),
        ("A folder of scans, every core", suites["scans"], (folder_by_glifo, in_folder, None)),
        ("A screenshot, cold command", sample(suites["screens"]), commands),
        ("A screenshot, warm", sample(suites["screens"]), (printed, each, page)),
        ("A scan, warm", sample(suites["scans"]), (printed, each, page)),
        ("A crop, warm (RapidOCR's recogniser alone)", suites["crops"], (printed, each, line)),
        ("A proportional page, warm", sample(suites["proportional"]), (printed, each, page)),
        ("Handwritten digits, warm", sample(suites["handwriting"]), (partial(warm_glifo, "digits"), each, page)),
    ]:
        if pictures:
            yield row(work, pictures, *engines)


def teaching_rows(scratch):
    examples = HERE.parent / "examples"
    lesson, *scans = pages.draw_pages(pages.scan, 7, scratch / "teaching")[::2]  # all in the first typeface
    for work, source, pictures in [
        ("A sheet", examples / "typeface.bmp", [examples / "page.bmp"]),
        ("A font", ImageFont.truetype(pages.FIXED_PITCH[0]).path, scans),
        ("A transcribed scan", lesson, scans),
    ]:
        model = scratch / "model.bin"
        seconds, _ = timed(partial(glifo_command, "train", source, "-o", model, "--fresh"), 2, perf_counter)
        texts = [glifo.read(path, model).text for path in pictures]
        yield work, duration(seconds), percent(pages.glyph_error(pictures, texts))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in DRAWN:
        parser.add_argument(f"--{name}", metavar="FOLDER", type=Path)
    parser.add_argument("--rapidocr", metavar="PYTHON", help="an interpreter that has rapidocr and onnxruntime")
    parser.add_argument("--only", nargs="+", choices=[*DRAWN, "teaching"], default=[*DRAWN, "teaching"])
    arguments = parser.parse_args()
    compileall.compile_dir(Path(glifo.__file__).parent, quiet=1)  # as installing does
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        suites = {name: [] for name in DRAWN}
        for name in DRAWN.keys() & arguments.only:
            folder = getattr(arguments, name)
            suites[name] = pages.find_pages(folder) if folder else pages.draw_pages(*DRAWN[name], Path(scratch, name))
        rapid_python = arguments.rapidocr or (find_spec("rapidocr") and sys.executable)
        print_table("Reading: time a picture, and glyph error", HEADER, reading_rows(suites, rapid_python))
        if "teaching" in arguments.only:
            header = ["Source", "Whole command", "Glyph error on other pages"]
            print_table("Teaching", header, teaching_rows(Path(scratch)))


if __name__ == "__main__":
    main()
