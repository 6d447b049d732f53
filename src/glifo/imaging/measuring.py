"""What must be known of a picture before its ink can be found: its grey levels, the type's size and the paper."""

import cv2
import numpy as np

from glifo.arrays import Pixels

SAMPLED_ROWS = 64  # enough to tell which channel holds the contrast
FAINT_LUMINANCE = 0.15  # below this share of the best channel's edges, ink and paper differ only in hue

STRIP_WIDTH = 16  # about a glyph of usual type, so that skew and tight lines seldom join two lines in one strip
EDGE_SHARE = 0.25  # of the strong edges' contrast
FAINTEST_EDGE = 6
SMALLEST_TYPE, LARGEST_TYPE = 5, 400
LONG_RUN = 24  # a longer run counts for no more, or the sides of a few frames would outvote the text
SIZE_BINS_PER_OCTAVE = 4

CROP_HEIGHT = 3  # in sizes of type
FLAT_CROP = 0.3  # the share of one level, with the edges counted again by half
PAPER_STEPS_PER_SIZE = 3
PAPER_STRIDES_ACROSS, PAPER_STRIDES_DOWN = (1, 2, 4, 7, 11), (1, 2, 3, 5)


def to_grey(pixels: Pixels) -> Pixels:
    """Luminance, which is sharp under JPEG and LCD fringes; or the best channel where luminance hides the text."""
    if pixels.ndim == 2:
        return pixels
    rows = np.ascontiguousarray(pixels[:: max(1, len(pixels) // SAMPLED_ROWS) | 1])
    if rows.shape[1] > 1:
        by_channel = cv2.sumElems(cv2.absdiff(rows[:, 1:], rows[:, :-1]))
        luminance = cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY)
        if cv2.norm(luminance[:, 1:], luminance[:, :-1], cv2.NORM_L1) < FAINT_LUMINANCE * max(by_channel):
            return np.ascontiguousarray(pixels[..., np.argmax(by_channel)])
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def level_at(levels: Pixels, share: float, above: int = 0) -> int:
    """The quantile of those levels that are at least `above`; 0 where there is none."""
    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()[above:].cumsum()
    return above + int(np.searchsorted(counts, share * counts[-1])) if counts[-1] else 0


def rough_size(grey: Pixels) -> float:
    """About the height of the commonest type: how far upright edges run on, within narrow strips of the picture."""
    if grey.shape[1] <= 2:
        return SMALLEST_TYPE
    contrast = cv2.absdiff(grey[:, 2:], grey[:, :-2])
    strong = level_at(contrast[::5], 0.95, above=FAINTEST_EDGE)
    edges = cv2.threshold(contrast, max(EDGE_SHARE * strong, FAINTEST_EDGE), 255, cv2.THRESH_BINARY)[1]
    edges = cv2.copyMakeBorder(edges, 1, 1, 0, -edges.shape[1] % STRIP_WIDTH, cv2.BORDER_CONSTANT)
    halves = edges.view(np.uint64)  # eight pixels at a time
    edged = ((halves[:, 0::2] | halves[:, 1::2]) > 0).T.ravel()
    changes = np.flatnonzero(edged[1:] != edged[:-1])
    tops, runs = changes[0::2] % len(edges), changes[1::2] - changes[0::2]
    usable = (runs >= SMALLEST_TYPE) & (runs <= LARGEST_TYPE)
    if (
        usable & (tops > 0) & (tops + runs < len(grey))
    ).any():  # not a tight crop, so a run from edge to edge is a border
        usable &= runs < len(grey)
    runs = runs[usable]
    if not runs.size:
        return SMALLEST_TYPE
    bins = (SIZE_BINS_PER_OCTAVE * np.log2(runs)).astype(int)
    votes = np.convolve(np.bincount(bins, weights=np.minimum(runs, LONG_RUN)), [1, 2, 1], "same")
    return float(np.median(runs[abs(bins - votes.argmax()) <= 1]))


def paper_levels(grey: Pixels, size: float) -> tuple[Pixels, Pixels]:
    """A coarse sample of the picture, and the same with all but panels a few lines high taken out.

    Medians along rows and columns, unlike a square median, keep a panel's corners, where its text begins.
    """
    step = max(2, round(size / PAPER_STEPS_PER_SIZE))
    shape = (-(-grey.shape[1] // step), -(-grey.shape[0] // step))
    sample = cv2.resize(grey, shape, interpolation=cv2.INTER_NEAREST_EXACT)
    if len(grey) < CROP_HEIGHT * size:  # too little paper to follow, and most of it at the edges
        rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        counts = np.bincount(grey.ravel(), minlength=256) / grey.size + np.bincount(rim, minlength=256) / rim.size / 2
        if counts.max() > FLAT_CROP:
            return sample, np.full_like(sample, counts.argmax())
    paper = cv2.transpose(_medians_down(cv2.transpose(sample), PAPER_STRIDES_ACROSS))
    return sample, _medians_down(paper, PAPER_STRIDES_DOWN)


def _medians_down(levels: Pixels, strides: tuple[int, ...]) -> Pixels:
    """Medians of three at growing strides: nearly a wide median (Rousseeuw and Bassett's remedian), and far faster."""
    for stride in strides:
        padded = cv2.copyMakeBorder(levels, stride, stride, 0, 0, cv2.BORDER_REFLECT_101)
        above, below = padded[: -2 * stride], padded[2 * stride :]
        levels = np.maximum(np.minimum(above, below), np.minimum(np.maximum(above, below), levels))
    return levels
