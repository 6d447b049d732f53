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
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

import cv2
import pages
from measuring import busy_machine, duration, percent, print_table, speedup, timed
from PIL import ImageFont
from threadpoolctl import threadpool_limits

import glifo
from glifo.batch.workers import cores

HERE = Path(__file__).parent
DRAWN = {
    "screens": (pages.screenshot, 96),
    "windows": (pages.window, 48),
    "scans": (pages.scan, 48),
    "documents": (pages.document, 24),
    "posters": (pages.poster, 2),
    "crops": (pages.crop, 60),
    "handwriting": (pages.numbers, 5),
}
PARTS = [*DRAWN, "busy", "teaching"]
PAGES_ONE_BY_ONE = 5  # the peers take seconds for each
HEADER = ["Work", "Pictures", "glifo", "error", "Tesseract", "error", "ratio", "RapidOCR", "error", "ratio"]


def run(*command):
    environment = os.environ | ({"OMP_THREAD_LIMIT": "1"} if command[0] == "tesseract" else {})
    done = subprocess.run(list(map(str, command)), capture_output=True, env=environment, check=True)
    return done.stdout.decode()


def glifo_command(*arguments):
    return run(Path(sysconfig.get_path("scripts"), "glifo"), *arguments)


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
    cells = [work, len(pictures), duration(our_seconds / len(pictures)), percent(pages.word_error(pictures, texts))]
    for peer in peers:
        if peer:
            seconds, texts = peer(pictures)
            error = percent(pages.word_error(pictures, texts))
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
    pages_of = {name: suites[name] for name in ("screens", "windows", "scans", "documents")}
    for work, pictures, engines in [
        *((f"A folder of {name}", pages_of[name], (folder_by_glifo, in_folder, None)) for name in pages_of),
        *((f"One of the {name}, warm", sample(pages_of[name]), (printed, each, page)) for name in pages_of),
        ("One of the screens, cold command", sample(suites["screens"]), commands),
        ("A crop, warm (RapidOCR's recogniser alone)", suites["crops"], (printed, each, line)),
        ("Handwritten digits, warm", sample(suites["handwriting"]), (partial(warm_glifo, "digits"), each, page)),
    ]:
        if pictures:
            yield row(work, pictures, *engines)


def core_rows(pictures):
    def on(threads):
        cv2.setNumThreads(threads)
        seconds, texts = timed(lambda: [glifo.read(path).text for path in pictures], 3, perf_counter)
        return seconds / len(pictures), percent(pages.word_error(pictures, texts))

    (several, error), (one, _) = on(cores()), on(1)
    yield "A large page, warm", duration(one), duration(several), speedup(several, one), error


def finding_rows(pictures):
    wanted = [max(pages.truth_path(path).read_text("utf-8").split(), key=len) for path in pictures]
    documents = [glifo.read(path) for path in pictures]

    def command(text, path):
        with suppress(subprocess.CalledProcessError):
            return glifo_command("find", "--", text, path)

    for work, find, sources in [
        ("`document.find`", lambda text, document: document.find(text), documents),
        ("`glifo find`, cold", command, pictures),
    ]:
        seconds, found = timed(partial(list, map(find, wanted, sources)), clock=perf_counter)
        yield work, duration(seconds / len(pictures)), f"{sum(map(bool, found))} of {len(pictures)}"


def busy_rows(pictures, scratch):
    """Beside two busy processes for each core, a job of one thread has a fair share of a third or more of a core."""
    font = ImageFont.truetype(pages.FIXED_PITCH[0]).path
    program = "import sys, glifo; [glifo.read(path) for path in sys.argv[1:]]"
    jobs = {
        "Teaching a font": partial(glifo_command, "train", font, "-o", scratch / "busy.bin", "--fresh"),
        "Reading from Python": partial(run, sys.executable, "-c", program, *pictures),
        "Reading a folder": partial(folder_by_glifo, pictures),
    }
    for work, job in jobs.items():
        alone, _ = timed(job, clock=perf_counter)
        with busy_machine():
            beside, _ = timed(job, clock=perf_counter)
        yield work, duration(alone), duration(beside), speedup(alone, beside)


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
        yield work, duration(seconds), percent(pages.word_error(pictures, texts))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in DRAWN:
        parser.add_argument(f"--{name}", metavar="FOLDER", type=Path)
    parser.add_argument("--rapidocr", metavar="PYTHON", help="an interpreter that has rapidocr and onnxruntime")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(glifo.__file__).parent, quiet=1)  # as installing does
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        suites = {name: [] for name in DRAWN}
        for name in DRAWN.keys() & arguments.only:
            folder = getattr(arguments, name)
            suites[name] = pages.find_pages(folder) if folder else pages.draw_pages(*DRAWN[name], Path(scratch, name))
        rapid_python = arguments.rapidocr or (find_spec("rapidocr") and sys.executable)
        print_table("Reading: time a picture, and word error", HEADER, reading_rows(suites, rapid_python))
        if suites["posters"]:
            print_table("Cores", ["Work", "One", "All", "Ratio", "Word error"], core_rows(suites["posters"]))
        if suites["windows"]:
            print_table(
                "Finding a window's longest word", ["Work", "Time", "Found"], finding_rows(sample(suites["windows"]))
            )
        if "busy" in arguments.only:
            pictures = pages.draw_pages(pages.window, 16, Path(scratch, "busy"))
            print_table("A busy machine", ["Work", "Alone", "Busy", "Ratio"], busy_rows(pictures, Path(scratch)))
        if "teaching" in arguments.only:
            header = ["Source", "Whole command", "Word error on other pages"]
            print_table("Teaching", header, teaching_rows(Path(scratch)))


if __name__ == "__main__":
    main()
