"""An output folder, and the journal by which a batch knows its own files there.

Each output is entered in the journal before it is written: where it came from, and a digest of what it holds. A file
whose digest is there is glifo's own and whole. Any other was made or edited by someone else.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from glifo import __version__
from glifo.batch.inputs import Input
from glifo.batch.replacing import refuse_to_replace
from glifo.batch.running import Batch, Part, Workers
from glifo.batch.work import PageOutput
from glifo.errors import GlifoError, OutputError
from glifo.files import write_atomically

JOURNAL = ".glifo-journal"
_DRAFTS = ".glifo-*.part"  # as write_atomically names them
_DIGEST_LENGTH = 32  # hexadecimal digits


class Outcome(NamedTuple):
    """What became of one file."""

    name: str
    output: Path
    status: Literal["read", "up to date", "edited", "failed"]
    """An output that was edited since glifo wrote it is kept, and its picture is not read again."""
    doubts: int = 0
    warnings: int = 0
    error: GlifoError | None = None


class _Record(NamedTuple):
    output: str
    source: str
    """Both are paths from the folder, so that a tree may be moved whole."""
    recipe: str
    """A digest of the picture, the model and the options."""
    content: str
    doubts: int
    warnings: int


class Folder:
    def __init__(self, path: Path, batch: Batch, force: bool = False) -> None:
        self._path, self._batch, self._force = path, batch, force
        self._began = time.time()
        self._entries: dict[str, list[_Record]] = {}
        self._settings = _settings(batch)
        if path.exists() and not path.is_dir():
            raise OutputError(f"{path}: a file, where a folder is needed; choose another place")
        with suppress(OSError), (path / JOURNAL).open("rb") as journal:
            for line in journal:
                with suppress(ValueError, TypeError):  # a run that was killed may have left half a line
                    entry = _Record(*json.loads(line))
                    self._entries.setdefault(entry.output, []).append(entry)

    def _output_of(self, item: Input) -> Path:
        return self._path / self._name_of(item)

    def settled(self, item: Input) -> Outcome | None:
        """The outcome of a file that need not be read again."""
        output, history = self._output_of(item), self._history(item)
        if self._force or self._batch.job.proof or not history or not (content := _digest_of(output)):
            return None
        recipe = self._recipe(item)
        current = [entry for entry in history if entry.recipe == recipe]
        for entry in current:
            if entry.content == content:
                return Outcome(item.name, output, "up to date", entry.doubts, entry.warnings)
        if current and output.stat().st_size and all(entry.content != content for entry in history):
            return Outcome(item.name, output, "edited")
        return None

    def fill(self, inputs: list[Input], workers: Workers, watch: Callable[[Part], object]) -> Iterator[Outcome]:
        """Read the files, and write each one's output as soon as its last page has come."""
        recipes = {}
        if inputs:  # a folder that cannot be written is one error, and not one for each file
            self._append(b"")

        def fingerprinted() -> Iterator[Input]:
            for item in inputs:  # before it is read, so that a picture that changes meanwhile counts as changed
                recipes[item.name] = self._recipe(item)
                yield item

        readings: list[PageOutput] = []
        for part in self._batch.run(fingerprinted(), workers):
            watch(part)
            readings += part.readings
            if part.last:
                yield self._write(part.input, readings, part.error, recipes.pop(part.input.name))
                readings = []
        self._sweep(inputs)

    def _write(self, item: Input, readings: list[PageOutput], error: GlifoError | None, recipe: str) -> Outcome:
        output = self._output_of(item)
        if error:
            return Outcome(item.name, output, "failed", error=error)
        content = self._batch.output_of(item, readings).encode()
        counts = sum(len(reading.doubts) for reading in readings), sum(len(reading.warnings) for reading in readings)
        try:
            if not self._force and _digest_of(output) not in [entry.content for entry in self._history(item)]:
                refuse_to_replace(output, content)
            entry = _Record(self._name_of(item), self._source(item), recipe, _digest(content), *counts)
            self._append(b"\n" + json.dumps(entry).encode())
            write_atomically(output, content)
        except OutputError as refusal:
            return Outcome(item.name, output, "failed", error=OutputError(*refusal.args))
        return Outcome(item.name, output, "read", *counts)

    def _sweep(self, inputs: Iterable[Input]) -> None:
        """Remove the drafts that an earlier run left when it was killed."""
        for folder in {self._output_of(item).parent for item in inputs}:
            with suppress(OSError):
                for draft in folder.glob(_DRAFTS):
                    if draft.stat().st_mtime < self._began:
                        draft.unlink()

    def _name_of(self, item: Input) -> str:
        return item.stem + self._batch.job.format.suffix

    def _history(self, item: Input) -> list[_Record]:
        entries = self._entries.get(self._name_of(item), [])
        return [entry for entry in entries if entry.source == self._source(item)]

    def _source(self, item: Input) -> str:
        try:
            return os.path.relpath(item.name, self._path)
        except ValueError:  # on another drive
            return os.path.realpath(item.name)

    def _recipe(self, item: Input) -> str:
        picture = _digest(item.content) if isinstance(item.content, bytes) else _digest_of(Path(item.name))
        return _digest(f"{self._settings} {picture}".encode())

    def _append(self, record: bytes) -> None:
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            with (self._path / JOURNAL).open("ab") as journal:
                journal.write(record)
        except OSError as cause:
            raise OutputError.of(self._path, cause) from cause


def _settings(batch: Batch) -> str:
    job = batch.job
    if callable(job.options.get("check")):  # a function may have changed in any way, so nothing is up to date
        return job.model_key
    options = sorted(
        (name, value) for name, value in ({"line_numbers": True} | job.options).items() if value is not None
    )
    model = _digest_of(batch.model_path) if batch.model_path else _digest(batch.model_content)
    return f"{__version__} {model} {job.format_name} {job.pages} {options}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


def _digest_of(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
    return None
