"""A document's pages, for a program that corrects them."""

from dataclasses import replace

from glifo.errors import UsageError
from glifo.imaging.opening import Picture
from glifo.proofreading.corrections import Correction, glyph_at, with_line
from glifo.proofreading.proofs import Proof
from glifo.proofreading.shapes import Shapes, alike
from glifo.proofreading.shapes.alike import Alike
from glifo.proofreading.shapes.windows import PageWindows, sight
from glifo.recognition.model import Model


class Proofreader:
    """A named shape keeps its name on pages that are added later."""

    def __init__(self, model: Model, *, every_mark: bool = False) -> None:
        self.model, self.every_mark = model, every_mark
        self.shapes = Shapes()
        self.proofs: dict[str, Proof] = {}

    def sight(self, picture: Picture) -> PageWindows:
        """Read a page for `add`. This is the slow part, and any thread may do it at any time."""
        return sight(picture, self.model, self.every_mark)

    def add(self, key: str, sighting: PageWindows) -> None:
        self.proofs[key] = alike.following(Proof.of(self.shapes.reading_of(sighting)), self.proofs)

    def correct(self, correction: Correction) -> int:
        """Apply a correction, and tell how many glyphs changed their text."""
        key, text, before = correction.page, correction.text, dict(self.proofs)
        if key not in before or (glyph := glyph_at(proof := before[key], correction.x, correction.y)) is None:
            raise UsageError("there is no glyph at that point")
        match correction.scope:
            case "shape":
                places = Alike.of(proof, glyph).places(before)
                changed = alike.name(before, places | {key: [glyph, *places.get(key, [])]}, text)
            case "glyph":
                changed = {key: proof.replaced(proof.spans.item(glyph, 0), proof.spans.item(glyph, 1), text)}
            case "line":
                changed = {key: with_line(proof, glyph, text)}
        self.proofs |= changed | {key: replace(changed[key], edited=True)}
        pairs = (zip(before[each].texts, changed[each].texts, strict=True) for each in changed)
        return sum(old != new for page in pairs for old, new in page)
