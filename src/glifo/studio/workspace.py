"""The studio's one document: its files, read in the background, and its corrections, saved as they are made."""

import io
import logging
import threading
from typing import NamedTuple

from glifo.document import Page
from glifo.errors import GlifoError, InputError, UsageError
from glifo.imaging.opening import Picture, open_picture, page_numbers
from glifo.proofreading import Correction, Proofreader, Sighting
from glifo.recognition.model import BUILT_IN, load
from glifo.studio.folder import Folder, Journal, Upload

MAX_PAGES = 2000  # a page of dense text takes about a megabyte of memory
PATIENCE = 0.5  # seconds that a request waits for a page, before the browser is told to ask again


class Leaf(NamedTuple):
    """One page of one upload."""

    upload: Upload
    number: int

    @property
    def title(self) -> str:
        return self.upload.name if self.upload.pages == 1 else f"{self.upload.name}, page {self.number}"


class NamedBytes(io.BytesIO):
    """An upload, which the library's messages then call by the user's name for it."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


class Workspace:
    """Methods may be called from any thread. Hold `lock` to look at the attributes."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.lock = folder, threading.Condition()
        journal = folder.load()
        self.model_name = journal.model if journal.model in folder.models() else BUILT_IN[0]
        model = load(folder.model_path(self.model_name))
        self.proofreader = Proofreader(model, journal.corrections, journal.every_mark)
        self.leaves = {key: leaf for upload in journal.uploads for key, leaf in _leaves(upload).items()}
        self.failures: dict[str, str] = {}
        self._order, self._wanted, self._open = journal.order, "", True
        self._reader = threading.Thread(target=self._read_all, name="glifo reader", daemon=True)
        self._reader.start()

    def close(self) -> None:
        with self.lock:
            self._open = False
            self.lock.notify_all()
        self._reader.join()

    def add(self, name: str, content: bytes) -> str:
        """Add a picture or a PDF, and tell the key of its first page."""
        pages = len(page_numbers(NamedBytes(name, content)))
        if len(self.leaves) + pages > MAX_PAGES:
            raise InputError(f"{name}: the studio holds {MAX_PAGES:,} pages; use `glifo read` for more")
        open_picture(NamedBytes(name, content))  # a damaged picture is refused before it is kept
        with self.lock:
            upload = self.folder.keep_upload(name, content, pages)
            if upload.keys[0] not in self.leaves:
                self.leaves |= _leaves(upload)
            self._wanted = upload.keys[0]
            self._save()
        return upload.keys[0]

    def remove(self, digest: str | None) -> None:
        """Remove one upload, or all, with the corrections made on them."""
        with self.lock:
            uploads = [upload for upload in self._uploads() if digest in (None, upload.digest)]
            keys = {key for upload in uploads for key in upload.keys}
            self.leaves = {key: leaf for key, leaf in self.leaves.items() if key not in keys}
            self.failures = {key: message for key, message in self.failures.items() if key not in keys}
            self.proofreader.remove(keys)
            if not self.leaves:
                self.proofreader = Proofreader(self.proofreader.model)
            self._save()
            for upload in uploads:
                self.folder.path_of(upload).unlink(missing_ok=True)

    def use_model(self, name: str, every_mark: bool = False) -> None:
        """Read everything again. The corrections stay."""
        model = load(self.folder.model_path(name))
        with self.lock:
            self.model_name, self.proofreader = name, Proofreader(model, self.proofreader.corrections, every_mark)
            self._order, self.failures = [each.page for each in self.proofreader.corrections], {}
            self._save()

    def correct(self, correction: Correction) -> int:
        with self.lock:
            changed = self.proofreader.correct(correction)
            self._save()
        return changed

    def undo(self) -> tuple[Correction, int]:
        with self.lock:
            undone = self.proofreader.undo()
            self._save()
        return undone

    def hurry(self, key: str) -> None:
        """Have this page read next, and wait a moment for it."""
        with self.lock:
            self._wanted = key
            self.lock.wait_for(lambda: not self._is_unread(key), PATIENCE)

    def leaf(self, key: str) -> Leaf:
        if (leaf := self.leaves.get(key)) is None:
            raise UsageError("that page is no longer in the document")
        return leaf

    def picture(self, key: str) -> Picture:
        leaf = self.leaf(key)
        path = self.folder.path_of(leaf.upload)
        try:
            return open_picture(path, leaf.number)
        except InputError as cause:
            raise InputError(str(cause).replace(str(path), leaf.upload.name)) from cause

    def pages(self) -> list[tuple[Leaf, Page]]:
        """The whole document, corrected."""
        with self.lock:
            if unread := sum(map(self._is_unread, self.leaves)):
                raise UsageError(f"{unread} of {len(self.leaves)} pages are still being read; try again in a moment")
            proofs = self.proofreader.proofs
            return [(leaf, proofs[key].corrected()) for key, leaf in self.leaves.items() if key in proofs]

    def _uploads(self) -> list[Upload]:
        return list(dict.fromkeys(leaf.upload for leaf in self.leaves.values()))

    def _save(self) -> None:
        self._order = [key for key in dict.fromkeys([*self.proofreader.proofs, *self._order]) if key in self.leaves]
        self.lock.notify_all()
        every_mark, corrections = self.proofreader.every_mark, self.proofreader.corrections
        self.folder.save(Journal(self.model_name, every_mark, self._uploads(), corrections, self._order))

    def _is_unread(self, key: str) -> bool:
        return key in self.leaves and key not in self.proofreader.proofs and key not in self.failures

    def _next_unread(self) -> str | None:
        return next(filter(self._is_unread, [*self._order, self._wanted, *self.leaves]), None)

    def _read_all(self) -> None:
        while True:
            with self.lock:
                while self._open and (key := self._next_unread()) is None:
                    self.lock.wait()
                if not self._open or key is None:
                    return
                proofreader = self.proofreader
            outcome = self._read(key, proofreader)
            with self.lock:
                if proofreader is self.proofreader and self._is_unread(key):
                    if isinstance(outcome, str):
                        self.failures[key] = outcome
                    else:
                        proofreader.add(key, outcome)
                self.lock.notify_all()

    def _read(self, key: str, proofreader: Proofreader) -> Sighting | str:
        """The page, or why it cannot be read: one bad page must not stop the others."""
        try:
            return proofreader.sight(self.picture(key))
        except GlifoError as error:
            return str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("a page could not be read")
            return f"this page could not be read ({error!r})"


def _leaves(upload: Upload) -> dict[str, Leaf]:
    return {key: Leaf(upload, number) for number, key in enumerate(upload.keys, 1)}
