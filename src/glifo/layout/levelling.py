"""Positions as they would be on a flat and upright page."""

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.layout.glyphs import Glyphs
from glifo.numerics import mean_by, sum_by

BEND_STIFFNESS = 0.3  # against bends that few glyphs ask for


def level(glyphs: Glyphs) -> Array:
    """Each centre as x + iy, turned and then bent so that every strip's glyphs have one y."""
    steps = np.diff(glyphs.centres)[np.diff(glyphs.strips) == 0]
    turned = glyphs.centres * np.exp(-1j * np.angle(steps.sum()))
    terms = surface_terms(turned, turned)
    return np.asarray(turned - 1j * terms @ fit_within(terms, turned.imag, glyphs.strips, BEND_STIFFNESS))


def surface_terms(points: Array, known: Array) -> Floats:
    """Point × term of a polynomial for bends and perspective. It is 0 down the middle of the `known` points."""
    centre = known.mean()
    scaled = (points - centre) / max(abs(known - centre).max(), 1)
    x, y = scaled.real, scaled.imag
    return np.column_stack([x, x * y, x * x, x * x * y, x * y * y, x * x * x])


def fit_within(terms: Floats, values: Floats, groups: Ints, stiffness: Floats | float) -> Floats:
    """Ridge regression in which each group has an intercept of its own."""
    terms = terms - (sum_by(terms, groups) / np.maximum(np.bincount(groups), 1)[:, None])[groups]
    penalties = np.eye(terms.shape[1]) * stiffness
    return np.linalg.solve(terms.T @ terms + penalties, terms.T @ (values - mean_by(values, groups)[groups]))
