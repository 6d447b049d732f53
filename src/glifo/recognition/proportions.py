"""How wide each character's ink is, in tall heights. A window shows where a glyph is centred, but not where it ends."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import quantiles
from glifo.recognition.alphabets import among

NARROW, WIDE = "iIlj1tfrJ/\\()[]{}!|.,:;'", "mwMWæœÆŒ%@"
# What any Latin face allows, for characters that the page has not shown whole.
NARROW_RANGE, USUAL_RANGE, WIDE_RANGE, ANY = (0.0, 0.85), (0.35, 1.2), (0.6, 1.75), (0.0, 1.75)
# Where an i or an l is a stem with short serifs at most, the face is proportional, and a wider t is two of them.
SLIM, SLIM_STEM, SLIM_RANGE = "tfrl", 0.46, (0.0, 0.55)
WITNESSES = 2
TOLERANCE, KERNED = 0.1, 0.2  # how much wider, and how much narrower, than the page's other copies a glyph may be
SLACK = 0.1  # the standard deviation beyond a range
WORST_FIT = -8.0
TWO_GLYPHS = 1.05  # a wider m may be "in", and so may the page's other wide m's
ONE_GLYPH = 0.62  # anything narrower that reads as one clear glyph is one


@dataclass(frozen=True)
class Proportions:
    usual: Floats
    ranges: Floats
    """Both class × (least, most): in any face, and on this page."""
    measured: Mask

    @classmethod
    def of(cls, alphabet: tuple[str, ...], classes: Ints, widths: Floats) -> "Proportions":
        """From the pieces of a block that are surely one glyph."""
        stems = widths[among(alphabet, "il")[classes]]
        allowed = _usual_ranges(alphabet, slim=bool(stems.size and stems.min() < SLIM_STEM))
        possible = widths <= allowed[classes, 1]  # a / with a letter on each side is no /, and a tt is no t
        classes, widths = classes[possible], widths[possible]
        ranges, measured = allowed.copy(), np.bincount(classes, minlength=len(alphabet)) >= WITNESSES
        if (known := measured[classes]).any():
            usual = quantiles(widths[known], (measured.cumsum() - 1)[classes[known]], 0.4)
            ranges[measured] = usual[:, None] + (-KERNED, TOLERANCE)
        return cls(allowed, ranges, measured)

    def fit(self, classes: Ints, widths: Floats) -> Floats:
        """The natural logarithm of the odds for each width: 0 within its class's range."""
        least, most = self.ranges[classes].T
        return np.asarray(np.maximum(-0.5 * ((widths - np.clip(widths, least, most)) / SLACK) ** 2, WORST_FIT))

    def vouch_for(self, classes: Ints, widths: Floats) -> Mask:
        """Which pieces cannot be a glyph that touches a thin neighbour or two."""
        most = self.ranges[classes, 1]
        narrowest = self.usual[classes, 0]
        return np.asarray(
            (widths <= np.minimum(most, TWO_GLYPHS))
            & ((self.measured[classes] & (narrowest > 0)) | (widths < ONE_GLYPH + narrowest))
        )


@lru_cache(maxsize=8)
def _usual_ranges(alphabet: tuple[str, ...], slim: bool) -> Floats:
    return np.array([SLIM_RANGE if slim and text in list(SLIM) else _usual_range(text) for text in alphabet])


def _usual_range(text: str) -> tuple[float, float]:
    letter = unicodedata.normalize("NFD", text)[:1]
    if len(text) != 1 or not ((letter.isascii() and letter.isalnum()) or letter in NARROW + WIDE + "&$#"):
        return ANY
    return NARROW_RANGE if letter in NARROW else WIDE_RANGE if letter in WIDE else USUAL_RANGE
