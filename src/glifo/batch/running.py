"""Deal a batch out to an executor, and give its results back in order."""

import io
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from glifo.batch.inputs import Input
from glifo.batch.work import Job, PageOutput, Task, keep_model, work, writable
from glifo.errors import GlifoError, InputError, wants_tracebacks
from glifo.files import MEGABYTE, StrPath, read_bytes
from glifo.formats import format_named
from glifo.imaging.opening import Pages, page_numbers, parse_pages
from glifo.reading import Options, Reader
from glifo.recognition.model import Model, model_path_of

TASKS_PER_FILE = 32  # a long file is shared out, but each task has to open it anew
MAX_SENT_BYTES = 64 * MEGABYTE  # workers on other machines open a larger file by its path
CHECK_SECONDS = 2  # between checks on the workers, while a result is awaited

_GONE = "the workers are gone; run the batch again to go on"

_Answer = list[PageOutput] | GlifoError | None
_Pending = deque[tuple[Task, Future[_Answer]]]


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    """None reads in the calling thread."""
    tasks_ahead: int = 0
    """Enough to keep them busy. It bounds the results that wait for their turn, and so the memory."""
    remote: bool = False
    """Whether they may not see this machine's files."""
    check: Callable[[], object] = lambda: None
    """Raises if they are all gone, since a lost cluster may leave its futures pending for ever."""


class Part(NamedTuple):
    """Some pages of a file, or why they could not be read."""

    input: Input
    readings: list[PageOutput]
    error: GlifoError | None
    last: bool
    only: bool
    """Whether the file gives just one page."""


@dataclass(frozen=True)
class Batch:
    model: Model
    model_path: Path | None
    job: Job

    @classmethod
    def of(cls, model: Model | StrPath, format: str, pages: Pages, **options: Unpack[Options]) -> "Batch":
        """Refuses bad options before any file is read."""
        format_named(format)
        if isinstance(pages, str):
            parse_pages(pages)
        elif isinstance(pages, Iterable):
            pages = tuple(pages)
        loaded, key = Reader.of(model, **options).model, os.urandom(8).hex()
        return cls(loaded, None if isinstance(model, Model) else model_path_of(model), Job(key, options, pages, format))

    @cached_property
    def model_content(self) -> bytes:
        self.model.save(content := io.BytesIO())
        return content.getvalue()

    def run(self, inputs: Iterable[Input], workers: Workers, one_output: bool = False) -> Iterator[Part]:
        """Every file ends in a part that is its `last`, and gives nothing after an error."""
        failed = None
        for task, answer in self._answers(self._tasks(inputs, workers.remote, one_output), workers):
            if task.input is failed:
                continue
            if isinstance(answer, GlifoError):
                failed = task.input
                yield Part(task.input, [], answer, last=True, only=False)
            else:
                yield Part(task.input, answer, None, task.last, task.only)

    def output_of(self, item: Input, readings: list[PageOutput]) -> str:
        """The whole text of one file's own output."""
        return "".join(self.job.format.join((reading.content for reading in readings), writable(item.name)))

    def _tasks(self, inputs: Iterable[Input], remote: bool, one_output: bool) -> Iterator[Task]:
        offset = 0
        for item in inputs:
            try:
                numbers = page_numbers(item.source, self.job.pages)
                item = _portable(item) if remote else item
            except InputError as error:
                item, numbers = replace(item, content=InputError(*error.args)), []
            size = max(math.ceil(len(numbers) / TASKS_PER_FILE), 1)
            for start in range(0, max(len(numbers), 1), size):
                yield Task(item, numbers[start : start + size], offset, start + size >= len(numbers), len(numbers) == 1)
            offset += max(numbers, default=0) if one_output else 0

    def _answers(self, tasks: Iterator[Task], workers: Workers) -> Iterator[tuple[Task, list[PageOutput] | GlifoError]]:
        pending: _Pending = deque()
        try:
            for task in tasks:
                pending.append((task, self._submit(task, workers)))
                if len(pending) > workers.tasks_ahead:
                    yield self._collect(pending, workers)
            while pending:
                yield self._collect(pending, workers)
        finally:
            for _, future in pending:
                future.cancel()

    def _submit(self, task: Task, workers: Workers, model: bytes | None = None) -> Future[_Answer]:
        keep_model(self.job.model_key, self.model)  # where threads and forked processes will find it
        if workers.executor is None or isinstance(task.input.content, InputError):
            done: Future[_Answer] = Future()
            done.set_result(work(self.job, task, model))
            return done
        try:
            return submit(workers.executor, work, self.job, task, model)
        except GlifoError:
            workers.check()  # it may know better what happened
            raise

    def _collect(self, pending: _Pending, workers: Workers) -> tuple[Task, list[PageOutput] | GlifoError]:
        task, future = pending[0]
        if (answer := _result(task, future, workers, retry=True)) is None:
            # Its worker lacked the model, or died, perhaps of another task. Others may have come back as well.
            pending[0] = task, self._submit(task, workers, self.model_content)
            for index, (other, future) in enumerate(list(pending)):
                if future.done() and not future.cancelled() and not future.exception() and future.result() is None:
                    pending[index] = other, self._submit(other, workers, self.model_content)
            answer = _result(*pending[0], workers, retry=False)
        pending.popleft()
        assert answer is not None
        return task, answer


def submit(executor: Executor, function: Callable[..., Any], *arguments: object) -> Future[Any]:
    try:
        return executor.submit(function, *arguments)
    except Exception as cause:  # each kind of executor has its own
        raise GlifoError(_GONE) from cause


def _result(task: Task, future: Future[_Answer], workers: Workers, retry: bool) -> _Answer:
    while not wait([future], CHECK_SECONDS).done:
        workers.check()
    try:
        return future.result()
    except Exception as cause:
        workers.check()  # before the file is blamed
        if isinstance(cause, CancelledError):
            raise GlifoError(_GONE) from cause
        if wants_tracebacks():
            raise
        if retry and isinstance(cause, BrokenExecutor):
            return None
        return GlifoError(f"{task.input.name}: its worker failed ({cause!r}); try it alone, with --jobs 1")


def _portable(item: Input) -> Input:
    if not isinstance(item.content, str):
        return item
    path = Path(item.content).absolute()
    too_large = path.stat().st_size > MAX_SENT_BYTES
    return replace(item, content=str(path) if too_large else read_bytes(path, MAX_SENT_BYTES))
