"""Where the studio keeps its work. Every path in it is made here, never by the browser."""

import hashlib
import itertools
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from glifo import storage
from glifo.errors import InputError, ModelError, OutputError
from glifo.files import write_atomically
from glifo.proofreading import Correction
from glifo.recognition.model import BUILT_IN, SUFFIX, Model, locate

FILE_KIND = "studio journal"
MAX_STEM = 60


@dataclass(frozen=True)
class Upload:
    digest: str
    name: str
    pages: int

    @property
    def keys(self) -> list[str]:
        return [f"{self.digest}-{number}" for number in range(1, self.pages + 1)]


@dataclass(frozen=True)
class Journal:
    model: str = BUILT_IN[0]
    every_mark: bool = False
    uploads: list[Upload] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    """The pages as they were read. Shapes depend on that order, so it is repeated after a restart."""


def safe_stem(name: str) -> str:
    """A name for a file of our own, which recalls the user's."""
    return re.sub(r"[^\w-]+", "-", name.rpartition(".")[0] or name).strip("-")[:MAX_STEM] or "file"


class Folder:
    def __init__(self, path: Path) -> None:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)  # screenshots may hold secrets
        self.path, self._journal = path, path / "journal.bin"
        self._last_seen = self._stamp()

    def load(self) -> Journal:
        def build(state: storage.State) -> Journal:
            uploads = [Upload(**each) for each in state["uploads"]]
            corrections = [Correction(**each) for each in state["corrections"]]
            return Journal(state["model"], state["every_mark"], uploads, corrections, state["order"])

        try:
            return storage.load(self._journal, FILE_KIND, build) if self._last_seen else Journal()
        except ModelError as cause:
            raise InputError(f"{self._journal}: damaged or too new; move it away, or pass another --folder") from cause

    def save(self, journal: Journal) -> None:
        if self._stamp() != self._last_seen:
            raise OutputError(f"not saved: another studio has changed {self.path}; restart, or pass another --folder")
        storage.save(self._journal, FILE_KIND, asdict(journal))
        self._last_seen = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        status = self._journal.stat() if self._journal.exists() else None
        return status and (status.st_mtime_ns, status.st_size)

    def keep_upload(self, name: str, content: bytes, pages: int) -> Upload:
        upload = Upload(hashlib.sha256(content).hexdigest()[:20], name, pages)
        write_atomically(self.path_of(upload), content)
        return upload

    def path_of(self, upload: Upload) -> Path:
        return self.path / "pictures" / upload.digest

    def models(self) -> dict[str, Path]:
        own = {path.stem: path for path in sorted(self.path.glob(f"models/*{SUFFIX}"))}
        return {name: locate(name) for name in BUILT_IN} | own

    def model_path(self, name: str) -> Path:
        if (path := self.models().get(name)) is None:
            raise ModelError(f"{name}: no such model; choose another")
        return path

    def keep_model(self, source: str, model: Model) -> str:
        """Save it under a name that no other model has, and tell the name."""
        taken = {name.casefold() for name in self.models()}
        names = (f"{safe_stem(source)}-{number}" for number in itertools.count(1))
        name = next(name for name in names if name.casefold() not in taken)
        model.save(self.path / "models" / f"{name}{SUFFIX}")
        return name
