"""Small steps on arrays that NumPy has no one call for. A *run* is a stretch of equal labels, which count from 0."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask


def log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def unit_rows(rows: Floats, shortest: float = 1e-6) -> Floats:
    """Each row scaled to a length of 1. One that is shorter than `shortest` is scaled as if it were that long."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), shortest))


def quantile(values: Array, share: float) -> float:
    """The one of the values that `share` of them lie below. On a few, this is far faster than `np.quantile`."""
    return float(np.sort(values)[int(share * len(values))])


def median(values: Array) -> float:
    """As `np.median`, which takes ten times as long on a few."""
    ordered = np.sort(values, axis=None)
    return float(ordered[(len(ordered) - 1) // 2]) / 2 + float(ordered[len(ordered) // 2]) / 2


def quantiles(values: Array, labels: Ints, share: float) -> Array:
    """The `quantile` of each label's values. No label may be skipped."""
    counts = np.bincount(labels)
    ranks = np.minimum((share * counts).astype(int), counts - 1)
    return np.asarray(values[np.lexsort((values, labels))][counts.cumsum() - counts + ranks])


def differences(values: Array, first: float = 0) -> Array:
    """From the value before each to it, and `first` for the first. `np.diff` takes ten times as long to start."""
    steps = np.empty_like(values)
    steps[:1] = first
    np.subtract(values[1:], values[:-1], out=steps[1:])
    return steps


def preceding(values: Array) -> Array:
    """The value before each, and the last for the first. `np.roll` is as slow to start."""
    return np.concatenate([values[-1:], values[:-1]])


def following(values: Array) -> Array:
    """The value after each, and the first for the last."""
    return np.concatenate([values[1:], values[:1]])


def marked(places: Ints, count: int) -> Mask:
    """Of so many, these."""
    return np.bincount(places, minlength=count) > 0


def changes(labels: Array) -> Mask:
    """Whether each starts a run."""
    starts = np.empty(len(labels), bool)
    starts[:1] = True
    np.not_equal(labels[1:], labels[:-1], out=starts[1:])
    return starts


def run_starts(labels: Ints) -> Ints:
    return changes(labels).nonzero()[0]


def run_numbers(labels: Array) -> Ints:
    """The run that each is in, from 0."""
    return np.asarray(changes(labels).cumsum() - 1)


def numbered_on(parts: Sequence[Ints]) -> Ints:
    """All their labels, with those of each part going on from the part before."""
    starts = accumulate((int(part.max(initial=-1)) + 1 for part in parts), initial=0)
    return np.concatenate([part + start for part, start in zip(parts, starts, strict=False)])


def distinct(labels: Ints) -> Ints:
    """In rising order. `np.unique` sorts them, and imports more of NumPy to do it."""
    return np.bincount(labels).nonzero()[0]


def renumbered(labels: Ints) -> Ints:
    """In the same order, and with none skipped."""
    return np.asarray((np.bincount(labels) > 0).cumsum()[labels] - 1)


def ranks_in_runs(ordered: Array) -> Ints:
    """Each label's place among its equals, from 0. The labels must be sorted."""
    places = np.arange(len(ordered))
    return np.asarray(places - np.maximum.accumulate(places * changes(ordered)))


def spans_of(lengths: Iterable[int]) -> list[slice]:
    """Where things of these lengths lie when they are joined."""
    return list(starmap(slice, pairwise(accumulate(lengths, initial=0))))


def ranges(starts: Ints, counts: Ints) -> Ints:
    """So many whole numbers from each start, one range after the other."""
    offsets = (starts - counts.cumsum() + counts).repeat(counts)
    return np.asarray(offsets + np.arange(len(offsets)))


def as_columns(parts: Iterable[Array]) -> Floats:
    """Columns and tables of one length, as one table of 32-bit floats."""
    return np.concatenate([part[:, None] if part.ndim == 1 else part for part in parts], axis=1, dtype=np.float32)


def sum_by(rows: Floats, labels: Ints) -> Floats:
    """Label × column: the sum of the rows with each label."""
    starts, (rows, labels) = _in_runs(labels, rows, labels)
    sums = np.zeros((labels[-1] + 1, rows.shape[1]), rows.dtype)
    sums[labels[starts]] = np.add.reduceat(rows, starts)
    return sums


def run_means(rows: Floats, labels: Ints) -> Floats:
    """Run × column."""
    return np.asarray(np.add.reduceat(rows, run_starts(labels)) / np.bincount(labels)[:, None].astype(rows.dtype))


def sums_around(values: Array, ordered: Ints, reach: int) -> tuple[Array, Ints]:
    """Each value's sum with up to `reach` on each side that have its label, and their count. Labels must be sorted."""
    so_far, places = np.concatenate([[0], values.cumsum()]), np.arange(len(values))
    counts = np.bincount(runs := run_numbers(ordered))
    ends = counts.cumsum()
    firsts, lasts = np.maximum(places - reach, (ends - counts)[runs]), np.minimum(places + (reach + 1), ends[runs])
    return so_far[lasts] - so_far[firsts], lasts - firsts


def maxima_around(values: Floats, width: int) -> Floats:
    """The greatest of the `width` values that each is the middle of. Beyond the ends stand zeros."""
    margin = np.zeros(width // 2, values.dtype)
    maxima, covered = np.concatenate([margin, values, margin]), 1
    while step := min(covered, width - covered):
        maxima, covered = np.maximum(maxima[:-step], maxima[step:]), covered + step
    return maxima


def nearest(ordered: Array, values: Array) -> Ints:
    """For each value, the place of the nearest in a sorted array."""
    return np.asarray(((ordered[1:] + ordered[:-1]) / 2).searchsorted(values))


def off_whole(values: Floats) -> Floats:
    """How far each value lies from a whole number."""
    return np.asarray(abs(values - values.round()))


def mean_by(values: Array, labels: Ints, weights: Floats | None = None) -> Floats:
    """The mean of each label's values; 0 for a label that has none."""
    totals = np.bincount(labels, values if weights is None else values * weights)
    return np.asarray(totals / np.maximum(np.bincount(labels, weights), 1e-12))


def extents(lows: Array, highs: Array, labels: Ints) -> tuple[Array, Array]:
    """Each label's lowest and highest. No label may be skipped."""
    starts, (lows, highs) = _in_runs(labels, lows, highs)
    return np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)


def _in_runs(labels: Ints, *arrays: Array) -> tuple[Ints, Sequence[Array]]:
    """Where each label starts, in these arrays sorted by label. Most come sorted."""
    if np.count_nonzero(labels[1:] < labels[:-1]):
        order = labels.argsort(kind="stable")
        return run_starts(labels[order]), [each.take(order, axis=0) for each in arrays]
    return run_starts(labels), arrays


def boxes_by(boxes: Floats, labels: Ints) -> Floats:
    """The box around each label's boxes. No label may be skipped."""
    return np.concatenate(extents(boxes[:, :2], boxes[:, 2:], labels), axis=1)


def overlapping_pairs(lefts: Floats, tops: Floats, rights: Floats, bottoms: Floats) -> tuple[Ints, Ints]:
    """Each two boxes that overlap, once. A sweep from the top compares only those that share some rows."""
    if len(tops) < 2:
        return np.empty(0, int), np.empty(0, int)
    order, nexts = tops.argsort(), np.arange(1, len(tops) + 1)
    counts = np.maximum(tops[order].searchsorted(bottoms[order]) - nexts, 0)
    lefts, rights, seconds = lefts[order], rights[order], ranges(nexts, counts)
    overlap = (lefts.repeat(counts) < rights[seconds]) & (lefts[seconds] < rights.repeat(counts))
    return order.repeat(counts)[overlap], order[seconds[overlap]]


def components(count: int, firsts: Ints, seconds: Ints) -> Ints:
    """Label the items that these pairs connect, from 0 and in the order of each one's first item."""
    roots = np.arange(count)
    while (apart := roots[firsts] != roots[seconds]).any():
        pairs = roots[firsts[apart]], roots[seconds[apart]]
        np.minimum.at(roots, np.maximum(*pairs), np.minimum(*pairs))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return renumbered(roots)


def within_ratio(these: Floats, those: Floats | float, ratio: float) -> Mask:
    return np.asarray((these < ratio * those) & (those < ratio * these))


def logit(chances: Floats) -> Floats:
    """The log odds, of chances that are held a thousandth from 0 and 1."""
    held = np.minimum(np.maximum(chances, 0.001), 0.999)
    return np.asarray(np.log(held / (1 - held)))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
