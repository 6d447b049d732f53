"""The document's pages and its undo history."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from glifo.blocks import Box
from glifo.errors import UsageError
from glifo.proofreading import Proof
from glifo.proofreading.shapes import alike
from glifo.recognition.model import BUILT_IN

MAX_UNDO = 500


@dataclass(frozen=True)
class PageSource:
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
    leaf: PageSource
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
    """New values for parts of the document. Applying a change gives its inverse."""

    label: str
    """It completes "Undo"."""
    entries: Mapping[str, Entry | None]
    setup: Setup | None = None
    page: str | None = None
    """Where to look to see it."""
    run: str | None = None
    """The browser's name for the run of typing that made it."""
    sent: tuple[int, int, str] | None = None
    """That run's start, end and text at the time."""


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
        for change in self.done + self.undone:
            yield from filter(None, change.entries.values())

    def do(self, change: Change) -> None:
        self.done, self.undone = [*self.done, self._swap(change)][-MAX_UNDO:], []

    def put_read(self, leaf: PageSource, proof: Proof) -> None:
        """A page that was just read takes the names that its shapes have, and loses each when its naming is undone."""
        others = self.proofs
        self.entries[leaf.key] = entry = Entry(leaf, alike.following(proof, others), "read")
        for place, change in reversed(list(enumerate(self.done))):
            if leaf.key in change.entries or not (entry.proof and entry.proof.names):
                break
            earlier = {key: each.proof for key, each in change.entries.items() if each and each.proof}
            if any(key not in others or each.names != others[key].names for key, each in earlier.items()):
                entry = Entry(leaf, alike.following(proof, others | earlier), "read")
                self.done[place] = replace(change, entries={**change.entries, leaf.key: entry})
            others |= earlier

    def undo(self) -> Change:
        return self._move(self.done, self.undone, "undo")

    def redo(self) -> Change:
        return self._move(self.undone, self.done, "redo")

    def rename_model(self, old: str, new: str) -> None:
        if self.setup.model == old:
            self.setup = replace(self.setup, model=new)
        for history in self.done, self.undone:
            for place, change in enumerate(history):
                if change.setup and change.setup.model == old:
                    history[place] = replace(change, setup=replace(change.setup, model=new))

    def _move(self, source: list[Change], target: list[Change], verb: str) -> Change:
        if not source:
            raise UsageError(f"there is nothing to {verb}")
        target.append(self._swap(source.pop()))
        return target[-1]

    def _swap(self, change: Change) -> Change:
        back = replace(change, entries={key: self.entries.get(key) for key in change.entries})
        self.entries = {key: entry for key, entry in {**self.entries, **change.entries}.items() if entry}
        if change.setup:
            back, self.setup = replace(back, setup=self.setup), change.setup
        return back
