"""Cut a page whose glyphs are labelled into strips: along its text, and across what is no text."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from glifo.arrays import Array
from glifo.detection.lines import Midline, cut_strip
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Glyphs
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import Trait
from glifo.synthesis.examples.strips import OWN_REACH, OWN_SIZES, UNSURE_REACH
from glifo.teaching.alignment.labelling import UNSURE
from glifo.teaching.alignment.places import line_through, runs_of

WIDE_MARGIN = 3.0  # cap heights, where all the page's text is known
BLANK_WIDTH = 16  # cap heights, of a strip with no text
NEAR_TEXT = 4  # cap heights above and below the text, in which a grid asks about any ink
INKED = 0.15  # of the usual strip's contrast; a blank strip with less would teach nothing
# Of the width of the text's strips: as much again for the marks that were taken for glyphs, and for other ink.
CLUTTER_SHARE, BACKGROUND_SHARE = 0.4, 0.35
BACKGROUND_TRIES = 400


def cut_page(
    pyramid: Pyramid, glyphs: Glyphs, texts: Array, clutter: list[Glyphs], is_complete: bool, rng: Generator
) -> tuple[Strip, ...]:
    """`glyphs` are all that is or may be text. If that `is_complete`, any other ink may serve as no text."""
    named = glyphs[texts != UNSURE]
    runs = [named[run] for run in runs_of(named)]
    lines = [line_through(run, WIDE_MARGIN) if is_complete else line_through(run) for run in runs]
    strips = [strip_along(line, pyramid, glyphs, texts) for line in lines]
    if not strips:
        return ()
    width, contrast = sum(strip.width for strip in strips), np.median([np.ptp(strip.pixels) for strip in strips])

    def blanks(lines: Iterator[Midline], share: float) -> Iterator[Strip]:
        left = share * width
        for line in lines:
            strip = strip_along(line, pyramid, glyphs, texts)
            if not len(strip.texts) and np.ptp(strip.pixels) > INKED * contrast:
                yield strip
                if (left := left - strip.width) < 0:
                    return

    marks = [each[part] for each in clutter for run in runs_of(each) for part in _parts(run)]
    strips += blanks((line_through(marks[each]) for each in _by_size(marks, rng)), CLUTTER_SHARE)
    if is_complete:
        strips += blanks(_background(named, pyramid, rng), BACKGROUND_SHARE)
    return tuple(strips)


def _parts(run: Array) -> list[Array]:
    return np.array_split(run, len(run) // BLANK_WIDTH + 1)


def _by_size(marks: list[Glyphs], rng: Generator) -> Array:
    """A random order in which large marks come early, since small ones are many and all alike."""
    return np.argsort(rng.exponential(size=len(marks)) / np.array([each.cap_heights[0] for each in marks]))


def _background(glyphs: Glyphs, pyramid: Pyramid, rng: Generator) -> Iterator[Midline]:
    """Lines like the text's own, anywhere beside it."""
    for glyph in rng.integers(len(glyphs), size=BACKGROUND_TRIES):
        down, light = glyphs.downs[glyph], bool(glyphs.light[glyph])
        middle = rng.uniform(0, pyramid[0].shape[1]) + 1j * glyphs.centres[glyph].imag
        ends = middle + down * (rng.uniform(-NEAR_TEXT, NEAR_TEXT) + np.array([0.5j, -0.5j]) * BLANK_WIDTH)
        yield Midline(np.column_stack([ends.real, ends.imag]), np.full(2, abs(down)), light)


def strip_along(line: Midline, pyramid: Pyramid, glyphs: Glyphs, texts: Array) -> Strip:
    """With those of the glyphs that stand in it. The line is taken to be exact."""
    (xs, ys), cap_height = line.points.T, line.cap_heights[0]
    middles = np.interp(glyphs.centres.real, xs, ys)
    distances, sizes = abs(glyphs.centres.imag - middles) / cap_height, glyphs.cap_heights / cap_height
    near = (distances < UNSURE_REACH) & (glyphs.centres.real > xs[0]) & (glyphs.centres.real < xs[-1])
    unsure = (texts == UNSURE) | (distances > OWN_REACH) | (sizes < OWN_SIZES[0]) | (sizes > OWN_SIZES[1])
    shown = glyphs[near]
    traits = np.zeros((len(shown), len(Trait)), np.float32)
    traits[:, Trait.SPACED], traits[:, Trait.FIXED_PITCH] = shown.spaced, shown.fixed_pitch
    origins = np.column_stack([shown.centres.real, middles[near]] * 2)
    traits[:, Trait.LEFT : Trait.BOTTOM + 1] = (shown.boxes - origins) / cap_height
    traits[:, Trait.ADVANCE] = shown.advances / cap_height
    centres = np.interp(shown.centres.real, xs, line.columns).clip(0, line.width)
    return Strip(cut_strip(pyramid, line), texts[near].astype(str), centres, traits, unsure[near])
