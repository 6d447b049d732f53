"""The document and its history on disk: an SQLite file, so that a change to many pages is saved whole or not at all.

Readings, entries and changes are immutable, so each is one record, written once. Record 0 lists the live ones.
"""

import io
import sqlite3
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from glifo import storage
from glifo.document import Page
from glifo.errors import InputError, ModelError, OutputError, UsageError
from glifo.proofreading import PageWindows, Proof
from glifo.proofreading.proofs import Reading
from glifo.proofreading.shapes import Shapes
from glifo.storage import State
from glifo.studio.workspace.contents import Change, Contents, Entry, PageSource, Setup

_Record = Reading | Entry | Change

_KIND, _ROOT = "studio record", 0
_PAGE, _LEAF, _SETUP = TypeAdapter(Page), TypeAdapter(PageSource), TypeAdapter(Setup)
_OPENING = """
    PRAGMA locking_mode = EXCLUSIVE;  -- for as long as this studio runs
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = TRUNCATE;
    PRAGMA secure_delete = ON;  -- screenshots may hold secrets
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, content BLOB NOT NULL);
    COMMIT;
"""


class Archive:
    def __init__(self, path: Path) -> None:
        self._path, self._ids = path, dict[_Record, int]()
        try:
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
            self._database.executescript(_OPENING)
        except sqlite3.Error as cause:
            if cause.sqlite_errorname == "SQLITE_BUSY":
                raise UsageError(f"{path.parent}: another studio works here; pass another --folder") from cause
            raise InputError(f"{path}: cannot be opened ({cause}); move it away, or pass another --folder") from cause

    def close(self) -> None:
        self._database.close()

    def load(self, shapes: Shapes) -> Contents | None:
        """None if nothing was ever saved."""

        @cache
        def fetch(number: int, build: Callable[[State], Any]) -> Any:
            record = storage.load(io.BytesIO(rows[number]), _KIND, build)
            if number != _ROOT:
                self._ids[record] = number
            return record

        def reading(state: State) -> Reading:
            return shapes.reading_of(PageWindows(_PAGE.validate_json(state.pop("page")), **state))

        def entry(state: State) -> Entry:
            proof = state["proof"] and Proof(fetch(state["reading"], reading), **state["proof"])
            return Entry(_LEAF.validate_python(state["leaf"]), proof, state["status"])

        def change(state: State) -> Change:
            entries = {key: number and fetch(number, entry) for key, number in state["entries"].items()}
            setup = state["setup"] and _SETUP.validate_python(state["setup"])
            return Change(
                state["label"], entries, setup, state["page"], state["run"], state["sent"] and tuple(state["sent"])
            )

        def root(state: State) -> Contents:
            entries = {key: fetch(number, entry) for key, number in state["entries"].items()}
            done, undone = ([fetch(number, change) for number in state[name]] for name in ("done", "undone"))
            return Contents(_SETUP.validate_python(state["setup"]), entries, done, undone)

        try:
            rows = dict(self._database.execute("SELECT id, content FROM records"))
            return fetch(_ROOT, root) if rows else None
        except (sqlite3.Error, ModelError) as cause:
            raise InputError(f"{self._path}: damaged or too new; move it away, or pass another --folder") from cause

    def save(self, contents: Contents, shapes: Shapes) -> None:
        ids: dict[_Record, int] = {}

        def keep(record: _Record, describe: Callable[[Any], State]) -> None:
            if record not in ids:
                ids[record] = self._ids.get(record) or self._write(None, describe(record))

        def reading(reading: Reading) -> State:
            return vars(shapes.sighting_of(reading)) | {"page": _PAGE.dump_json(reading.page).decode()}

        def entry(entry: Entry) -> State:
            proof = entry.proof
            work = proof and {name: getattr(proof, name) for name in ("text", "spans", "standings", "edited")}
            read = proof and ids[proof.reading]
            return {"leaf": asdict(entry.leaf), "status": entry.status, "reading": read, "proof": work}

        def change(change: Change) -> State:
            entries = {key: each and ids[each] for key, each in change.entries.items()}
            return vars(change) | {"entries": entries, "setup": change.setup and vars(change.setup)}

        try:
            with self._database:
                for each in contents.all_entries():
                    if each.proof:
                        keep(each.proof.reading, reading)
                    keep(each, entry)
                for taken in contents.done + contents.undone:
                    keep(taken, change)
                root = {
                    "setup": vars(contents.setup),
                    "entries": {key: ids[each] for key, each in contents.entries.items()},
                    "done": [ids[each] for each in contents.done],
                    "undone": [ids[each] for each in contents.undone],
                }
                self._write(_ROOT, root)
                dropped = [(number,) for record, number in self._ids.items() if record not in ids]
                self._database.executemany("DELETE FROM records WHERE id = ?", dropped)
        except sqlite3.Error as cause:
            raise OutputError(f"the work cannot be saved in {self._path.parent} ({cause})") from cause
        self._ids = ids

    def _write(self, number: int | None, state: State) -> int:
        storage.save(content := io.BytesIO(), _KIND, state)
        return self._database.execute("REPLACE INTO records VALUES (?, ?)", (number, content.getvalue())).lastrowid or 0
