"""What must be known of a picture before its ink can be found: its grey levels, the type's size and the paper."""

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.numerics import quantile

# Luminance is sharp under JPEG and LCD fringes. The others show the ink that it hides, such as blue on dark grey.
GREYS = np.array(
    [(0.299, 0.587, 0.114), (1 / 3, 1 / 3, 1 / 3), (0.2, 0.2, 0.6), (0.6, 0.2, 0.2), (0, 1, 0)], np.float32
)
COLOUR_SAMPLES = 60_000
VIVID, HIDDEN = 90, 0.16  # a channel's difference from the paper, and the share of it that a grey must keep
FEWEST_HIDDEN = 4  # samples

MOST_COUNTED = 400_000  # pixels; more add nothing to a quantile
STRIP_WIDTH = 16  # about a glyph of usual type, so that skew and tight lines seldom join two lines in one strip
EDGE_SHARE = 0.25  # of the strong edges' contrast
FAINTEST_EDGE = 6
ABOVE_GRAIN = 12  # times the lower third of all contrasts, which for noise is under half its deviation
COARSEST_GRAIN = 30  # grey levels; in a tight crop, what looks like more grain is ink
SMALLEST_TYPE, LARGEST_TYPE = 5, 400
LONG_RUN = 24  # a longer run counts for no more, or a few pictures would outvote the text
SIZE_BINS_PER_OCTAVE = 4

CROP_HEIGHT = 3  # in sizes of type
FLAT_CROP = 0.3  # the share of one level, with the edges counted again by half
PAPER_STEPS_PER_SIZE = 3
PAPER_STRIDES_ACROSS, PAPER_STRIDES_DOWN = (1, 2, 4, 7, 11), (1, 2, 3, 5)


def to_grey(pixels: Pixels) -> Pixels:
    """The first of `GREYS` in which hardly any colour of the picture looks like its paper."""
    if pixels.ndim == 2:
        return pixels
    step = int((pixels.size / 3 / COLOUR_SAMPLES) ** 0.5) | 1
    sample = cv2.resize(pixels, (-(-pixels.shape[1] // step), -(-len(pixels) // step)), interpolation=cv2.INTER_NEAREST)
    channels = cv2.split(sample)
    paper = np.array([level_at(channel, 0.5) for channel in channels], np.float32)
    levels = zip(channels, paper, strict=True)
    distances = np.max([cv2.absdiff(channel, np.full_like(channel, level)) for channel, level in levels], axis=0)
    vivid = np.flatnonzero(distances > VIVID)
    contrasts = abs((sample.reshape(-1, 3)[vivid] - paper) @ GREYS.T)
    hidden = np.count_nonzero(contrasts < HIDDEN * distances.reshape(-1, 1)[vivid], axis=0)
    choice = int(np.argmax(hidden < max(FEWEST_HIDDEN, 2 * hidden.min() + 1)))
    return cv2.transform(pixels, GREYS[choice : choice + 1]) if choice else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def level_at(levels: Pixels, share: float, above: int = 0) -> int:
    """The quantile of those levels that are at least `above`; 0 where there is none."""
    levels = levels[:: 1 + levels.size // MOST_COUNTED]
    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()[above:].cumsum()
    return above + int(np.searchsorted(counts, share * counts[-1])) if counts[-1] else 0


def rough_size(grey: Pixels) -> float:
    """About the height of the commonest type: how far upright edges run on, within narrow strips of the picture."""
    if grey.shape[1] <= 2:
        return SMALLEST_TYPE
    contrast = cv2.absdiff(grey[:, 2:], grey[:, :-2])
    faintest = min(max(FAINTEST_EDGE, ABOVE_GRAIN * level_at(contrast[::5], 0.3)), COARSEST_GRAIN)
    threshold = max(EDGE_SHARE * level_at(contrast[::5], 0.95, above=faintest), faintest)
    edges = cv2.threshold(contrast, threshold, 255, cv2.THRESH_BINARY)[1]
    tops, runs, weights = _runs(edges)
    usable = (runs >= SMALLEST_TYPE) & (runs <= LARGEST_TYPE)
    if (usable & (tops > 0) & (tops + runs < len(grey))).any():
        usable &= runs < len(grey)  # this is no tight crop, so a run from edge to edge is a border
    if not usable.any():
        return SMALLEST_TYPE
    bins = (SIZE_BINS_PER_OCTAVE * np.log2(runs[usable])).astype(int)
    votes = np.convolve(np.bincount(bins, np.minimum(weights[usable], LONG_RUN)), [1, 2, 1], "same")
    return quantile(runs[usable][abs(bins - votes.argmax()) <= 1], 1 / 2)


def _runs(edges: Pixels) -> tuple[Ints, Ints, Ints]:
    """Each run of rows with an edge in one strip: its top, its length, and how many of its rows show something new.

    A glyph changes from row to row. The side of a button does not, and a shade repeats itself.
    """
    edges = cv2.copyMakeBorder(edges, 1, 1, 0, -edges.shape[1] % STRIP_WIDTH, cv2.BORDER_CONSTANT)
    # One number for each strip of a row: its sixteen pixels, each 0 or 255, folded into eight bytes.
    eights = edges.view(np.uint64)
    patterns = (eights[:, 0::2] ^ (eights[:, 1::2] & np.uint64(0x0F0F0F0F0F0F0F0F))).T.ravel()
    changes = np.flatnonzero(np.diff(patterns > 0))
    new = (patterns > 0) & (patterns != np.roll(patterns, 2)) & (patterns != np.roll(patterns, 4))
    news = np.add.reduceat(new, changes + 1, dtype=int)[0::2] if changes.size else changes
    return changes[0::2] % len(edges), changes[1::2] - changes[0::2], np.maximum(news - 2, 1)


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
