"""The models: those built in, and the user's own, which are files named as the user names them."""

import itertools
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from glifo.errors import ModelError, OutputError, UsageError
from glifo.recognition.model import BUILT_IN, SUFFIX, Model, load, model_path_of

MAX_NAME = 60  # characters of up to four bytes, in a file name of at most 255
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w .,+()-]*[\w+)])?", re.IGNORECASE)  # on any system


@dataclass(frozen=True)
class Summary:
    sources: tuple[str, ...] = ()
    alphabet: tuple[str, ...] = ()
    problem: str | None = None


def safe_stem(name: str) -> str:
    """A name for a file of our own, which recalls the user's. A long one loses its middle: numbers come last."""
    stem = re.sub(r"[^\w-]+", "-", name.rpartition(".")[0] or name).strip("-") or "file"
    half = MAX_NAME // 2 - 3  # leaves room for a number
    return stem if len(stem) <= 2 * half else f"{stem[:half]}-{stem[-half:]}"


class ModelStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def paths(self) -> dict[str, Path]:
        own = {path.stem: path for path in sorted(self._folder.glob(f"*{SUFFIX}")) if path.is_file()}
        return {name: model_path_of(name) for name in BUILT_IN} | {
            name: own[name] for name in own if name not in BUILT_IN
        }

    def path(self, name: str) -> Path:
        if (path := self.paths().get(name)) is None:
            raise ModelError(f"{name}: no such model; choose another")
        return path

    def load(self, name: str) -> Model:
        return load(name) if name in BUILT_IN else _load(*_version(self.path(name)))

    def summary(self, name: str) -> Summary:
        return _summary(*_version(self.path(name)))

    def problems(self) -> dict[str, str]:
        """Why each damaged model cannot be used."""
        own = (name for name in self.paths() if name not in BUILT_IN)
        return {name: problem for name in own if (problem := self.summary(name).problem)}

    def usable(self, name: str) -> str:
        """This name, or the default model's if this one is gone or damaged."""
        return name if name in self.paths() and name not in self.problems() else BUILT_IN[0]

    def free_name(self, stem: str) -> str:
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in names if _NAME.fullmatch(name) and not self._is_taken(name))

    def check_name(self, name: str, own: str = "") -> None:
        if len(name) > MAX_NAME or not _NAME.fullmatch(name):
            raise UsageError(f"a model's name has up to {MAX_NAME} letters, digits, spaces and dashes; choose another")
        if self._is_taken(name) and name.casefold() != own.casefold():
            raise UsageError(f"there is a model named {name} already; choose another name")

    def keep(self, name: str, model: Model) -> str:
        """Save it under this name, or one like it if that is taken, and tell which."""
        name = self.free_name(name)
        model.save(self._folder / f"{name}{SUFFIX}")
        return name

    def rename(self, old: str, new: str) -> None:
        self.check_name(new, old)
        try:
            self._own_path(old).rename(self._folder / f"{new}{SUFFIX}")
        except OSError as cause:
            raise OutputError(f"{old}: cannot be renamed ({cause.strerror})") from cause

    def delete(self, name: str) -> None:
        try:
            self._own_path(name).unlink()
        except OSError as cause:
            raise OutputError(f"{name}: cannot be deleted ({cause.strerror})") from cause

    def _own_path(self, name: str) -> Path:
        if name in BUILT_IN:
            raise UsageError(f"{name} is built in, and stays as it is")
        return self.path(name)

    def _is_taken(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.paths())


def _version(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size


@lru_cache(2)
def _load(path: Path, *version: int) -> Model:
    try:
        return load(path)
    except ModelError as cause:
        raise ModelError(str(cause).replace(str(path), path.name)) from cause


@lru_cache(1000)
def _summary(path: Path, *version: int) -> Summary:
    try:
        model = _load(path, *version)
    except ModelError as error:
        return Summary(problem=str(error))
    sources = dict.fromkeys(lesson.source for lesson in model.lessons if lesson.kind != "built-in")
    return Summary(tuple(sources), model.characters)
