"""Make do with fewer support vectors."""

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.kernel.cache import activations_of
from glifo.kernel.kernels import Kernel

RIDGE = 1e-4  # of the mean diagonal: float32 kernel values of near twins would make the system singular


def within_budget(
    kernel: Kernel, support: Array, weights: Floats, budget: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Which support vectors to keep, and the weights with which they come closest to doing the work of all.

    The others are projected onto their span, as in the Projectron (Orabona, Keshet and Caputo, 2008). A random
    choice spans the data far better than the heaviest vectors do, which are the odd ones.
    """
    kept, dropped = map(np.sort, np.split(random.permutation(len(support)), [budget]))
    lost = activations_of(kernel, support[kept], kernel.points(support[dropped]), weights[dropped])
    points = kernel.points(support[kept])
    gram = kernel.between(points, points).astype(np.float64)
    gram[np.diag_indices(budget)] += RIDGE * (np.abs(gram.diagonal()).mean() or 1)
    return kept, weights[kept] + np.linalg.solve(gram, lost).astype(np.float32)
