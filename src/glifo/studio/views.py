"""What the page is sent: JSON, pictures and downloads."""

import base64
import io
import zipfile
from dataclasses import asdict
from typing import Any

import cv2

from glifo.arrays import Pixels
from glifo.document import UNKNOWN
from glifo.errors import UsageError
from glifo.formats import NAMES, format_named
from glifo.proofreading import gallery
from glifo.studio.folder import safe_stem
from glifo.studio.tutor import Run
from glifo.studio.workspace import Workspace

Json = dict[str, Any]

TILES_A_ROW = 18
TILES_AT_MOST = 300  # in an opened row, and among the shapes to name


def state(workspace: Workspace, run: Run | None) -> Json:
    with workspace.lock:
        proofreader = workspace.proofreader
        pages = [
            {
                "key": key,
                "file": leaf.upload.digest,
                "name": leaf.upload.name,
                "number": leaf.number,
                "title": leaf.title,
                "doubts": len(proofreader.proofs[key].doubts()) if key in proofreader.proofs else None,
                "error": workspace.failures.get(key),
            }
            for key, leaf in workspace.leaves.items()
        ]
        return {
            "model": workspace.model_name,
            "everyMark": proofreader.every_mark,
            "models": list(workspace.folder.models()),
            "formats": {name: format_named(name).suffix for name in NAMES},
            "pages": pages,
            "corrections": len(proofreader.corrections),
            "correctedPages": len(proofreader.corrected_pages()),
            "teaching": run and asdict(run),
        }


def page(workspace: Workspace, key: str) -> Json | None:
    """None while it is not read."""
    with workspace.lock:
        if (proof := workspace.proofreader.proofs.get(key)) is None:
            return None
        copies = workspace.proofreader.copies()
        glyphs = [
            {
                **(glyph := proof.glyph(index))._asdict(),
                "shape": shape,
                "copies": copies[shape] + (index in proof.pinned),
                "settled": proof.is_settled(index),
                "changed": glyph.text != proof.glyphs[index].text,
            }
            for index, shape in enumerate(proof.shapes.tolist())
        ]
    # A blank line parts blocks, as in the text format.
    gaps = [
        line.blank_lines_before + (number > 0 and line is block.lines[0])
        for number, block in enumerate(proof.page.blocks)
        for line in block.lines
    ]
    lines = [{"start": line.start, "end": line.stop, "gap": gap} for line, gap in zip(proof.lines, gaps, strict=True)]
    size = {"width": proof.page.width, "height": proof.page.height}
    return {"key": key, **size, "glyphs": glyphs, "lines": lines, "unread": proof.page.unread}


def shapes(workspace: Workspace, unnamed: bool, opened: str | None) -> Json:
    """The gallery: a row for each character, or one row of the shapes that nobody has named yet."""
    with workspace.lock:
        proofreader = workspace.proofreader
        members = gallery.members(proofreader)
    waiting = [member for member in members if not member.settled]
    rows = {None: waiting} if unnamed else gallery.rows(members, proofreader.shapes)

    def tile(member: gallery.Member) -> Json:
        return vars(member) | {"ink": base64.b64encode(png(proofreader.shapes.specimen(member.shape))).decode()}

    return {
        "shapes": len(members),
        "unnamed": len(waiting),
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


def png(pixels: Pixels) -> bytes:
    return cv2.imencode(".png", pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def document(workspace: Workspace, format: str) -> str:
    chosen, pages = format_named(format), workspace.pages()
    parts = (chosen.page(page, leaf.upload.name, number) for number, (leaf, page) in enumerate(pages, 1))
    return "".join(chosen.join(parts, pages[0][0].upload.name if pages else ""))


def transcripts(workspace: Workspace) -> bytes:
    """A ZIP of the corrected pages, each as a picture and its text, as `glifo train` takes them."""
    with workspace.lock:
        proofreader = workspace.proofreader
        pages = {key: proofreader.proofs[key].corrected() for key in proofreader.corrected_pages()}
    if not pages:
        raise UsageError("no page has been corrected yet")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number, (key, page) in enumerate(pages.items(), 1):
            stem = f"transcripts/{number:03}-{safe_stem(workspace.leaf(key).upload.name)}-p{page.number}"
            archive.writestr(f"{stem}.png", png(workspace.picture(key).pixels))
            lines = (line for line in page.text.split("\n") if UNKNOWN not in line)
            archive.writestr(f"{stem}.gt.txt", "\n".join(lines) + "\n")
    return content.getvalue()
