"""What a worker does, wherever it runs: read some pages of one file, and write them in a format."""

import io
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2

from glifo.batch.inputs import Input
from glifo.blocks import Glyph, Line
from glifo.document import Page
from glifo.errors import GlifoError, wants_tracebacks
from glifo.formats import format_named
from glifo.formats.format import Format
from glifo.formats.text import HIGHLIGHTED, numbered_lines
from glifo.imaging.opening import Pages, Picture, open_pages
from glifo.reading import Options, Reader
from glifo.recognition.model import Model, load

MODELS_KEPT = 4  # by a worker that serves one batch after another

_models: OrderedDict[str, Model] = OrderedDict()


@dataclass(frozen=True)
class Job:
    """What is the same for every page of a batch. It travels with each task, so it only names its model."""

    model_key: str
    options: Options
    pages: Pages = None
    format_name: str = "text"
    highlight: bool = False
    proof: bool = False

    @property
    def format(self) -> Format:
        return HIGHLIGHTED if self.highlight else format_named(self.format_name)


class Task(NamedTuple):
    input: Input
    pages: list[int]
    offset: int
    """The pages that earlier files have put into the same output."""
    last: bool
    """Whether it ends its file."""
    only: bool
    """Whether the file gives just one page."""


class PageOutput(NamedTuple):
    """One page's result."""

    number: int
    content: str
    doubts: list[tuple[int, int]]
    """The line and column of each in the page's text, from 1."""
    repairs: list[str]
    warnings: list[str]
    """What makes the page untrustworthy beyond single glyphs."""
    proof: bytes | None


def keep_model(key: str, model: Model) -> None:
    _models[key] = model
    _models.move_to_end(key)
    for stale in list(_models)[:-MODELS_KEPT]:
        _models.pop(stale, None)


def receive_model(key: str, content: bytes) -> None:
    """In another process. Workers fill the cores by their number, so each keeps to one thread."""
    keep_model(key, load(io.BytesIO(content)))
    cv2.setNumThreads(1)


def work(job: Job, task: Task, model: bytes | None = None) -> list[PageOutput] | GlifoError | None:
    """The task's pages, or why there are none; None asks for the task again, with the model."""
    if model and job.model_key not in _models:
        receive_model(job.model_key, model)
    if (known := _models.get(job.model_key)) is None:
        return None
    try:
        reader = Reader.of(known, **job.options)
        return [_read(reader, picture, job, task) for picture in open_pages(task.input.source, task.pages)]
    except GlifoError as error:
        return type(error)(*error.args)  # without the traceback, which holds on to pictures
    except MemoryError:
        return GlifoError(f"{task.input.name}: out of memory; use fewer --jobs, or read it by --region")
    except Exception as fault:  # a bug on one page must not stop the batch
        if wants_tracebacks():
            raise
        return GlifoError(f"{task.input.name}: reading failed ({fault!r}); set GLIFO_DEBUG=1 for the traceback")


def writable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="replace").decode()


def _read(reader: Reader, picture: Picture, job: Job, task: Task) -> PageOutput:
    page, proof = reader.read(picture, task.input.name), None
    if job.proof:
        from glifo.document.proof import draw_proof, encode_proof

        proof = encode_proof(draw_proof(picture.pixels, page.blocks, page.unread))
    content = job.format.page(page, writable(task.input.name), task.offset + page.number)
    doubts = [
        (number, column)
        for number, line in numbered_lines(page)
        if any(glyph.doubtful for glyph in line.glyphs)
        for column, glyph in _columns(line)
        if glyph.doubtful
    ]
    return PageOutput(page.number, content, doubts, list(_repairs(page)), _warnings(page, job), proof)


def _columns(line: Line) -> Iterator[tuple[int, Glyph]]:
    column = 1
    for glyph in line.glyphs:
        yield column + glyph.spaces_before, glyph
        column += glyph.spaces_before + len(glyph.text)


def _repairs(page: Page) -> Iterator[str]:
    for number, line in numbered_lines(page):
        for before, after, box in line.repairs:
            column = "".join(f", column {column}" for column, glyph in _columns(line) if glyph.box == box)
            yield f"line {number}{column}: {before!r} repaired to {after!r} to pass the check"


def _warnings(page: Page, job: Job) -> list[str]:
    warnings = [f"line {number} fails its check" for number, line in numbered_lines(page) if line.passed is False]
    if job.options.get("check") == "mrz" and all(line.passed is None for line in page.lines):
        warnings.append("no machine-readable zone was found, so nothing was checked")
    if job.format_name == "csv" and not page.tables:
        warnings.append("no table was found; --format text gives all the text")
    if page.unread:
        first = ",".join(map(str, page.unread[0]))
        parts = "a part" if len(page.unread) == 1 else f"{len(page.unread)} parts, the first"
        warnings.append(f"left out {parts} at {first}: it looks like text that this model cannot read; see --proof")
    return warnings
