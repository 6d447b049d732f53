"""Positions as they would be on a flat and upright page."""

import cmath

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.layout.glyphs import Glyphs
from glifo.numerics import changes, differences, run_starts

BEND_STIFFNESS = 0.3  # against bends that few glyphs ask for


def level(glyphs: Glyphs) -> Array:
    """Each centre as x + iy, turned and then bent so that every strip's glyphs have one y."""
    along = differences(glyphs.centres)[~changes(glyphs.strips)].sum()
    turned = glyphs.centres * cmath.exp(-1j * cmath.phase(along))
    terms = surface_terms(turned, turned)
    return np.asarray(turned - 1j * (fit_within(terms, turned.imag, glyphs.strips, BEND_STIFFNESS) @ terms))


def surface_terms(points: Array, known: Array) -> Floats:
    """Term × point of a polynomial for bends and perspective. It is 0 down the middle of the `known` points."""
    centre = known.sum() / len(known)
    scaled = (points - centre) * (1 / max(abs(known - centre).max(), 1))
    x, y = scaled.real, scaled.imag
    square, product = x * x, x * y
    return np.array([x, product, square, square * y, product * y, square * x])


def fit_within(terms: Floats, values: Floats, runs: Ints, stiffness: Floats | float) -> Floats:
    """Ridge regression in which each run has an intercept of its own."""
    starts = run_starts(runs)
    counts = differences(np.append(starts, len(runs)))[1:]
    terms = terms - (np.add.reduceat(terms, starts, axis=1) / counts).repeat(counts, axis=1)
    return np.linalg.solve(terms @ terms.T + np.eye(len(terms)) * stiffness, terms @ values)
