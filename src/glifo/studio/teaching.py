"""One run of teaching at a time, in the background, which the page watches and may cancel."""

import logging
import os
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import glifo
from glifo.errors import GlifoError, UsageError
from glifo.files import StrPath
from glifo.recognition.model import BUILT_IN
from glifo.studio import exports, sources
from glifo.studio.model_store import safe_stem
from glifo.studio.wording import for_page
from glifo.studio.workspace import Workspace
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Epoch, Event, Note, Progress, Step


@dataclass(frozen=True)
class TrainingRequest:
    """What the command takes besides its sources."""

    name: str = ""
    start: str = ""
    """The model to build on."""
    options: TrainingOptions = field(default_factory=TrainingOptions)


@dataclass
class Run:
    source: str
    status: Literal["running", "done", "cancelled", "failed"] = "running"
    stage: str = "starting"
    share: float = 0.0
    errors: list[float] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    model: str | None = None


class _Cancelled(Exception):
    pass


_Gather = Callable[[Path], Sequence[StrPath]]
"""Fills an empty folder, and names the sources."""


class Teacher:
    """Whatever it teaches from is first written as files, so that it learns exactly as `glifo train` does."""

    def __init__(self, workspace: Workspace) -> None:
        self.run: Run | None = None
        self._workspace, self._cancelled = workspace, threading.Event()
        self._thread: threading.Thread | None = None

    def teach_pages(self, wishes: TrainingRequest, all_pages: bool, doubts: bool) -> None:
        """Unless the wishes name a model, it builds on the one in use."""
        workspace = self._workspace
        pages = exports.transcripts(workspace, all_pages, doubts)
        if not wishes.start and (in_use := workspace.store.usable(workspace.contents.setup.model)) != BUILT_IN[0]:
            wishes = replace(wishes, start=in_use)

        def gather(folder: Path) -> list[Path]:
            for name, content in exports.files_of(pages, workspace.uploads):
                (folder / name).write_bytes(content)
            return [folder]

        self._start("corrections", gather, wishes, {f"{page.stem}.gt.txt": page.leaf.title for page in pages})

    def teach_files(self, wishes: TrainingRequest, files: Mapping[str, bytes], family: str) -> None:
        if not files and not family:
            raise UsageError("there is nothing to learn from; choose some files")
        families = [sources.family(family)] if family else []
        first = family or min(files, key=lambda name: (name.lower().endswith(".txt"), name)).partition("/")[0]
        self._start(first, lambda folder: [*sources.lay_out(files, folder), *families], wishes, {})

    def follow(self, old: str, new: str | None) -> None:
        """The model that the last run made may be renamed or deleted."""
        if self.run and self.run.model == old:
            self.run.model = new
            self.run = self.run if new else None

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join()

    def _start(self, source: str, gather: _Gather, wishes: TrainingRequest, titles: Mapping[str, str]) -> None:
        """`titles` are what the user calls the files that `gather` makes up."""
        store, run = self._workspace.store, Run(source)
        if wishes.name:
            store.check_name(wishes.name)
        start = store.load(wishes.start) if wishes.start else None

        def teach(folder: Path, progress: Progress) -> None:
            model = glifo.train(*gather(folder), start=start, progress=progress, **vars(wishes.options))
            run.model = store.keep(wishes.name or safe_stem(source), model)

        with self._workspace.lock:
            if self.run and self.run.status == "running":
                raise UsageError("teaching is under way; wait for it, or cancel it")
            self.run = run
        self._cancelled.clear()
        self._thread = threading.Thread(
            target=self._attend, args=(run, teach, titles), name="glifo teacher", daemon=True
        )
        self._thread.start()

    def _attend(self, run: Run, teach: Callable[[Path, Progress], None], titles: Mapping[str, str]) -> None:
        def shown(message: str) -> str:
            for name, title in {f"{folder}{os.sep}": "", folder: run.source, **titles}.items():
                message = message.replace(name, title)
            return for_page(message)

        with tempfile.TemporaryDirectory(prefix="glifo-") as folder:
            try:
                teach(Path(folder), lambda event: self._watch(run, event, shown))
                run.status = "done"
            except _Cancelled:
                run.status = "cancelled"
            except Exception as error:  # whatever ends this thread, the page must hear of it
                if not isinstance(error, GlifoError):
                    logging.getLogger(__name__).exception("teaching failed")
                run.notes.append(Note(shown(str(error)), warning=True))
                run.status = "failed"

    def _watch(self, run: Run, event: Event, shown: Callable[[str], str]) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        match event:
            case Step(stage, done, total):
                run.stage, run.share = shown(stage), done / max(total, 1)
            case Epoch(number, total, error):
                run.stage, run.share = f"epoch {number} of {total}", number / total
                run.errors.append(float(error))
            case Note(message, warning):
                run.notes.append(Note(shown(message), warning))
