"""Where the glyphs' centres agree on a pitch, there is a grid, and spaces, indents and blank lines follow from it."""

from collections.abc import Iterator

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.blocks import Cell
from glifo.layout.arrangement import Arrangement
from glifo.layout.levelling import fit_within, surface_terms
from glifo.layout.phrases import Phrases
from glifo.numerics import (
    components,
    differences,
    extents,
    mean_by,
    median,
    off_whole,
    overlapping_pairs,
    quantile,
    renumbered,
    sums_around,
    within_ratio,
)
from glifo.records import record

SHORT = 3  # glyphs: so few may belong to a grid whatever type they seem to be in
SAME_PITCH, SAME_SIZE = 1.09, 1.35  # ratios
NEIGHBOURING_ROWS = 3.0  # cap heights; also the most that a line's height is taken to be
SQUARE = 1.08  # cap heights: a greater pitch may be a line's height too. A game's tiles have 8/7, and Courier less
USUAL_LINE_HEIGHT = 1.8  # cap heights
# How far off its cells a cluster may be: in pitches, and in the grid's own scatter.
IN_PHASE, SCATTER_ALLOWED = 0.12, 2.5
OFF_ROW = 0.25  # line heights
DRIFT_NEIGHBOURS = 3  # glyphs on each side, which tell where a cell lies
PITCH_ERROR = 0.06  # as a share, where one column of glyphs is all that tells it
EXTRAPOLATION = 16  # columns beyond its own width that a grid is extrapolated
PITCH_STIFFNESS = np.array([1e-6, 0.03, 0.3, 0.3, 0.3, 0.3])  # the pitch is free, and its drift is held back


@record
class _Grid:
    members: Ints
    """Phrases, in reading order."""
    arrangement: Arrangement
    known: Array
    """The members' glyphs, levelled."""
    coefficients: Floats
    middles: Floats
    phases: Floats
    """Of each row that holds text."""
    scatter: float

    def columns_at(self, points: Array) -> Floats:
        along = self.coefficients @ surface_terms(points, self.known)
        return np.asarray(along - np.interp(points.imag, self.middles, self.phases))


def find_grids(phrases: Phrases) -> Iterator[Arrangement]:
    """Phrases of one pitch that stand over each other are a cluster. The largest takes in those that fit its cells."""
    is_fixed = mean_by(phrases.glyphs.fixed_pitch, phrases.of_glyphs) > 0.5
    if not is_fixed.any():
        return
    pitches = _pitches(phrases)
    clusters = _clusters(phrases, pitches, is_fixed)
    sizes = np.bincount(clusters, phrases.counts * is_fixed)
    free = is_fixed | (phrases.counts <= SHORT)
    for seed in np.argsort(-sizes)[: np.count_nonzero(sizes > 1)]:
        members = (clusters == seed) & free
        pitch = float(pitches @ (counts := phrases.counts * members)) / max(counts.sum(), 1)
        while members.any():
            free &= ~members
            grid = _fit(phrases, np.flatnonzero(members), pitch)
            assert grid.arrangement.cell
            pitch = grid.arrangement.cell.pitch
            if not (joining := _joining(grid, phrases, pitches, clusters, free)).any():
                yield grid.arrangement
                break
            members |= joining


def _pitches(phrases: Phrases) -> Floats:
    labels = phrases.of_glyphs
    advances = mean_by(phrases.glyphs.advances, labels)
    steps = differences(phrases.points.real)
    steps[phrases.starts] = advances  # counts as one more step, which is all that a lone glyph has
    return np.asarray(
        np.bincount(labels, steps) / np.bincount(labels, np.maximum(np.rint(steps / advances[labels]), 1))
    )


def _clusters(phrases: Phrases, pitches: Floats, is_fixed: Mask) -> Ints:
    reach = NEIGHBOURING_ROWS / 2 * phrases.cap_heights
    one, other = overlapping_pairs(phrases.lefts, phrases.middles - reach, phrases.rights, phrases.middles + reach)
    alike = within_ratio(pitches[one], pitches[other], SAME_PITCH) & is_fixed[one] & is_fixed[other]
    alike &= within_ratio(phrases.cap_heights[one], phrases.cap_heights[other], SAME_SIZE)
    return components(len(pitches), one[alike], other[alike])


def _fit(phrases: Phrases, members: Ints, pitch: float) -> _Grid:
    """Columns are counted within each phrase, where that is safe, and then across gaps with the pitch that gives."""
    members, rows = _without_strays(phrases, members, pitch)
    places, counts = phrases.places(members), phrases.counts[members]
    points, groups, rows = phrases.points[places], np.repeat(np.arange(len(members)), counts), np.repeat(rows, counts)
    terms = surface_terms(points, points)
    unit = max(abs(points - points.mean()).max(), 1)
    coefficients = np.eye(len(terms))[0] * unit / pitch
    for within in (groups, rows):
        along = coefficients @ terms
        columns = np.rint(along - _drift(along, groups))
        if within is rows:  # a gap is measured between whole phrases, which is surer than between two glyphs
            offsets = mean_by(along - columns, groups)
            columns += np.rint(differences(offsets, offsets[0])).cumsum()[groups]
        coefficients += fit_within(terms, columns - along, within, PITCH_STIFFNESS)
        # Stray marks fit any.
        coefficients[0] = min(max(coefficients[0], unit / pitch / SAME_SIZE), unit / pitch * SAME_SIZE)
    along = coefficients @ terms
    offsets = mean_by(along - columns, rows)
    phases = _unwrapped(offsets, np.bincount(rows))
    columns = (columns + np.rint(offsets - phases)[rows]).astype(int)
    columns, phases = columns - columns.min(), phases + columns.min()
    middles, cap_height = mean_by(points.imag, rows), median(phrases.glyphs.cap_heights[places])
    numbers, line_height = _row_numbers(middles, cap_height, pitch)
    arrangement = Arrangement(places, numbers[rows], columns, Cell(float(unit / coefficients[0]), line_height))
    scatter = median(abs(along - phases[rows] - columns))
    return _Grid(members, arrangement, points, coefficients, middles, phases, scatter)


def _without_strays(phrases: Phrases, members: Ints, pitch: float) -> tuple[Ints, Ints]:
    """The members `in_rows`. A few marks between two full rows are no row, and would put the rest out of step."""
    members, rows = phrases.in_rows(members)
    counts, middles = np.bincount(rows, phrases.counts[members]), mean_by(phrases.middles[members], rows)
    if (is_full := counts > SHORT).all() or is_full.sum() <= SHORT:
        return members, rows
    numbers, _ = _row_numbers(middles[is_full], median(phrases.cap_heights[members]), pitch)
    return phrases.in_rows(members[(off_whole(np.interp(middles, middles[is_full], numbers)) < OFF_ROW)[rows]])


def _drift(along: Floats, groups: Ints) -> Floats:
    """How far each glyph's neighbours lie off their columns. A false glyph between two cells hardly moves it."""
    angles = (2 * np.pi * (along - np.rint(along))).astype(np.float32)  # in which sines are many times as fast
    sums, _ = sums_around(np.cos(angles) + 1j * np.sin(angles), groups, DRIFT_NEIGHBOURS)
    turns = np.arctan2(sums.imag, sums.real) / (2 * np.pi)
    return np.asarray(turns - np.rint(differences(turns)).cumsum())


def _unwrapped(offsets: Floats, counts: Ints) -> Floats:
    """The rows' phases, each within half a column of the rows above it. A short row moves that mark only a little."""
    phases, mark = [], float(offsets[0])
    for offset, count in zip(offsets.tolist(), counts.tolist(), strict=True):
        phases.append(offset - round(offset - mark))
        mark += (phases[-1] - mark) * count / (count + SHORT)
    return np.array(phases)


def _row_numbers(middles: Floats, cap_height: float, pitch: float) -> tuple[Ints, float]:
    steps = np.diff(middles)
    if not len(steps):
        return np.zeros(1, int), USUAL_LINE_HEIGHT * cap_height
    least = quantile(steps, 0.2)
    if pitch > SQUARE * cap_height and median(off_whole(steps / pitch)) < IN_PHASE / 2:  # a game's tiles
        least = pitch
    elif least > NEIGHBOURING_ROWS * cap_height:
        least /= round(least / (USUAL_LINE_HEIGHT * cap_height))
    counts = np.maximum(np.rint(steps / least), 1)
    height = median(steps / counts)
    counts = np.maximum(np.rint(steps / height), 1).astype(int)
    return np.append(0, counts.cumsum()), float(steps.sum() / counts.sum())


def _joining(grid: _Grid, phrases: Phrases, pitches: Floats, clusters: Ints, free: Mask) -> Mask:
    """The free phrases whose clusters lie in the grid's cells."""
    joining, candidates = np.zeros_like(free), np.flatnonzero(free)
    if not len(candidates) or not (cell := grid.arrangement.cell):
        return joining
    labels = renumbered(clusters[candidates])
    counts, cap_height = phrases.counts[candidates], median(phrases.cap_heights[grid.members])
    columns = grid.columns_at(phrases.points[phrases.places(candidates)])
    of_glyphs = np.repeat(labels, counts)
    phases = np.arctan2(*(np.bincount(of_glyphs, wave(2 * np.pi * columns)) for wave in (np.sin, np.cos))) / (2 * np.pi)
    first, last = grid.arrangement.columns.min(), grid.arrangement.columns.max()
    lows, highs = extents(columns, columns, of_glyphs)
    beyond = np.maximum(lows - last, first - highs).clip(0)
    fits = abs(phases) < IN_PHASE + SCATTER_ALLOWED * grid.scatter + beyond * PITCH_ERROR / (1 + (last - first) / 4)

    is_short = np.bincount(labels, counts) <= SHORT
    fits &= within_ratio(mean_by(pitches[candidates], labels, counts), cell.pitch, SAME_PITCH) | is_short
    fits &= within_ratio(mean_by(phrases.cap_heights[candidates], labels, counts), cap_height, SAME_SIZE)

    # A phrase is in one of the grid's rows, or clear of them all.
    distances = abs(phrases.middles[candidates, None] - grid.middles).min(axis=1) / cell.line_height
    fits &= mean_by((distances > OFF_ROW) & (distances < 1 - OFF_ROW), labels) < 1 / 4
    fits &= beyond < EXTRAPOLATION + (last - first) * (~is_short | (mean_by(distances, labels) < OFF_ROW))
    # A short word in other type is in phase by chance too often. It must stand close by, on a row.
    is_close = (
        (beyond <= SHORT) & (mean_by(off_whole(distances), labels) < OFF_ROW) & (mean_by(distances, labels) < SHORT)
    )
    fits &= is_close | (mean_by(phrases.glyphs.fixed_pitch[phrases.places(candidates)], of_glyphs) > 1 / 2)
    joining[candidates] = fits[labels]
    return joining
