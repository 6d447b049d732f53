"""Points, commas and minus signs. In a window they are a blot, a 1 and a stroke; size and place tell them."""

import numpy as np

from glifo.arrays import Floats

STEEPNESS = 25.0  # log odds for each height of a digit by which a mark lies outside a sign's range
PRIOR = -0.5

# Each measure's least and most, and its weight. Lengths are in heights of a digit, down from the line's middle.
RANGES = {
    ".": {"height": (0, 0.25, 1), "width": (0, 0.25, 1), "middle": (0.2, 0.62, 1), "mass": (0.03, 1, 3)},
    ",": {"height": (0.26, 0.65, 1), "width": (0, 0.35, 1), "top": (0.12, 0.55, 1), "bottom": (0.52, 1, 1)},
    "-": {"width": (0.27, 1.3, 1), "plumpness": (-1, 0.04, 2), "middle": (-0.25, 0.45, 1), "height": (0, 0.28, 1)},
}
SIGNS = tuple(RANGES)


def sign_scores(extents: Floats, masses: Floats) -> dict[str, Floats]:
    """The logarithm of each sign's chance, for marks with these extents and these shares of a digit's ink."""
    lefts, tops, rights, bottoms = extents.T
    widths, heights = rights - lefts, bottoms - tops
    measures = {
        "top": tops,
        "middle": (tops + bottoms) / 2,
        "bottom": bottoms,
        "width": widths,
        "height": heights,
        "plumpness": heights - widths / 2,
        "mass": masses,
    }

    def score(sign: str) -> Floats:
        misfits = (
            weight * abs(measures[name] - measures[name].clip(least, most))
            for name, (least, most, weight) in RANGES[sign].items()
        )
        return np.asarray(PRIOR - STEEPNESS * sum(misfits))

    return {sign: score(sign) for sign in SIGNS}
