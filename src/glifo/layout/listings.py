"""Rows that lie on a grid. They keep its spaces and blank lines, and take in the stray words among them."""

import numpy as np

from glifo.arrays import Ints, Mask
from glifo.layout.arrangement import Arrangement
from glifo.layout.grids import SAME_PITCH, SAME_SIZE, SHORT
from glifo.layout.prose import as_paragraph
from glifo.layout.rows import Rows
from glifo.layout.survey import LOOSE
from glifo.numerics import (
    changes,
    differences,
    distinct,
    following,
    marked,
    mean_by,
    quantile,
    quantiles,
    run_numbers,
    within_ratio,
)

MAYBE_FIXED = 0.25  # the chance of fixed pitch that a row needs, where a grid of its pitch surrounds it
OFF_PITCH, UNEVEN = 0.2, 0.12  # a step that is off by this share of the pitch, in this share of a row
NEXT_ROW = 1.6  # line heights
WEDGED = 2.3  # line heights between two of its rows: what stands there has no room to be a block of its own
IN_PARAGRAPH = 2.5  # cap heights from the row above


def grids_of(rows: Rows) -> Ints:
    """The grid that each row is laid out on, or LOOSE."""
    survey, glyphs, counts = rows.survey, rows.survey.phrases.glyphs, np.diff(rows.bounds)
    grids, hosts = survey.grids[rows.places], np.full(len(rows), LOOSE)
    if (grids == LOOSE).all():
        return hosts
    pitches, fixed = (mean_by(each[rows.places], rows.of_glyphs) for each in (glyphs.advances, glyphs.fixed_pitch))
    is_even, sizes = _are_even(rows), np.bincount(grids[grids != LOOSE])
    for grid in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        is_own = (np.bincount(rows.of_glyphs, grids == grid) > counts / 2) & (hosts == LOOSE)
        # Prose with much code in it passes for fixed-pitch type. Among other prose, a row must prove that it is.
        allowed = is_even if 2 * is_own.sum() <= len(rows) or not is_even[is_own].any() else np.ones_like(is_even)
        if not (is_own := is_own & allowed).any():
            continue
        fits = within_ratio(rows.cap_heights, quantile(rows.cap_heights[is_own], 0.5), SAME_SIZE)
        fits &= within_ratio(pitches, quantile(pitches[is_own], 0.5), SAME_PITCH) & (fixed > MAYBE_FIXED) & allowed
        steps = np.diff(rows.middles) / survey.cells[grid].line_height
        fits[1:-1] |= is_own[:-2] & is_own[2:] & (steps[:-1] + steps[1:] < WEDGED)
        fits = (fits | (counts <= SHORT)) & (hosts == LOOSE) | is_own
        # A row that fits is taken if it is among the grid's own, or follows on from them.
        own = np.flatnonzero(is_own)
        is_dirt = (np.minimum(counts[1:], counts[:-1]) <= SHORT) & (abs(steps - steps.round()) > OFF_PITCH)
        linked = (steps < NEXT_ROW) & ~is_dirt
        linked[own[0] : own[-1]] = True
        chains = np.append(0, np.cumsum(~(linked & fits[1:] & fits[:-1])))
        hosts[marked(chains[own], len(rows))[chains]] = grid
    hosts[_are_inline(rows, hosts)] = LOOSE
    return hosts


def _are_even(rows: Rows) -> Mask:
    """Whether the glyphs of each row's words follow each other at one pitch."""
    steps, labels = differences(rows.survey.xs[rows.places])[~rows.spaced], rows.of_glyphs[~rows.spaced]
    known, ranks = distinct(labels), run_numbers(labels)
    is_even = np.ones(len(rows), bool)
    if len(known):
        pitches = quantiles(steps, ranks, 0.5)[ranks]
        is_even[known] = mean_by(abs(steps - pitches) > OFF_PITCH * pitches, ranks) < UNEVEN
    return is_even


def _are_inline(rows: Rows, hosts: Ints) -> Mask:
    """Lone rows of a grid that go on from a paragraph, or into one: code or a link that fills a line of prose."""
    is_loose = hosts == LOOSE
    joined = (rows.steps < IN_PARAGRAPH) & (abs(np.diff(rows.lefts)) < rows.cap_heights[1:] / 2)
    alone = changes(hosts) & following(changes(hosts))
    return np.asarray(alone & (np.append(False, joined & is_loose[:-1]) | np.append(joined & is_loose[1:], False)))


def as_listing(rows: Rows, grid: int) -> Arrangement:
    survey, places, cell = rows.survey, rows.places, rows.survey.cells[grid]
    grids, numbers, columns = survey.grids[places], survey.rows[places], survey.columns[places]
    is_own = grids == grid
    if not is_own.any():  # a table has taken the rows that lay on it
        return as_paragraph(rows)
    if is_own.all():
        return Arrangement(places, numbers, columns, cell).only(np.lexsort((columns, numbers)))

    known, labels = distinct(rows.of_glyphs[is_own]), run_numbers(rows.of_glyphs[is_own])
    down, across = rows.middles / cell.line_height, survey.xs[places] / cell.pitch
    down += np.interp(down, down[known], mean_by(numbers[is_own], labels) - down[known])
    across += np.interp(rows.of_glyphs, known, mean_by((columns - across)[is_own], labels))
    numbers = _spread(np.rint(down).astype(int), np.ones(len(rows), int))[rows.of_glyphs]

    # A loose phrase moves as one, and so does another grid of this pitch, such as an editor's line numbers.
    phrases, steps = survey.phrases.of_glyphs[places], 1 + rows.spaced
    pitches = np.array([each.pitch for each in survey.cells])
    is_rigid = (grids != LOOSE) & within_ratio(pitches[grids], cell.pitch, SAME_PITCH)
    columns = np.where(grids == LOOSE, steps.cumsum(), columns)
    groups = np.where(is_rigid, grids, len(pitches) + phrases)
    columns += np.where(is_own, 0, np.rint(mean_by(across - columns, groups))[groups].astype(int))
    # No glyph lands on another, and words of two origins keep the space between them.
    least = np.where(np.append(False, groups[1:] != groups[:-1]), steps, 1)
    room = (np.ptp(columns) + least.sum()) * rows.of_glyphs
    columns = _spread(columns + room, least) - room
    return Arrangement(places, numbers, columns - columns.min(), cell)


def _spread(positions: Ints, least_steps: Ints) -> Ints:
    """Each pushed on until it is its least step beyond the one before."""
    packed = least_steps.cumsum()
    return np.asarray(np.maximum.accumulate(positions - packed) + packed)
