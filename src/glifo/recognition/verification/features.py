"""What the verifier is told of each candidate. Lengths are in cap heights, and every feature is of the order of 1."""

from functools import lru_cache

import numpy as np

from glifo.arrays import Array, Floats, Ints, Pixels
from glifo.blocks import UNKNOWN
from glifo.imaging.grain import Grain
from glifo.layout.glyphs import Finder, Glyphs
from glifo.numerics import as_columns, changes, extents, logit, mean_by, overlapping_pairs, quantile, run_means
from glifo.recognition.alphabets import DIGIT, FRAME, JOINTS, LOWER, UPPER, among, kinds_of
from glifo.recognition.verification.candidates import Candidates

# Characters that something else is often taken for: dust, rules, borders, solid shapes and icons.
LOOKS = (".,·•'`’‘:;\"", "_", "-–—─═=", "|│║", "lI1!i", "{}[]()/\\", JOINTS, "█▀▄▌▐░▒▓■●", "<>^vVxX×+oO0*", UNKNOWN)
HALF_SATURATION = 4  # the count at which `_amount` reaches half its limit
PAGE_FEATURES = 8  # the last features describe the whole page; training swaps them between pages
PHRASE_REACH = (14, 3.5)  # across and down, within which other phrases speak for one
SIZE_TOLERANCE = 0.18  # the logarithm of a ratio
SIZE_BINS = np.arange(1, 7, SIZE_TOLERANCE / 2)


def describe(candidates: Candidates, grey: Pixels) -> Floats:
    """Candidate × feature, for those that are not obvious: its own, its neighbours', its word's, and so on."""
    glyphs, phrases, clarities, letters = (
        candidates.glyphs,
        candidates.phrases,
        candidates.clarities,
        candidates.letters,
    )
    looks = _looks(candidates.model.alphabet).take(candidates.names, axis=0)
    asked = np.flatnonzero(~candidates.are_obvious)
    own = as_columns([np.array([*_readings(candidates), *_in_page(glyphs, letters, grey)], np.float32).T, looks])
    follows = ~changes(glyphs.strips)
    gaps = np.where(follows, np.minimum(glyphs.gaps, 2), 2)
    repeats = follows & ~changes(candidates.names)
    brief = as_columns([clarities, letters, looks[:, 3:]])
    page = [_amount(letters.sum() / 4), clarities.mean(), glyphs.fixed_pitch.mean()]
    page += min(np.log(grey.size / 1e5), 0) / 2, *Grain.of(grey)  # whether it is a crop, and whether a screen
    page += _amount(clarities @ looks[:, [3 + LOOKS.index(JOINTS), -1]]).tolist()
    after, words = (asked + 1) % len(glyphs), candidates.words
    columns = (
        own[asked],
        *(run_means(own, labels)[labels[asked]] for labels in (words, phrases)),
        brief[asked - 1] * follows[asked, None],
        brief[after] * follows[after, None],
        *(each[places] for each in (gaps, repeats) for places in (asked, after)),
        *(_amount(np.bincount(labels) - 1)[labels[asked]] for labels in (words, phrases)),
        *(_amount(np.bincount(labels, letters))[labels[asked]] for labels in (words, phrases, glyphs.strips)),
        _surroundings(glyphs, phrases, clarities, letters, grey.shape[1])[phrases[asked]],
        np.full((len(asked), len(page)), page),
    )
    return as_columns(columns)


def _amount(counts: Array) -> Floats:
    """A count that saturates, since the network extrapolates badly beyond the range of its training."""
    return np.asarray(2 * counts / (counts + HALF_SATURATION))


@lru_cache(maxsize=8)
def _looks(alphabet: tuple[str, ...]) -> Floats:
    """Class × (digit, small letter, capital, *LOOKS, frame)."""
    kinds = kinds_of(alphabet)
    masks = [kinds == DIGIT, kinds == LOWER, kinds == UPPER, *(among(alphabet, each) for each in LOOKS), kinds == FRAME]
    return np.column_stack(masks).astype(np.float32)


def _readings(candidates: Candidates) -> list[Array]:
    glyphs, sizes = candidates.glyphs, candidates.glyphs.cap_heights
    left, top, right, bottom = glyphs.boxes.T
    return [
        candidates.presences,
        logit(candidates.presences) / 4,
        logit(candidates.shares[:, 0]) / 4,
        candidates.shares.sum(axis=1),
        glyphs.centre_odds.clip(-8, 3) / 3,
        glyphs.line_odds.clip(-3, 3.5) / 2,
        glyphs.finders & Finder.LINE > 0,
        glyphs.finders & Finder.GRID > 0,
        glyphs.fixed_pitch,
        glyphs.upside_down,
        glyphs.spaced,
        4 * np.log(sizes / glyphs.framings),
        np.log(sizes / 14).clip(max=1),
        *(each / sizes for each in (glyphs.advances, right - left, top - glyphs.centres.imag, bottom - top)),
    ]


def _in_page(glyphs: Glyphs, letters: Floats, grey: Pixels) -> list[Array]:
    """How each compares with the page's clear letters, and how near it is to the edge."""
    sizes, contrasts = np.log(glyphs.cap_heights), np.log(glyphs.contrasts + 2.0)
    usual = letters >= letters.max() / 2
    bins = np.searchsorted(SIZE_BINS, sizes)
    of_its_size = np.convolve(np.bincount(bins, letters, len(SIZE_BINS) + 1), (0.3, 1, 1, 1, 0.3), "same")[bins]
    xs, ys = glyphs.centres.real, glyphs.centres.imag
    return [
        2 * (sizes - quantile(sizes[usual], 1 / 2)).clip(-1, 1),
        _amount(of_its_size / 4),
        contrasts - 5,
        2 * (contrasts - quantile(contrasts[usual], 1 / 2)),
        abs(glyphs.light - glyphs.light[usual].mean()),
        np.minimum(np.minimum(xs, grey.shape[1] - xs) / glyphs.cap_heights, 2),
        np.minimum(np.minimum(ys, len(grey) - ys) / glyphs.cap_heights, 2),
    ]


def _surroundings(glyphs: Glyphs, phrases: Ints, clarities: Floats, letters: Floats, width: int) -> Floats:
    """Phrase × feature: the text in line with it, the other readings of its ink, and its room at each end."""
    sizes, middles, clear = (mean_by(each, phrases) for each in (glyphs.cap_heights, glyphs.centres.imag, clarities))
    xs, halves = glyphs.centres.real, glyphs.advances / 2
    lefts, rights = extents(xs - halves, xs + halves, phrases)
    across, down = np.outer(PHRASE_REACH, sizes / 2)
    pairs = overlapping_pairs(lefts - across, middles - down, rights + across, middles + down)
    one, other = np.append(*pairs), np.append(*pairs[::-1])
    growths, rises = (
        np.log(sizes[other] / sizes[one]),
        abs(middles[one] - middles[other]) / np.maximum(sizes[one], sizes[other]),
    )
    shared = np.minimum(rights[one], rights[other]) - np.maximum(lefts[one], lefts[other])
    covered = (shared / (rights - lefts)[one]).clip(0) * (rises < 0.7)
    alike = np.exp(-((growths / SIZE_TOLERANCE) ** 2)) * (covered == 0)
    edges = np.minimum(abs(lefts[one] - lefts[other]), abs(rights[one] - rights[other]))
    supports = (
        alike * weights[other] * is_placed
        for weights in (np.bincount(phrases, letters), np.bincount(phrases, clarities))
        for is_placed in (rises < 0.15, (rises > 1) & (shared > -sizes[one]), edges < sizes[one] / 4)
    )
    rivals = (
        covered * weights[other] * is_sized
        for weights in (clear, np.log1p(np.bincount(phrases, letters)))
        for is_sized in (growths < -SIZE_TOLERANCE, abs(growths) <= SIZE_TOLERANCE, growths > SIZE_TOLERANCE)
    )
    amounts = _amount(np.array([np.bincount(one, each, len(sizes)) for each in (*supports, *rivals)]))
    return np.concatenate([amounts, np.minimum(np.array([lefts, width - rights]) / sizes, 1.5)]).T
