"""What the document holds, and the steps by which it came to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from glifo.blocks import Box
from glifo.errors import UsageError
from glifo.proofreading import Proof
from glifo.recognition.model import BUILT_IN

MAX_STEPS = 500


@dataclass(frozen=True)
class Leaf:
    """One page of an upload, or a part of it."""

    digest: str
    name: str
    number: int
    pages: int
    region: Box | None = None

    @property
    def key(self) -> str:
        return "-".join(map(str, (self.digest, self.number, *(self.region or ()))))

    @property
    def title(self) -> str:
        return self.name + f", page {self.number}" * (self.pages > 1) + ", part" * bool(self.region)


@dataclass(frozen=True, eq=False)
class Entry:
    leaf: Leaf
    proof: Proof | None = None
    status: Literal["due", "read", "kept"] = "due"
    """Whether the model in use is yet to read it, has read it, or is not to, lest it change someone's work."""


@dataclass(frozen=True)
class Setup:
    order: tuple[str, ...] = ()
    model: str = BUILT_IN[0]
    every_mark: bool = False


@dataclass(frozen=True, eq=False)
class Change:
    """Values to put in place of the document's. Doing so gives the step that puts the others back."""

    label: str
    """It completes "Undo"."""
    entries: Mapping[str, Entry | None]
    setup: Setup | None = None
    page: str | None = None
    """Where to look to see it."""
    run: str | None = None
    """The browser's name for the run of typing that made it."""


@dataclass
class Contents:
    setup: Setup = field(default_factory=Setup)
    entries: dict[str, Entry] = field(default_factory=dict)
    done: list[Change] = field(default_factory=list)
    undone: list[Change] = field(default_factory=list)

    @property
    def pages(self) -> dict[str, Entry]:
        """In the document's order."""
        return {key: self.entries[key] for key in self.setup.order}

    @property
    def proofs(self) -> dict[str, Proof]:
        return {key: entry.proof for key, entry in self.pages.items() if entry.proof}

    def entry(self, key: str) -> Entry:
        if key not in self.entries:
            raise UsageError("that page is no longer in the document")
        return self.entries[key]

    def proof(self, key: str) -> Proof:
        entry = self.entry(key)
        if entry.proof is None:
            raise UsageError(f"{entry.leaf.title}: has not been read")
        return entry.proof

    def with_proofs(self, proofs: Mapping[str, Proof]) -> dict[str, Entry]:
        return {key: replace(self.entries[key], proof=proof) for key, proof in proofs.items()}

    def all_entries(self) -> Iterator[Entry]:
        """Those in the document, and those that undo or redo can bring back."""
        yield from self.entries.values()
        for step in self.done + self.undone:
            yield from filter(None, step.entries.values())

    def do(self, step: Change) -> None:
        self.done, self.undone = [*self.done, self._swap(step)][-MAX_STEPS:], []

    def undo(self) -> Change:
        return self._move(self.done, self.undone, "undo")

    def redo(self) -> Change:
        return self._move(self.undone, self.done, "redo")

    def rename_model(self, old: str, new: str) -> None:
        if self.setup.model == old:
            self.setup = replace(self.setup, model=new)
        for steps in self.done, self.undone:
            for place, step in enumerate(steps):
                if step.setup and step.setup.model == old:
                    steps[place] = replace(step, setup=replace(step.setup, model=new))

    def _move(self, source: list[Change], target: list[Change], verb: str) -> Change:
        if not source:
            raise UsageError(f"there is nothing to {verb}")
        target.append(self._swap(source.pop()))
        return target[-1]

    def _swap(self, step: Change) -> Change:
        back = replace(step, entries={key: self.entries.get(key) for key in step.entries})
        self.entries = {key: entry for key, entry in {**self.entries, **step.entries}.items() if entry}
        if step.setup:
            back, self.setup = replace(back, setup=self.setup), step.setup
        return back
