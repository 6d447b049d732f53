"""What `glifo read` tells on standard error, the proofs that it saves, and how it ends."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Self

from glifo.batch.replacing import refuse_to_replace
from glifo.batch.running import Part
from glifo.cli import say
from glifo.errors import DoubtError, GlifoError, OutputError
from glifo.files import write_atomically

if TYPE_CHECKING:
    from rich.progress import Progress

    from glifo.batch.folder import Outcome

PLACES_LISTED = 6
QUIET_SECONDS = 0.5  # a batch that ends sooner shows no bar
LOG_SECONDS = 10  # between lines of progress, where there is no terminal
REDRAW_SECONDS = 0.1


class Report:
    def __init__(self, files: int, strict: bool, proof: Path | None, force: bool, live: bool) -> None:
        """`live` says that results do not come to the terminal, so that a bar may be drawn there."""
        self._files, self._strict, self._proof, self._force = files, strict, proof, force
        self._wants_bar = live and sys.stderr.isatty()
        self._bar: Progress | None = None
        self._next_news = time.monotonic() + (QUIET_SECONDS if self._wants_bar else LOG_SECONDS)
        self._statuses: Counter[str] = Counter()
        self._doubts: Counter[str] = Counter()
        self._places: list[str] = []
        self._pages = self._warnings = self._exit_code = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if kind is None:
            self._conclude()

    def pass_over(self, paths: list[Path]) -> None:
        if paths:
            others = f" and {_count(len(paths) - 1, 'other')}" * (len(paths) > 1)
            say(f"passed over {_count(len(paths), 'file')} that held no picture or PDF: {paths[0]}{others}")

    def part(self, part: Part) -> None:
        for reading in part.readings:
            page = "" if part.only else f"page {reading.number}, "
            for note in reading.repairs + reading.warnings:
                say(f"{part.input.name}: {page}{note}")
            self._pages += 1
            self._warnings += len(reading.warnings)
            self._doubts[part.input.name] += len(reading.doubts)
            for line, column in reading.doubts[: PLACES_LISTED - len(self._places)]:
                self._places.append(f"{line}:{column}" if part.only else f"{reading.number}:{line}:{column}")
            if self._proof and reading.proof:
                marks = [*Path(part.input.stem).parts] * (self._files > 1) + [str(reading.number)] * (not part.only)
                self._save_proof(self._proof.with_stem("-".join([self._proof.stem, *marks])), reading.proof)
        self._show_progress()

    def finish(self, name: str, error: GlifoError | None) -> None:
        self._statuses["failed" if error else "read"] += 1
        if error:
            self._doubts.pop(name, None)
            self._fail(error)

    def skip(self, outcome: "Outcome") -> None:
        self._statuses[outcome.status] += 1
        self._doubts[outcome.name] += outcome.doubts
        self._warnings += outcome.warnings
        if outcome.status == "edited":
            say(f"{outcome.output}: edited since glifo wrote it, and kept; pass --force to replace it")
        elif outcome.warnings:
            say(f"{outcome.name}: had warnings when it was read; read it without -o to see them")
        self._show_progress()

    def _fail(self, error: GlifoError) -> None:
        say(error)
        self._exit_code = self._exit_code or error.exit_code

    def _save_proof(self, path: Path, content: bytes) -> None:
        from glifo.document.proof import is_proof

        try:
            if not self._force and not is_proof(path):
                refuse_to_replace(path, content)
            write_atomically(path, content)
        except OutputError as error:
            self._fail(error)

    def _show_progress(self) -> None:
        done = self._statuses.total()
        if time.monotonic() < self._next_news or self._pages + done < 2:
            return
        self._next_news = time.monotonic() + (REDRAW_SECONDS if self._wants_bar else LOG_SECONDS)
        news = f"{done} of {_count(self._files, 'file')}, {_count(self._pages, 'page')}"
        if self._wants_bar:
            self._bar = self._bar or _start_bar(self._files)
            self._bar.update(self._bar.task_ids[0], completed=done, description=news, refresh=True)
        elif not sys.stderr.isatty():
            say(news)

    def _conclude(self) -> None:
        doubted = +self._doubts
        if self._strict and self._files > 1:
            for name, count in doubted.items():
                say(f"{name}: {_count(count, 'doubtful character')}")
        summary = []
        if self._files > 1 or self._statuses["up to date"]:
            tally = ", ".join(f"{count} {status}" for status, count in self._statuses.items())
            summary.append(f"{_count(self._files, 'file')}: {tally}")
        if doubted:
            summary.append(_count(doubted.total(), "doubtful character") + self._whereabouts(doubted))
        if summary:
            say("; ".join(summary))
        if code := self._exit_code or (DoubtError.exit_code if self._strict and (doubted or self._warnings) else 0):
            sys.exit(code)

    def _whereabouts(self, doubted: Counter[str]) -> str:
        if self._files > 1 or not self._places:
            return f" in {_count(len(doubted), 'file')}"
        key = "page:line:column" if self._places[0].count(":") > 1 else "line:column"
        return f" at {key} {', '.join(self._places)}{', ...' * (doubted.total() > len(self._places))}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _start_bar(files: int) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    # It is redrawn from this thread: a program that forks workers must have no other.
    bar = Progress(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
    bar.add_task("", total=files)
    bar.start()
    return bar
