"""Build the `Change` for each of the user's actions, without applying it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from glifo.errors import InputError
from glifo.proofreading import Proof
from glifo.proofreading.corrections import MAX_GLYPH_LENGTH
from glifo.proofreading.linking import is_one_glyph
from glifo.proofreading.shapes import alike
from glifo.proofreading.shapes.alike import Alike, Occurrences
from glifo.studio.workspace.contents import Change, Contents, Entry, PageSource, Setup

MAX_PAGES = 2000  # a page of dense text takes about a megabyte of memory


@dataclass(frozen=True)
class Offer:
    """To do to the glyphs alike what was just done to one."""

    page: str
    glyph: int
    alike: Alike
    text: str

    def places(self, contents: Contents) -> Occurrences:
        return alike.differing(proofs := contents.proofs, self.alike.places(proofs), self.text)


def adding(contents: Contents, leaves: Sequence[PageSource], after: str | None = None) -> Change | None:
    """None if the document has them all."""
    order, new = contents.setup.order, {leaf.key: Entry(leaf) for leaf in leaves if leaf.key not in contents.entries}
    if len(order) + len(new) > MAX_PAGES:
        raise InputError(f"{leaves[0].name}: the studio holds {MAX_PAGES:,} pages; use the command line for more")
    place = order.index(after) + 1 if after else len(order)
    setup = replace(contents.setup, order=(*order[:place], *new, *order[place:]))
    return Change(f"adding {leaves[0].name}", new, setup, leaves[0].key) if new else None


def removing(contents: Contents, keys: Collection[str]) -> Change:
    first, *others = (contents.entry(key).leaf for key in keys)
    setup = replace(contents.setup, order=tuple(key for key in contents.setup.order if key not in keys))
    return Change(f"removing {first.name if others else first.title}", dict.fromkeys(keys), setup, first.key)


def starting_over(contents: Contents) -> Change:
    return Change("starting over", dict.fromkeys(contents.entries), Setup())


def moving(contents: Contents, key: str, place: int) -> Change:
    order = [other for other in contents.setup.order if other != key]
    setup = replace(contents.setup, order=(*order[:place], key, *order[place:]))
    return Change(f"moving {contents.entry(key).leaf.title}", {}, setup, key)


def choosing(contents: Contents, model: str, every_mark: bool, again: str | None = None) -> Change:
    """Pages that someone has proofread keep their text, but for the one that is to be read `again`."""
    entries = {
        key: replace(entry, status="kept" if key != again and _is_proofread(entry.proof) else "due")
        for key, entry in contents.entries.items()
    }
    return Change(f"reading with {model}", entries, replace(contents.setup, model=model, every_mark=every_mark))


def _is_proofread(proof: Proof | None) -> bool:
    return proof is not None and (proof.edited or (bool(proof.settled.any()) and not proof.doubts))


def rereading(contents: Contents, key: str) -> Change:
    return Change("reading again", {key: replace(contents.entry(key), status="due")}, page=key)


def typing(contents: Contents, key: str, start: int, end: int, typed: str) -> Change:
    entry, proof = contents.entry(key), contents.proof(key).replaced(start, end, typed)
    # A page that someone begins to work on is no longer to be read under their hands.
    return Change("typing", {key: Entry(entry.leaf, proof, "read" if entry.status == "read" else "kept")}, page=key)


def accepting(contents: Contents, key: str, start: int, end: int) -> Change:
    """A part of the text. A single glyph takes along those with the same ink that were read as the same."""
    proof = contents.proof(key)
    if len(glyphs := proof.glyphs_in(start, end)) != 1:
        return Change("accepting", contents.with_proofs({key: proof.accepted(glyphs)}), page=key)
    shape, text = proof.reading.shapes.item(glyphs[0]), proof.texts[glyphs[0]]
    return replace(naming(contents, key, Alike(shape, text, False).places(contents.proofs), text), label="accepting")


def naming(contents: Contents, key: str, places: Occurrences, text: str) -> Change:
    """The page of `key` counts as the one that was worked on."""
    proofs = {key: contents.proof(key)} | alike.name(contents.proofs, places, text)
    proofs[key] = replace(proofs[key], edited=True)
    return Change("changing the glyphs alike", contents.with_proofs(proofs), page=key)


def offer_after(contents: Contents, key: str, start: int, end: int, typed: str) -> Offer | None:
    """If this typing replaces one glyph. To delete a sure one is ordinary editing, and says nothing of its shape."""
    proof = contents.proof(key)
    if len(glyphs := proof.glyphs_in(start, end)) != 1 or not is_one_glyph(typed):
        return None
    (glyph,) = glyphs
    text = proof.replaced(start, end, typed).texts[glyph]
    if text == proof.texts[glyph] or len(text) > MAX_GLYPH_LENGTH or not (text.strip() or glyph in proof.doubts):
        return None
    return Offer(key, glyph, Alike.of(proof, glyph), text)
