"""The studio's one document: changed by one thread at a time, read in the background, and saved at every change."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from glifo.blocks import Box
from glifo.errors import GlifoError, OutputError, UsageError
from glifo.imaging.opening import Picture
from glifo.proofreading import PageWindows, Proof
from glifo.proofreading.edits import Edit
from glifo.proofreading.rereading import reread
from glifo.proofreading.shapes import Shapes, alike
from glifo.proofreading.shapes.alike import Alike
from glifo.proofreading.shapes.windows import sight
from glifo.studio.model_store import ModelStore
from glifo.studio.workspace import changes
from glifo.studio.workspace.archive import Archive
from glifo.studio.workspace.contents import Change, Contents, Entry, PageSource, Setup
from glifo.studio.workspace.migration import OLD_JOURNAL, migrate
from glifo.studio.workspace.uploads import Uploads, leaves_of

REQUEST_SECONDS = 0.5  # to wait for a page; then the browser is told to ask again


class Workspace:
    """Methods may be called from any thread. Hold `lock` to look at the attributes."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # screenshots may hold secrets
        except OSError as cause:
            raise OutputError.of(folder, cause) from cause
        self.lock, self.shapes = threading.Condition(), Shapes()
        self.store, self.uploads = ModelStore(folder / "models"), Uploads(folder / "pictures")
        self._archive, self._journal = Archive(folder / "studio.sqlite"), folder / OLD_JOURNAL
        self.contents = self._archive.load(self.shapes) or self._first_contents()
        self.failures: dict[Entry, str] = {}
        self.offer: changes.Offer | None = None
        self.revision = ""
        """Differs after every change, so that a browser can tell when to look again."""
        self._digests: set[str] = set()
        self._wanted, self._open = "", True
        with self.lock:
            self._save()
        self._reader = threading.Thread(target=self._read_all, name="glifo reader", daemon=True)
        self._reader.start()

    def close(self) -> None:
        with self.lock:
            self._open = False
            self.lock.notify_all()
        self._reader.join()
        self._archive.close()

    def do(self, make: Callable[[Contents], Change | None]) -> None:
        with self.lock:
            if change := make(self.contents):
                self.contents.do(change)
            self.offer = None
            self._save()

    def undo(self, back: bool = True) -> Change:
        """Undo the last change, or redo it if `back` is false."""
        with self.lock:
            change, self.offer = self.contents.undo() if back else self.contents.redo(), None
            self._save()
        return change

    def forget(self) -> None:
        """Drop the history, and with it the pages that were removed."""
        with self.lock:
            self.contents.done, self.contents.undone = [], []
            self._save()
            self._journal.unlink(missing_ok=True)

    def add(self, name: str, content: bytes) -> str:
        """Add a picture or a PDF, and tell the key of its first page."""
        leaves = leaves_of(name, content)
        with self.lock:
            change = changes.adding(self.contents, leaves)
            self.uploads.keep(leaves[0].digest, content)
            self._wanted, self.failures = leaves[0].key, {}
            self.do(lambda _: change)
        return leaves[0].key

    def add_part(self, key: str, box: Box) -> str:
        """Add a part of a page as a page of its own, and tell its key."""
        height, width = self.picture(key).pixels.shape[:2]
        if not (0 <= box.left < box.right <= width and 0 <= box.top < box.bottom <= height):
            raise UsageError("that part lies outside the picture")
        with self.lock:
            leaf = self.contents.entry(key).leaf
            left, top = leaf.region[:2] if leaf.region else (0, 0)
            part = replace(leaf, region=Box(box.left + left, box.top + top, box.right + left, box.bottom + top))
            self.do(lambda contents: changes.adding(contents, [part], after=key))
        return part.key

    def edit(self, key: str, run: str, edit: Edit, accept: bool = False) -> None:
        """A run of typing is sent whole each time that it grows. So it is one change, and may safely be sent twice."""
        with self.lock:
            contents = self.contents
            if contents.done and contents.done[-1].run == run:
                contents.undo()
                contents.undone.pop()
            sent = edit.start, edit.end, edit.typed
            # If another change came in between, the text holds the start of this run already.
            if earlier := next((each.sent for each in reversed(contents.done) if each.run == run), None):
                if earlier == sent:
                    return
                edit = edit.since(Edit(edit.before, *earlier))
            start, end = edit.place_in(contents.proof(key).text)
            self.offer = None if accept else changes.offer_after(contents, key, start, end, edit.typed)
            if accept:
                contents.do(replace(changes.accepting(contents, key, start, end), run=run, sent=sent))
            elif start < end or edit.typed:
                contents.do(replace(changes.typing(contents, key, start, end, edit.typed), run=run, sent=sent))
            self._save()

    def take_offer(self, key: str) -> int:
        """Tell how many glyphs changed."""
        with self.lock:
            if not (offer := self.offer) or offer.page != key or not (places := offer.places(self.contents)):
                return 0
            with_first = places | {key: [offer.glyph, *places.get(key, [])]}
            self.do(lambda contents: changes.naming(contents, key, with_first, offer.text))
        return alike.count(places)

    def name(self, key: str, glyph: int, unsettled: bool, text: str, shape: int | None = None) -> int:
        """Name the member of the gallery that has this glyph, and tell how many glyphs changed."""
        with self.lock:
            proof, proofs = self.contents.proof(key), self.contents.proofs
            if not 0 <= glyph < len(proof.glyphs) or shape not in (None, proof.reading.shapes.item(glyph)):
                raise UsageError("that page has been read again; choose the shape once more")
            member = Alike(proof.reading.shapes.item(glyph), None if unsettled else proof.texts[glyph], unsettled)
            places = member.places(proofs)
            self.do(lambda contents: changes.naming(contents, key, places, text))
        return alike.count(alike.differing(proofs, places, text))

    def use_model(self, name: str, every_mark: bool = False, again: str | None = None) -> None:
        self.store.load(name)  # a damaged one is refused
        self.do(lambda contents: changes.choosing(contents, name, every_mark, again))

    def rename_model(self, old: str, new: str) -> None:
        with self.lock:
            self.store.rename(old, new)
            self.contents.rename_model(old, new)
            self._save()

    def delete_model(self, name: str) -> None:
        """The pages that it read keep their text."""
        with self.lock:
            self.store.delete(name)
            self.contents.rename_model(name, Setup.model)
            self._save()

    def hurry(self, key: str) -> None:
        """Have this page read next, and wait a moment for it."""
        with self.lock:
            self._wanted = key
            self.lock.wait_for(lambda: not self.is_due(key), REQUEST_SECONDS)

    def is_due(self, key: str) -> bool:
        entry = self.contents.entries.get(key)
        return entry is not None and entry.status == "due" and entry not in self.failures

    def picture(self, key: str) -> Picture:
        with self.lock:
            leaf = self.contents.entry(key).leaf
        return self.uploads.picture(leaf)

    def _first_contents(self) -> Contents:
        return migrate(self._journal, self.uploads, self.store, self.shapes) if self._journal.exists() else Contents()

    def _save(self) -> None:
        self.revision = secrets.token_hex(8)
        self.lock.notify_all()
        self._archive.save(self.contents, self.shapes)
        digests = {entry.leaf.digest for entry in self.contents.all_entries()}
        self.uploads.delete(self._digests - digests)
        self._digests = digests

    def _next_due(self) -> str | None:
        return next(filter(self.is_due, [self._wanted, *self.contents.setup.order]), None)

    def _read_all(self) -> None:
        while True:
            with self.lock:
                while self._open and (key := self._next_due()) is None:
                    self.lock.wait()
                if not self._open or key is None:
                    return
                entry, setup = self.contents.entries[key], self.contents.setup
            outcome = self._read(entry.leaf, setup)
            with self.lock, suppress(OutputError):  # the user's next change will say that nothing can be saved
                if self.contents.entries.get(key) is entry:
                    self._take(entry, outcome)
                    self._save()

    def _read(self, leaf: PageSource, setup: Setup) -> PageWindows | str:
        """The page, or why it cannot be read: one bad page must not stop the others."""
        try:
            return sight(self.uploads.picture(leaf), self.store.load(self.store.usable(setup.model)), setup.every_mark)
        except GlifoError as error:
            return str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("a page could not be read")
            return f"{leaf.title}: could not be read ({error!r})"

    def _take(self, entry: Entry, outcome: PageWindows | str) -> None:
        if isinstance(outcome, str):
            self.failures[entry] = outcome
            return
        reading = self.shapes.reading_of(outcome)
        proof = reread(entry.proof, reading) if entry.proof else Proof.of(reading)
        self.contents.put_read(entry.leaf, proof)
