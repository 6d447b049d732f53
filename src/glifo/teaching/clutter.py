"""What shares a page with text and is none: rules, guides, cursors, icons; and the colours of syntax."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from glifo.arrays import Floats, Ints, Pixels
from glifo.teaching.gibberish import SPACE
from glifo.teaching.typesetting import Page

COLOURED_PAGES = 0.5
COLOURED_SPANS = 0.08  # for each glyph
FAINTEST_COLOUR = 0.3
UNDERLINES = 0.004  # for each glyph
GUIDES = 0.012
ICONS = 8
IGNORED = "\0"
"""The text of a place that clutter has made ambiguous."""


@dataclass(frozen=True)
class Clutter:
    """Places on a page, as place × (x, baseline)."""

    icons: Floats
    guides: Floats


def clutter(page: Page, has_grid: bool, in_colour: bool, rng: Generator) -> tuple[Page, Clutter]:
    page = replace(page, ink=page.ink.copy(), texts=page.texts.copy())
    if in_colour and rng.random() < COLOURED_PAGES:
        _colour(page, rng)
    _underline(page, rng)
    guides = _draw_guides(page, rng) if has_grid else np.empty((0, 2))
    return page, Clutter(_draw_icons(page, rng), guides)


def _spans(page: Page, rate: float, longest: int, rng: Generator) -> list[tuple[slice, slice, int]]:
    """Random stretches of lines: their glyphs, their columns and their baseline."""
    firsts = rng.integers(len(page.texts), size=rng.poisson(rate * len(page.texts)))
    line_ends = np.searchsorted(page.baselines, page.baselines[firsts], "right")
    ends = np.minimum(firsts + rng.integers(1, longest, len(firsts)), line_ends)
    edges: Ints = np.rint([page.lefts[firsts], (page.lefts + page.advances)[ends - 1]]).astype(int)
    return [
        (slice(first, end), slice(left, right), baseline)
        for first, end, left, right, baseline in zip(firsts, ends, *edges, page.baselines[firsts], strict=True)
    ]


def _rows(page: Page, baseline: int) -> slice:
    top = baseline - round((page.line_height + page.capital) / 2 - 0.1 * page.capital)
    return slice(top, top + page.line_height)


def _colour(page: Page, rng: Generator) -> None:
    bright = page.ink.copy()
    for _, columns, baseline in _spans(page, COLOURED_SPANS, 8, rng):
        place = _rows(page, baseline), columns
        page.ink[place] = bright[place] * rng.uniform(FAINTEST_COLOUR, 1)


def _underline(page: Page, rng: Generator) -> None:
    for glyphs, columns, baseline in _spans(page, UNDERLINES, 12, rng):
        top = baseline + round(rng.uniform(0.06, 0.28) * page.capital)
        line = page.ink[top : top + max(round(rng.uniform(0.04, 0.11) * page.capital), 1), columns]
        np.maximum(line, rng.integers(120, 256, dtype=np.uint8), out=line)
        # An underlined space is an underscore, unless the line is seen to pass under letters on both sides.
        texts = page.texts[glyphs]
        is_letter = np.pad([text.isalnum() for text in texts], 1)
        texts[(texts == "_") | ((texts == SPACE) & ~(is_letter[:-2] & is_letter[2:]))] = IGNORED


def _draw_guides(page: Page, rng: Generator) -> Floats:
    """Indent guides and bar cursors, at the left edge of a cell."""
    places = []
    for _, columns, baseline in _spans(page, GUIDES, 2, rng):
        width = page.across * max(round(rng.uniform(0.04, 0.13) * page.capital), 1)
        left = columns.start - rng.integers(width + 1)
        bar = page.ink[_rows(page, baseline), left : left + width]
        np.maximum(bar, rng.integers(30, 256, dtype=np.uint8), out=bar)
        places.append((left + width / 2, baseline))
    return np.reshape(places, (-1, 2))


def _draw_icons(page: Page, rng: Generator) -> Floats:
    """Single shapes larger than type, and heaps of small ones, in the margin below the text."""
    tall = page.capital
    margin = page.ink[page.baselines[-1] + page.line_height :]
    canvas = np.zeros((len(margin), margin.shape[1] // page.across), np.uint8)
    centres = np.stack([(np.arange(ICONS) + 0.5) * canvas.shape[1] / ICONS, np.full(ICONS, len(canvas) / 2)], axis=1)
    is_large = rng.random(ICONS) < 0.4
    for centre, large in zip(centres, is_large, strict=True):
        if large:
            _draw_shape(canvas, centre, rng.uniform(0.95, 1.8) * tall, 255, rng)
        else:
            for _ in range(rng.integers(3, 6)):
                offset, radius = rng.uniform(-0.35, 0.35, 2) * tall, rng.uniform(0.3, 0.8) * tall
                _draw_shape(canvas, centre + offset, radius, int(rng.integers(70, 256)), rng)
    np.maximum(margin, canvas.repeat(page.across, axis=1), out=margin)
    places = centres + rng.uniform(-1, 1, centres.shape) * np.where(is_large[:, None], [1.2, 0.6], [0.4, 0.15]) * tall
    return np.asarray(places * [page.across, 1] + [0, len(page.ink) - len(margin) + tall / 2])


def _draw_shape(canvas: Pixels, centre: Floats, radius: float, level: int, rng: Generator) -> None:
    corners = rng.choice([3, 4, 4, 5, 24, 24])
    turn = np.pi / 4 if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    angles = turn + np.arange(corners) * 2 * np.pi / corners
    outline = centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    is_solid = rng.random() < 0.4 and (corners != 4 or level < 255)  # a large solid square is a run of blocks
    thickness = cv2.FILLED if is_solid else max(round(rng.uniform(0.04, 0.2) * radius), 1)
    cv2.drawContours(canvas, [outline.astype(np.int32)], 0, level, thickness, cv2.LINE_AA)
