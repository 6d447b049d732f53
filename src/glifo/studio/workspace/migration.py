"""Take over a folder of version 0.1.0, whose journal holds no text, but corrections at points of the pictures."""

from pathlib import Path

import numpy as np

from glifo import storage
from glifo.errors import InputError, ModelError
from glifo.proofreading import Correction, Proof, Proofreader
from glifo.proofreading.corrections import glyph_at, line_around, with_line
from glifo.proofreading.shapes import Shapes
from glifo.studio.model_store import ModelStore
from glifo.studio.workspace.contents import Contents, Entry, PageSource, Setup
from glifo.studio.workspace.uploads import Uploads

OLD_JOURNAL = "journal.bin"
SAME_LINE = 0.8  # glyph heights between a point and the centre of a glyph in its line


def migrate(journal: Path, uploads: Uploads, store: ModelStore, shapes: Shapes) -> Contents:
    """The corrected pages are read now. The others are left due, and follow the named shapes when their turn comes."""
    setup, leaves, corrections = _load(journal)
    proofreader = Proofreader(store.load(store.usable(setup.model)), every_mark=setup.every_mark)
    proofreader.shapes = shapes
    for key in dict.fromkeys(correction.page for correction in corrections):
        try:
            proofreader.add(key, proofreader.sight(uploads.picture(leaves[key])))
        except InputError as cause:  # going on would drop its corrections for good
            picture = journal.with_name("pictures") / leaves[key].digest
            raise InputError(f"{picture}: is damaged or gone; put {leaves[key].name} there, under that name") from cause
    proofs, inkless = proofreader.proofs, {}
    for each in corrections:
        if glyph_at(proofs[each.page], each.x, each.y) is not None:
            proofreader.correct(each)
        else:
            inkless[each.page, each.x, each.y] = each
    for each in inkless.values():
        if each.text.strip():  # a blank asked for ink to be ignored, as it now is
            proofs[each.page] = _written_in(proofs[each.page], each)
    entries = {key: Entry(leaf, proofs[key], "read") if key in proofs else Entry(leaf) for key, leaf in leaves.items()}
    return Contents(setup, entries)


def _load(journal: Path) -> tuple[Setup, dict[str, PageSource], list[Correction]]:
    def build(state: storage.State) -> tuple[Setup, dict[str, PageSource], list[Correction]]:
        pages = [
            PageSource(number=number + 1, **upload) for upload in state["uploads"] for number in range(upload["pages"])
        ]
        leaves = {leaf.key: leaf for leaf in pages}
        corrections = [Correction(**each) for each in state["corrections"] if each["page"] in leaves]
        return Setup(tuple(leaves), state["model"], state["every_mark"]), leaves, corrections

    try:
        return storage.load(journal, "studio journal", build)
    except ModelError as cause:
        raise InputError(f"{journal}: damaged; move it away, or pass another --folder") from cause


def _written_in(proof: Proof, correction: Correction) -> Proof:
    """Where today's reader finds no glyph, the text goes into the line at that height, or into a line of its own."""
    boxes, text = proof.reading.boxes, correction.text
    if not len(boxes):
        return proof.replaced(len(proof.text), len(proof.text), "\n" * bool(proof.text) + text)
    across, down = ((boxes[:, :2] + boxes[:, 2:]) / 2 - (correction.x, correction.y)).T
    level = np.flatnonzero(abs(down) < SAME_LINE * np.median(boxes[:, 3] - boxes[:, 1]))
    if level.size:
        glyph = int(level[abs(across[level]).argmin()])
        position = proof.spans.item(glyph, int(across[glyph] < 0))
        return with_line(proof, glyph, text) if correction.scope == "line" else proof.replaced(position, position, text)
    if (below := np.flatnonzero(down > 0)).size:
        position = line_around(proof, int(below[0]))[0]
        return proof.replaced(position, position, f"{text}\n")
    return proof.replaced(len(proof.text), len(proof.text), f"\n{text}")
