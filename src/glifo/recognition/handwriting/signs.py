"""Points, commas and minus signs. Scaled to fill a window they are a blot, a 1 and a stroke; size and place tell them."""

import numpy as np

from glifo.arrays import Floats

SIGNS = (".", ",", "-")
STEEPNESS = 25.0  # log odds for each height of a digit by which a mark lies outside a sign's range
PRIOR = -0.5


def sign_scores(extents: Floats, masses: Floats) -> dict[str, Floats]:
    """The logarithm of each sign's chance, for marks with these extents, in heights of a digit from the line's middle."""
    lefts, tops, rights, bottoms = extents.T
    widths, heights, middles = rights - lefts, bottoms - tops, (tops + bottoms) / 2

    def outside(values: Floats, low: float, high: float) -> Floats:
        return np.maximum(np.maximum(low - values, values - high), 0)

    point = outside(heights, 0, 0.25) + outside(widths, 0, 0.25) + outside(middles, 0.2, 0.62) + 3 * outside(masses, 0.03, 1)
    comma = outside(heights, 0.26, 0.65) + outside(widths, 0, 0.35) + outside(tops, 0.12, 0.55) + outside(bottoms, 0.52, 1)
    minus = outside(widths, 0.27, 1.3) + 2 * outside(heights - widths / 2, -1, 0.04) + outside(middles, -0.25, 0.45) + outside(heights, 0, 0.28)
    return {sign: PRIOR - STEEPNESS * misfit for sign, misfit in zip(SIGNS, (point, comma, minus), strict=True)}
