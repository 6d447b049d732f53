"""The typefaces that the built-in model learns from, as fonts.tsv lists them.

A row is drawn from as one family. Its `files` are patterns, the regular style first. Its `use` is one of
`glifo.synthesis.assets.Use`, or `check` for a family that is never learnt, so that it can measure the model. `without`
lists the characters that an outline font draws as something else. `families` names the files' typefaces as NOTICE
credits them, and `licence` joins all their licences with "and", so that one restricted file restricts its row.
"""

import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from glifo import storage
from glifo.synthesis.assets import Family, Use
from glifo.synthesis.faces import BitmapFace, Face, GlyphImage, OutlineFace, Pen
from glifo.teaching.sources.bitmap_fonts import open_bitmap_font
from tools.alphabet import CHARACTERS
from tools.assets.packages import CACHE, find

CATALOGUE = Path(__file__).parents[1] / "fonts.tsv"
PIXEL_EMS = range(6, 33)


def open_families(licences: tuple[str, ...] = ("",)) -> dict[Use, list[Family]]:
    """Those whose licences each start with one of `licences`."""
    families: dict[Use, list[Family]] = defaultdict(list)
    with CATALOGUE.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["use"] != "check"]
    for row in rows:
        if not all(licence.startswith(licences) for licence in row["licence"].split(" and ")):
            continue
        paths = {path.name: path for pattern in row["files"].split() for path in find(row["package"], pattern)}
        faces, share = tuple(_open(path, row) for path in paths.values()), float(row["share"])
        use = row["use"]
        if use in ("bitmap", "dots", "segments"):  # these files are typefaces, and not styles of one
            families[use] += [Family((face,), share / len(faces)) for face in faces]
        else:
            families[use].append(Family(faces, share))
    return families


def _open(path: Path, row: dict[str, str]) -> Face:
    if row["use"] not in ("bitmap", "dots"):
        return OutlineFace(path.name, path.read_bytes(), without=row["without"] or "")
    kept = CACHE / "bitmaps" / f"{path.name}.bin"  # parsing the bitmap fonts takes minutes
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        face = (
            open_bitmap_font(path)
            if path.suffix == ".gz"
            else _as_bitmaps(OutlineFace(path.name, path.read_bytes(), without=row["without"] or ""))
        )
        glyphs = [vars(face.glyphs(text, Pen())[0]) for text in CHARACTERS if face.has(text)]
        storage.save(kept, "bitmaps", {"glyphs": glyphs, "cap_height": float(face.heights(Pen())[0])})
    return storage.load(
        kept,
        "bitmaps",
        lambda state: BitmapFace(path.name, [GlyphImage(**each) for each in state["glyphs"]], state["cap_height"]),
    )


def _as_bitmaps(face: OutlineFace) -> BitmapFace:
    """The face at the smallest size where each of its squares or dots fills one pixel, and so all are equally dark."""

    def unevenness(pen: Pen) -> float:
        ink = np.concatenate([face.glyphs(text, pen)[0].ink.ravel() for text in "ABMQWagsx248&"])
        return round(float(ink[ink > 0].std() / ink[ink > 0].mean()), 1)

    pen = min(map(Pen, PIXEL_EMS), key=unevenness)
    glyphs = (face.glyphs(text, pen)[0] for text in CHARACTERS if face.has(text))
    lit = (replace(g, ink=(g.ink > g.ink.max() // 2) * np.uint8(255), advance=round(g.advance)) for g in glyphs)
    # A character display lights all of a cell's dots for a block, and leaves the gap between cells dark.
    pitch, tall = round(face.glyphs("H", pen)[0].advance), round(face.heights(pen)[0])
    return BitmapFace(face.name, [*lit, GlyphImage("█", np.full((tall + 1, pitch - 1), 255, np.uint8), 0, tall, pitch)])
