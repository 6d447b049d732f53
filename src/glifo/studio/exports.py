"""The document as files: in an output format, and as pictures with their transcripts."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2

from glifo.arrays import Pixels
from glifo.errors import UsageError
from glifo.formats import format_named
from glifo.studio.model_store import safe_stem
from glifo.studio.workspace import Workspace
from glifo.studio.workspace.contents import PageSource
from glifo.studio.workspace.uploads import Uploads


class Transcript(NamedTuple):
    stem: str
    leaf: PageSource
    text: str


def png(pixels: Pixels) -> bytes:
    return cv2.imencode(".png", pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def document(workspace: Workspace, format: str) -> str:
    """Pages that could not be read are left out."""
    with workspace.lock:
        pages = workspace.contents.pages
        if due := sum(map(workspace.is_due, pages)):
            raise UsageError(f"{due} of {len(pages)} pages are still being read; try again in a moment")
    chosen, read = format_named(format), [(entry.leaf.name, entry.proof) for entry in pages.values() if entry.proof]
    parts = (
        _ended(proof.text) if format == "text" else chosen.page(proof.corrected(), name, number)
        for number, (name, proof) in enumerate(read, 1)
    )
    return "".join(chosen.join(parts, read[0][0] if read else ""))


def transcripts(workspace: Workspace, all_pages: bool, doubts: bool) -> list[Transcript]:
    """Of the corrected pages or of all, with their doubts or without."""
    with workspace.lock:
        pages = [
            (entry.leaf, entry.proof.text if doubts else entry.proof.without_doubts())
            for entry in workspace.contents.pages.values()
            if entry.proof and (all_pages or entry.proof.edited) and entry.proof.text.strip()
        ]
    if not pages:
        raise UsageError("no page has been corrected yet; do that under Read or Glyphs")
    return [
        Transcript(f"{number:04}-{safe_stem(leaf.name)}" + f"-p{leaf.number}" * (leaf.pages > 1), leaf, text)
        for number, (leaf, text) in enumerate(pages, 1)
    ]


def files_of(pages: Iterable[Transcript], uploads: Uploads) -> Iterator[tuple[str, bytes]]:
    """The names and contents of a folder for `glifo train`."""
    for stem, leaf, text in pages:
        yield f"{stem}.png", png(uploads.picture(leaf).pixels)
        yield f"{stem}.gt.txt", _ended(text).encode()


def zipped(pages: Iterable[Transcript], uploads: Uploads) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files_of(pages, uploads):
            archive.writestr(f"transcripts/{name}", file)
    return content.getvalue()


def _ended(text: str) -> str:
    return text.removesuffix("\n") + "\n" if text else ""
