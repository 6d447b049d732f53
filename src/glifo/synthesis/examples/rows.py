"""What the line network learns from: strips laid end to end, as in reading, and cut into rows of one width."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats
from glifo.detection.lines import CAP_HEIGHT, STRIP_HEIGHT, evened
from glifo.numerics import nearest, ranks_in_runs
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import Trait
from glifo.synthesis.randomness import Random

GAPS = (8, 28)  # columns between strips
CUT_COLUMNS = 8  # glyphs this near a row's end may be cut, and are left out of the loss
NARROWEST_GLYPHS = 16 / 3  # columns: a row has room for the labels of glyphs as narrow as this
UNTAUGHT = -1
"""The class of a text that is to teach nothing."""


class StripRows(NamedTuple):
    levels: Floats
    """Row × the strip's rows × column."""
    by_column: Floats
    """Row × column × (the chance of a centre, whether that counts, whether surely no glyph is centred here)."""
    by_glyph: Floats
    """Row × glyph × (class, centre, *traits). Class 0 fills the places that are left."""


def cut_rows(strips: Sequence[Strip], classes: Mapping[str, int], width: int, rng: Random) -> StripRows:
    """`classes` has the class of every text in the strips."""
    starts = np.cumsum([0, *(strip.width + rng.randint(*GAPS) for strip in strips)])
    count = -(-starts[-1] // width)
    levels = np.zeros((STRIP_HEIGHT, count * width), np.float32)
    for strip, start in zip(strips, starts, strict=False):
        levels[:, start : start + strip.width] = evened(strip.pixels)
    centres = np.concatenate([strip.centres + start for strip, start in zip(strips, starts, strict=False)])
    order = np.argsort(centres)
    texts, traits, unsure = (
        np.concatenate([getattr(strip, name) for strip in strips])[order] for name in ("texts", "traits", "unsure")
    )
    centres, labels = centres[order], np.array([classes[text] for text in texts.tolist()])
    unsure |= (labels == UNTAUGHT) | (abs(centres % width - width / 2) > width / 2 - CUT_COLUMNS)

    # The nearest centre decides what each column should say.
    columns = np.arange(count * width) + 0.5
    owners = nearest(centres, columns)
    distances, advances = abs(columns - centres[owners]), traits[owners, Trait.ADVANCE] * CAP_HEIGHT
    peaks = np.exp(-0.5 * np.minimum(distances / np.clip(0.11 * advances, 0.9, 2.5), 9) ** 2)
    counted = ~(unsure[owners] & (distances < advances / 2 + 2))
    blank = counted & (distances > np.maximum(0.4 * advances, 2.2))
    by_column = np.stack([peaks, counted, blank], axis=1, dtype=np.float32).reshape(count, width, -1)

    glyphs = np.column_stack([labels, centres % width, traits])[~unsure]
    by_glyph = np.zeros((count, round(width / NARROWEST_GLYPHS), glyphs.shape[1]), np.float32)
    rows = (centres[~unsure] // width).astype(int)
    places = ranks_in_runs(rows)
    fit = places < by_glyph.shape[1]
    by_glyph[rows[fit], places[fit]] = glyphs[fit]
    return StripRows(levels.reshape(STRIP_HEIGHT, count, width).swapaxes(0, 1), by_column, by_glyph)
