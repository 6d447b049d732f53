"""What `glifo read` does: gather its inputs, choose workers, and send the results where they are wanted."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import click
import cv2

from glifo.batch.inputs import Found, Input, find_inputs
from glifo.batch.replacing import refuse_to_replace
from glifo.batch.running import Batch, Workers
from glifo.batch.work import writable
from glifo.batch.workers import PAGES_WORTH_PROCESSES, cores, processes, threads
from glifo.cli.reporting import Report
from glifo.errors import InputError, OutputError, UsageError
from glifo.files import MEGABYTE, decode_text, read_text, write_atomically
from glifo.imaging.opening import page_numbers, read_stream
from glifo.reading import Options
from glifo.records import record

MAX_LIST_BYTES = 200 * MEGABYTE
CROP_BYTES = 4096  # a smaller file is read in a few milliseconds
CROPS_WORTH_WORKERS = 40


@record
class Request:
    images: tuple[str, ...]
    model: str
    output: str | None
    format: str
    force: bool
    paste: bool
    files_from: str | None
    pages: str | None
    region: tuple[int, int, int, int] | None
    line_numbers: bool
    charset: str | None
    pattern: str | None
    check: str | None
    strict: bool
    proof: str | None
    jobs: int | None
    scheduler: str | None


def run(request: Request) -> None:
    batch, (inputs, passed_over) = _batch(request), _inputs(request)
    output = None if request.output in (None, "-") else Path(request.output or ".")
    into_folder = output and _is_folder(str(request.output), request.images)
    proof = Path(request.proof) if request.proof else None
    _protect(inputs, batch, None if into_folder else output, proof)
    live = bool(output) or not sys.stdout.isatty()
    with Report(len(inputs), request.strict, proof, request.force, live) as report:
        report.pass_over(passed_over)
        if output and into_folder:
            _fill_folder(output, inputs, batch, request, report)
            return
        with _workers(inputs, batch, request) as workers:
            pieces = _one_output(inputs, batch, workers, report)
            if output:
                _write_file(output, pieces, request.force)
                return
            for piece in pieces:
                click.echo(piece, nl=False, color=True)


def _is_folder(output: str, images: tuple[str, ...]) -> bool:
    """A new name with no suffix is a folder too where folders are read, as in `glifo read scans -o texts`."""
    if output.endswith(("/", os.sep)) or os.path.exists(output):  # noqa: PTH110 (pathlib raises on odd names)
        return output.endswith(("/", os.sep)) or Path(output).is_dir()
    return not Path(output).suffix and any(map(os.path.isdir, images))


def _batch(request: Request) -> Batch:
    options: Options = {
        "region": request.region,
        "charset": request.charset,
        "pattern": request.pattern,
        "check": request.check,
        "line_numbers": request.line_numbers,
    }
    batch = Batch.of(request.model, request.format, request.pages, **options)
    on_terminal = request.output is None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    highlight = request.format == "text" and on_terminal and not os.environ.get("NO_COLOR")
    return replace(batch, job=replace(batch.job, highlight=highlight, proof=bool(request.proof)))


def _inputs(request: Request) -> Found:
    if not (request.images or request.paste or request.files_from):
        raise UsageError("nothing to read; name a picture, a PDF or a folder, or pass --paste")
    if [*request.images, request.files_from].count("-") > 1:
        raise UsageError("standard input can be read only once; write - once")
    paths: list[str | Path | Input] = [piped() if name == "-" else name for name in request.images]
    if request.files_from:
        paths += _listed(request.files_from)
    if request.paste:
        from glifo.imaging.clipboard import paste

        paths.append(Input("the clipboard", "clipboard", copied) if isinstance(copied := paste(), bytes) else copied)
    return find_inputs(paths)


def piped() -> Input:
    if sys.stdin.isatty():
        raise UsageError("standard input is a terminal; pipe a picture into glifo, or name a file")
    return Input("standard input", "stdin", read_stream(sys.stdin.buffer, "standard input"))


def _listed(name: str) -> list[str]:
    if name == "-":
        text = decode_text(read_stream(sys.stdin.buffer, "standard input"), "standard input")
    else:
        text = read_text(name, MAX_LIST_BYTES)
    # Windows puts quotes around a path that it copies.
    lines = (line if os.path.lexists(line) else line.strip().strip('"') for line in text.splitlines())
    if names := [line for line in lines if line]:
        return names
    raise InputError(f"{name}: lists no files; write one path a line")


def _protect(inputs: list[Input], batch: Batch, output: Path | None, proof: Path | None) -> None:
    """Not even --force may replace what is being read."""
    if proof and proof.suffix.lower() != ".png":
        raise UsageError(f"{proof}: a proof is a PNG; end its name in .png")
    for target in filter(None, (output, proof)):
        for source in (batch.model_path or "", *(item.name for item in inputs)):
            with suppress(OSError, ValueError):
                if target.is_file() and target.samefile(source):
                    raise OutputError(f"{target}: is an input too; choose another name for the output")


def _one_output(inputs: list[Input], batch: Batch, workers: Workers, report: Report) -> Iterator[str]:
    def pages() -> Iterator[str]:
        for part in batch.run(inputs, workers, one_output=True):
            yield from (reading.content for reading in part.readings)
            report.part(part)
            if part.last:
                report.finish(part.input.name, part.error)

    return batch.job.format.join(pages(), writable(inputs[0].name) if len(inputs) == 1 else "")


def _write_file(path: Path, pieces: Iterator[str], force: bool) -> None:
    if (first := next(pieces, None)) is None:  # every input failed
        return
    if not force:  # before a long file is read in vain
        refuse_to_replace(path, first.encode(), more_follows=True)
    content = "".join([first, *pieces]).encode()
    if not force:
        refuse_to_replace(path, content)
    write_atomically(path, content)


def _fill_folder(path: Path, inputs: list[Input], batch: Batch, request: Request, report: Report) -> None:
    from glifo.batch.folder import Folder  # hashing is slow to import, and other outputs need none

    folder, remaining = Folder(path, batch, request.force), []
    for item in inputs:
        if outcome := folder.settled(item):
            report.skip(outcome)
        else:
            remaining.append(item)
    with _workers(remaining, batch, request) as workers:
        for outcome in folder.fill(remaining, workers, report.part):
            report.finish(outcome.name, outcome.error)


def _workers(inputs: list[Input], batch: Batch, request: Request) -> AbstractContextManager[Workers]:
    if request.scheduler:
        from glifo.batch.cluster import cluster

        return cluster(request.scheduler, batch)
    jobs = request.jobs or cores()
    if jobs == 1 or (len(inputs) < CROPS_WORTH_WORKERS and all(map(_is_crop, inputs))):
        return nullcontext(Workers())
    pages = _pages(inputs, batch, enough=max(jobs, PAGES_WORTH_PROCESSES))
    if pages >= PAGES_WORTH_PROCESSES:
        return processes(min(jobs, pages), batch)
    if pages > 1:
        return threads(jobs)
    cv2.setNumThreads(jobs)  # which share the one page
    return nullcontext(Workers())


def _is_crop(item: Input) -> bool:
    with suppress(OSError, ValueError):
        return Path(item.name).stat().st_size < CROP_BYTES
    return False


def _pages(inputs: list[Input], batch: Batch, enough: int) -> int:
    """How many there are to read, or at least `enough`."""
    count = len(inputs)
    for item in inputs if count < enough else ():
        with suppress(InputError):  # reading will report it
            count += len(page_numbers(item.source, batch.job.pages)) - 1
    return count
