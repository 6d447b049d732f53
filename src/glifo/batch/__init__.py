"""Read many files, on this machine's cores or on any `concurrent.futures` executor."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from glifo.batch.inputs import Input, find_inputs
from glifo.batch.running import Batch, Workers, submit
from glifo.batch.work import PageOutput
from glifo.batch.workers import TASKS_AHEAD, cores, threads
from glifo.errors import GlifoError, UsageError
from glifo.files import StrPath
from glifo.imaging.opening import Pages
from glifo.reading import Options
from glifo.recognition.model import Model

if TYPE_CHECKING:
    from glifo.batch.folder import Outcome

__all__ = ["Result", "read_files", "read_into"]


class Result(NamedTuple):
    name: str
    text: str
    """In the format that was asked for. Empty where there is an error."""
    doubts: int
    error: GlifoError | None


def read_files(
    paths: StrPath | Iterable[StrPath],
    model: Model | StrPath = "print",
    *,
    format: str = "text",
    pages: Pages = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    **options: Unpack[Options],
) -> Iterator[Result]:
    """A result for each file, and for each picture below a folder, in order. A bad file gives one with an error.

    The work is done by `executor`, or else by threads. `jobs` says how many pages are read at once: by default,
    as many as this machine has cores.
    """
    batch = Batch.of(model, format, pages, **options)
    with _workers(executor, jobs) as workers:
        readings: list[PageOutput] = []
        for part in batch.run(_inputs(paths), workers):
            readings = [] if part.error else readings + part.readings
            if part.last:
                doubts = sum(len(reading.doubts) for reading in readings)
                yield Result(part.input.name, batch.output_of(part.input, readings), doubts, part.error)
                readings = []


def read_into(
    folder: StrPath,
    paths: StrPath | Iterable[StrPath],
    model: Model | StrPath = "print",
    *,
    format: str = "text",
    pages: Pages = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> list["Outcome"]:
    """As `read_files`, but write an output for each file into `folder`, and go on where an earlier run stopped."""
    from glifo.batch.folder import Folder  # hashing is slow to import, and one page to standard output needs none

    outputs, inputs = Folder(Path(folder), Batch.of(model, format, pages, **options), force), _inputs(paths)
    settled = [outputs.settled(item) for item in inputs]
    remaining = [item for item, outcome in zip(inputs, settled, strict=True) if outcome is None]
    with _workers(executor, jobs) as workers:
        fresh = iter(list(outputs.fill(remaining, workers, watch=lambda part: None)))
    return [outcome or next(fresh) for outcome in settled]


def _inputs(paths: StrPath | Iterable[StrPath]) -> list[Input]:
    return find_inputs([paths] if isinstance(paths, str | os.PathLike) else paths).inputs


@contextmanager
def _workers(executor: Executor | None, jobs: int | None) -> Iterator[Workers]:
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or cores()
    if executor is None:
        with threads(jobs) as workers:
            yield workers
    else:
        at_home = type(executor).__module__.startswith("concurrent.futures")
        # An executor has no way to say that it is lost but to refuse a task, so it is offered an empty one.
        yield Workers(executor, TASKS_AHEAD * jobs, remote=not at_home, check=lambda: submit(executor, int))
