"""What the page is sent as JSON. Positions in a text count code points."""

import base64
import re
from dataclasses import asdict
from itertools import islice
from typing import Any

from glifo.formats import NAMES, format_named
from glifo.proofreading import Proof
from glifo.proofreading.shapes import alike, gallery
from glifo.recognition.model import BUILT_IN
from glifo.studio.exports import png
from glifo.studio.model_store import ModelStore
from glifo.studio.teaching import Run
from glifo.studio.wording import for_page
from glifo.studio.workspace import Workspace

Json = dict[str, Any]

TILES_A_ROW = 18
TILES_AT_MOST = 300  # in an opened row, and among the shapes to name
WORDS_OFFERED = 12
CONTEXT_CHARACTERS = 8  # characters on each side of a glyph, in a long word


def state(workspace: Workspace, run: Run | None) -> Json:
    with workspace.lock:
        contents, store = workspace.contents, workspace.store
        pages = [
            {
                "key": key,
                "file": entry.leaf.digest,
                "name": entry.leaf.name,
                "title": entry.leaf.title,
                "due": workspace.is_due(key),
                "kept": entry.status == "kept",
                "edited": bool(entry.proof and entry.proof.edited),
                "doubts": entry.proof and len(entry.proof.doubts),
                "error": for_page(workspace.failures.get(entry, "")),
            }
            for key, entry in contents.pages.items()
        ]
        problems = store.problems()
        return {
            "revision": workspace.revision,
            "model": store.usable(contents.setup.model),
            "everyMark": contents.setup.every_mark,
            "models": [name for name in store.paths() if name not in problems],
            "problems": list(map(for_page, problems.values())),
            "formats": {name: format_named(name).suffix for name in NAMES},
            "pages": pages,
            "undo": contents.done[-1].label if contents.done else None,
            "redo": contents.undone[-1].label if contents.undone else None,
            "teaching": run and asdict(run),
        }


def page(workspace: Workspace, key: str) -> Json | None:
    """None while it is not read."""
    with workspace.lock:
        if (proof := workspace.contents.proofs.get(key)) is None:
            return None
        offer = _offer(workspace, key)
    read = proof.reading
    # Columns take far less time to write and to parse than an object for each glyph.
    texts, boxes, confidences, doubtful, alternatives, _ = zip(*read.glyphs, strict=True) if read.glyphs else [()] * 6
    glyphs = {
        "span": proof.spans.tolist(),
        "settled": proof.settled.tolist(),
        "shape": read.shapes.tolist(),
        "read": texts,
        "box": boxes,
        "confidence": [round(each, 4) for each in confidences],
        "doubtful": doubtful,
        "alternatives": alternatives,
    }
    return {"key": key, "text": proof.text, "glyphs": glyphs, "unread": read.page.unread, "offer": offer}


def _offer(workspace: Workspace, key: str) -> Json | None:
    offer, proofs = workspace.offer, workspace.contents.proofs
    if not offer or offer.page != key or not (places := offer.places(workspace.contents)):
        return None
    words = (_word(proofs[page], glyph) for page, glyphs in places.items() for glyph in glyphs)
    return {
        "text": offer.text,
        "count": alike.count(places),
        "pages": len(places),
        "here": places.get(key, []),
        "words": list(islice(words, WORDS_OFFERED)),
    }


def _word(proof: Proof, glyph: int) -> tuple[str, str, str]:
    """Its part before the glyph, the glyph, and the rest."""
    start, end = proof.spans[glyph].tolist()
    before, after = proof.text[max(start - CONTEXT_CHARACTERS, 0) : start], proof.text[end : end + CONTEXT_CHARACTERS]
    return re.split(r"\s", before)[-1], proof.texts[glyph], re.split(r"\s", after)[0]


def shapes(workspace: Workspace, unnamed: bool, opened: str | None) -> Json:
    """The gallery: a row for each character, or one row of the shapes that nobody has named yet."""
    with workspace.lock:
        proofs = workspace.contents.proofs
    members = gallery.members(proofs, unnamed)
    rows = {None: members} if unnamed else gallery.rows(members, workspace.shapes)

    def tile(member: gallery.Member) -> Json:
        return vars(member) | {"ink": base64.b64encode(png(workspace.shapes.specimens[member.shape])).decode()}

    return {
        "unnamed": len({member.shape for member in members if not member.settled}),
        "rows": [
            {
                "text": text,
                "count": sum(member.count for member in row),
                "shapes": len(row),
                "tiles": list(map(tile, row[: TILES_AT_MOST if text in (None, opened) else TILES_A_ROW])),
            }
            for text, row in rows.items()
        ],
    }


def models(store: ModelStore) -> list[Json]:
    return [{"name": name, "builtIn": name in BUILT_IN, **vars(store.summary(name))} for name in store.paths()]
