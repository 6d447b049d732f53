"""A page's inked places as one sequence, which is what a transcript is aligned with."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.detection.lines import Midline
from glifo.detection.pyramid import Pyramid
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores
from glifo.numerics import log_softmax, quantile
from glifo.pipeline import lay_out, locate
from glifo.recognition.alphabets import RULES, among
from glifo.recognition.line_network import EAGERNESS
from glifo.recognition.model import Model
from glifo.recognition.naming import windows_of
from glifo.recognition.verification.margins import in_margins
from glifo.teaching.alignment.matching import JOINED, NEW_LINE, SPACED

SMALLEST_MARK = 0.3  # of the page's usual cap height: smaller marks are the grain of a rule or a picture
FAINTEST_MARK = 0.15  # of the usual contrast: an eager model finds glyphs on bare paper too
SHORTEST_RULE = 4  # so many pieces of a line in a row, which the text lacks, are a rule
# In cap heights.
STRIP_MARGIN = 1.5
WIDEST_GAP, HIGHEST_STEP = 5.0, 0.5  # between the centres of two neighbours in one run
GLYPHS_A_BEND = 12  # a line gets a slope from so many, and a curve from twice as many


@dataclass(frozen=True, eq=False)
class Places:
    """Every array has an entry for each place, in reading order."""

    glyphs: Glyphs
    """Without their scores."""
    windows: Pixels
    chances: Floats
    """Place × the model's alphabet."""
    blank: Floats
    """The chance that the ink is no glyph."""
    gaps: Ints
    in_margin: Mask
    pyramid: Pyramid
    grain: Glyphs
    """Rules, and marks that are far too small or faint to be among the places."""

    def __len__(self) -> int:
        return len(self.gaps)

    @cached_property
    def runs(self) -> list[Ints]:
        return runs_of(self.glyphs)


def find_places(pixels: Pixels, model: Model, text: str = "") -> Places:
    """All that might be a glyph of the text."""
    eager = model.eager()
    view, glyphs, _ = locate(pixels, eager, every_mark=True)
    blocks = lay_out(glyphs, view, model)
    scores, is_line = (
        glyphs.scores.table(),
        among(model.alphabet, "".join(sorted(set(RULES) - set(text))))[glyphs.classes],
    )
    scores[:, model.blanks] += EAGERNESS * (eager.classifier is not model.classifier)
    in_margin = in_margins(glyphs)
    chances, glyphs = np.exp(log_softmax(scores)), replace(glyphs, scores=Scores.none(len(glyphs)))
    blank = chances[:, model.blanks].sum(axis=1)
    is_grain = glyphs.cap_heights < SMALLEST_MARK * _usual_height(glyphs, blank)
    is_grain |= glyphs.contrasts < FAINTEST_MARK * quantile(np.append(glyphs.contrasts, 0), 3 / 4)
    for block in blocks:
        stretches = np.cumsum(~is_line[block.places])
        is_grain[block.places] |= is_line[block.places] & (np.bincount(stretches)[stretches] > SHORTEST_RULE)
    blocks = [block.only(~is_grain[block.places]) for block in blocks]
    none = np.zeros(0, int)
    order = np.concatenate([none, *(block.places for block in blocks)])
    gaps = _past_dirt(np.concatenate([none, *map(_gaps, blocks)]), blank[order] > 0.5)
    windows = windows_of(glyphs[order], view.pyramid, model.geometry)
    labels = chances[order], blank[order], gaps, in_margin[order]
    return Places(glyphs[order], windows, *labels, view.pyramid, glyphs[is_grain])


def _usual_height(glyphs: Glyphs, blank: Floats) -> float:
    order = glyphs.cap_heights.argsort()
    totals = np.cumsum((glyphs.cap_heights * (1 - blank))[order])
    return float(glyphs.cap_heights[order[np.searchsorted(totals, totals[-1] / 2)]]) if len(glyphs) else 0


def _gaps(block: Arrangement) -> Ints:
    spaced = np.where(np.diff(block.columns, prepend=0) > 1, SPACED, JOINED)
    return np.where(np.diff(block.rows, prepend=block.rows[:1] - 1) != 0, NEW_LINE, spaced)


def _past_dirt(gaps: Ints, dirt: Mask) -> Ints:
    """A speck before a glyph does not take away the space or the start of the line."""
    for place in np.flatnonzero(dirt[:-1]):
        gaps[place + 1] = max(gaps[place + 1], gaps[place])
    return gaps


def runs_of(glyphs: Glyphs) -> list[Ints]:
    """The glyphs that follow each other closely from left to right."""
    steps = np.diff(glyphs.centres) / np.minimum(glyphs.cap_heights[1:], glyphs.cap_heights[:-1])
    breaks = (steps.real <= 0) | (steps.real > WIDEST_GAP) | (abs(steps.imag) > HIGHEST_STEP)
    return np.split(np.arange(len(glyphs)), np.flatnonzero(breaks) + 1) if len(glyphs) else []


def line_through(run: Glyphs, margin: float = STRIP_MARGIN) -> Midline:
    cap_height, xs, ys = float(np.median(run.cap_heights)), run.centres.real, run.centres.imag
    reach = max(margin * cap_height, run.advances[[0, -1]].max())
    along = np.linspace(xs[0] - reach, xs[-1] + reach, len(xs) // 4 + 2)
    if len(run) < GLYPHS_A_BEND:
        slope = np.tan(np.angle(run.downs.sum() / 1j))
        curve = np.median(ys - slope * xs) + slope * along
    else:
        curve = np.polyval(np.polyfit(xs - xs[0], ys, min(len(run) // GLYPHS_A_BEND, 2)), along - xs[0])
    return Midline(np.column_stack([along, curve]), np.full(len(along), cap_height), bool(run.light.mean() > 0.5))
