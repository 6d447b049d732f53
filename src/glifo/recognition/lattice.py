"""Cut by recognition: of all the ways to cover a line with candidate glyphs, take the best."""

import numpy as np

from glifo.arrays import Floats, Ints


def best_path(starts: Ints, ends: Ints, gains: Floats) -> Ints:
    """The spans, in order, that lead from cut 0 to the last cut with the highest total gain.

    Span `i` runs from cut `starts[i]` to the later cut `ends[i]`. Spans of a single step make sure that a path exists.
    """
    if not len(starts):
        return np.empty(0, np.intp)
    last = int(ends.max())
    totals = [0.0] + [-np.inf] * last
    arrivals = [-1] * (last + 1)
    order = np.argsort(ends, kind="stable")
    spans = zip(order.tolist(), starts[order].tolist(), ends[order].tolist(), gains[order].tolist(), strict=True)
    for span, start, end, gain in spans:
        if totals[start] + gain > totals[end]:
            totals[end], arrivals[end] = totals[start] + gain, span
    path = []
    while (span := arrivals[last]) >= 0:
        path.append(span)
        last = starts[span]
    return np.array(path[::-1], np.intp)
