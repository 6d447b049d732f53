"""Find the view in which a picture reads best, by trial: as it lies, without its wallpaper, or turned."""

import numpy as np

from glifo.arrays import Mask, Pixels
from glifo.document import UNKNOWN
from glifo.imaging.marks import middles
from glifo.imaging.wallpaper import without_wallpaper
from glifo.recognition.alphabets import WORDY, among, kinds_of, texts_of
from glifo.recognition.model import Model
from glifo.recognition.viewing import View

CLEAR = np.log(0.9)
# The share of clear glyphs below which the page may be upside down, where many digits still read well, or sideways.
UPSIDE_DOWN_SHARE, SIDEWAYS_SHARE = 0.86, 0.66
FEWEST_GLYPHS = 12  # fewer read as well upside down too often
LEAST_GAIN = 1.3
REVERSIBLE = "0689HINOSXZbdlnopqsuxz"  # upside down each is still a letter or a digit
TRIAL_SIDE = 22  # of the square on which turns are tried, in sizes of a glyph


def best_view(grey: Pixels, model: Model, allowed: Mask | None) -> View:
    view = View.of(grey, 0, model, allowed)
    clear = _clear_glyphs(view)
    if clear.size and clear.mean() > UPSIDE_DOWN_SHARE:
        return view
    if view.on_paper and (windows := without_wallpaper(grey)) is not None:
        other = View.of(windows, 0, model, allowed)
        if _merit(other) > LEAST_GAIN * _merit(view):
            return other
    if len(clear) < FEWEST_GLYPHS:
        return view
    part = _middle_of_text(grey, view)
    turns = range(0, 4, 1 if clear.mean() < SIDEWAYS_SHARE else 2)
    merits = {quarters: _merit(View.of(part, quarters, model, None)) for quarters in turns}
    quarters = max(merits, key=merits.__getitem__)
    if merits[quarters] <= max(LEAST_GAIN * merits[0], FEWEST_GLYPHS / 2):
        return view
    turned = View.of(grey, quarters, model, allowed)
    better = _merit(turned) > _merit(view) and _clear_glyphs(turned).mean() > SIDEWAYS_SHARE
    return turned if better and (quarters % 2 or _upright_glyphs(turned) > LEAST_GAIN * _upright_glyphs(view)) else view


def _middle_of_text(grey: Pixels, view: View) -> Pixels:
    boxes = view.boxes_in_picture(np.concatenate([block.boxes for block in view.blocks]))
    reach = TRIAL_SIDE * np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) / 2
    centres = np.column_stack(middles(boxes))
    x, y = centres[abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin()]
    return grey[max(int(y - reach), 0) : int(y + reach), max(int(x - reach), 0) : int(x + reach)]


def _merit(view: View) -> float:
    clear = _clear_glyphs(view)
    return float(clear.sum() ** 2 / max(len(clear), 1))


def _upright_glyphs(view: View) -> int:
    return int(_clear_glyphs(view, ignored=REVERSIBLE).sum())


def _clear_glyphs(view: View, ignored: str = "") -> Mask:
    """For each letter, digit or unknown glyph, whether it is clearly a known one. Signs read well any way up."""
    if not view.blocks:
        return np.empty(0, bool)
    alphabet, scores = view.blocks[0].alphabet, np.concatenate([block.scores for block in view.blocks])
    best = scores.argmax(axis=1)
    wordy = (WORDY[kinds_of(alphabet)] & ~among(alphabet, ignored))[best]
    clear = wordy & (scores[np.arange(len(best)), best] > CLEAR)
    return np.asarray(clear[wordy | (texts_of(alphabet)[best] == UNKNOWN)])
