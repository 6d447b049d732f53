"""What the glyphs that look like an unsure one were taken for, and what the glyphs of each of its names look like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.numerics import logit, quantile, ranks_in_runs, run_starts, unit_rows
from glifo.recognition.adaptation.shortlist import IN_THE_RUNNING, Shortlist
from glifo.recognition.evidence import Evidence
from glifo.recognition.windows import Geometry

BLUR = 0.9  # window pixels; enough to hide where the glyph fell between the picture's pixels
SAMPLE_STEP = 1.3  # window pixels, across
ABOVE, BELOW = 1.4, 0.4  # tall heights from the baseline; beyond lie the lines above and below
SURE_WITNESSES, UNSURE_WITNESSES = 8, 24  # of one class, which bounds the cost
MOST_WITNESSES = 2000
NEAREST, FURTHEST = 0.002, 0.5  # distances beyond which all is alike. A distance is 1 less the product of two cores
RADII = (1.0, 4.0, 20.0)  # of a glyph's neighbourhoods, in the usual distance to a nearest neighbour
SURE = 0.9  # so that a witness may speak for its class
ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Likeness:
    """The unsure glyphs, compared with a sample of all glyphs: the witnesses."""

    shortlist: Shortlist
    names: Ints
    """Of each entry, among the classes that any entry has."""
    witnesses: Ints
    classes: Ints
    """Of each witness, among those classes."""
    cores: Floats
    witness_cores: Floats

    @classmethod
    def of(cls, blocks: Sequence[Evidence], shortlist: Shortlist, geometry: Geometry) -> "Likeness":
        live, names = np.unique(shortlist.names, return_inverse=True)
        groups = 2 * shortlist.classes
        groups[shortlist.unsure] += 1
        # The fractions of multiples of the golden ratio spread each sample evenly over the page.
        order = np.lexsort((np.arange(len(groups)) * 0.618034 % 1, groups))
        ranks = ranks_in_runs(groups[order])
        chosen = (ranks < np.where(groups[order] % 2, UNSURE_WITNESSES, SURE_WITNESSES)) & np.isin(
            groups[order] // 2, live
        )
        witnesses = order[np.sort(np.flatnonzero(chosen)[ranks[chosen].argsort(kind="stable")[:MOST_WITNESSES]])]
        needed = np.union1d(witnesses, shortlist.unsure)
        starts = np.cumsum([0, *(len(block.rows) for block in blocks)])
        parts = zip(blocks, starts, np.split(needed, np.searchsorted(needed, starts[1:-1])), strict=False)
        windows, widths = zip(*(_looks(block, own - start, geometry) for block, start, own in parts), strict=True)
        cores = _cores(np.concatenate(windows), np.concatenate(widths), geometry)
        own, theirs = (cores[np.searchsorted(needed, each)] for each in (shortlist.unsure, witnesses))
        return cls(shortlist, names, witnesses, np.searchsorted(live, shortlist.classes[witnesses]), own, theirs)

    def describe(self, beliefs: Floats) -> tuple[Floats, Floats]:
        """Entry × feature: what speaks for each entry, and how closely its glyph is matched."""
        shortlist, count = self.shortlist, len(self.witnesses)
        numbers = np.full(len(shortlist.classes), count)
        numbers[self.witnesses] = np.arange(count)
        scores = np.full((count + 1, self.names.max() + 1), IN_THE_RUNNING, np.float32)
        scores[np.arange(count), self.classes] = 0
        scores[numbers[shortlist.places], self.names] = np.maximum(beliefs, IN_THE_RUNNING)
        selves = numbers[shortlist.unsure]
        sample = slice(None, None, len(selves) // 64 + 1)
        noise = max(quantile(self._distances(sample, selves).min(axis=1), 1 / 2), NEAREST)
        firsts = range(0, len(selves), ROWS_AT_ONCE)
        parts = [self._votes(slice(first, first + ROWS_AT_ONCE), selves, scores[:-1], noise) for first in firsts]
        votes, matches = map(np.concatenate, zip(*parts, strict=True))

        # The mean of each class is free of noise. A glyph's own share in it is taken out.
        weights = (scores > np.log(SURE)).astype(np.float32)
        weights[-1] = 0
        sums, totals = weights[:-1].T @ self.witness_cores, weights.sum(axis=0)
        own, dots = weights[selves[shortlist.owners], self.names], (self.cores @ sums.T)[shortlist.owners, self.names]
        squares, others = (sums**2).sum(axis=1)[self.names] - 2 * own * dots + own**2, totals[self.names] - own
        lengths = np.sqrt(squares.clip(1e-12))
        cosines = np.where(others > 0, ((dots - own) / lengths, lengths / others.clip(1e-12)), 0)
        distances, spreads = np.log(np.clip(1 - cosines, NEAREST, FURTHEST))
        compared = [votes, -distances / 2, (spreads - distances) / 2, np.log1p(others) / 2]
        return np.column_stack(compared), np.column_stack(
            [matches[shortlist.owners], np.full(len(own), np.log(noise) / 4)]
        )

    def _distances(self, rows: slice, selves: Ints) -> Floats:
        """Unsure glyph × witness. None is near itself."""
        distances = 1 - self.cores[rows] @ self.witness_cores.T
        own = np.flatnonzero(selves[rows] < len(self.witnesses))
        distances[own, selves[rows][own]] = 1
        return np.asarray(distances)

    def _votes(self, rows: slice, selves: Ints, scores: Floats, noise: float) -> tuple[Floats, Floats]:
        entries = slice(*np.searchsorted(self.shortlist.owners, (rows.start, rows.stop)))
        at = self.shortlist.owners[entries] - rows.start, self.names[entries]
        distances, chances = self._distances(rows, selves), np.exp(scores)
        nearest = distances.min(axis=1, keepdims=True)
        votes, matches = [], [np.log(nearest[:, 0].clip(NEAREST) / noise) / 2]
        for radius in RADII:
            weights = np.exp(np.maximum((nearest / 2 - distances) / np.float32(radius * noise), -30))
            totals = weights.sum(axis=1)
            mass = totals[at[0]] + 0.01
            votes += [logit((weights @ chances)[at] / mass) / 4, (weights @ scores)[at] / mass / 4]
            matches.append(np.log1p(4 * totals) / 3)
        by_class = np.full((len(distances), scores.shape[1]), FURTHEST, np.float32)
        if len(sure := np.flatnonzero(scores[np.arange(len(scores)), self.classes] > np.log(SURE))):
            starts = run_starts(self.classes[sure])
            by_class[:, self.classes[sure[starts]]] = np.minimum.reduceat(distances[:, sure], starts, axis=1)
        votes.append(-np.log(by_class[at].clip(NEAREST, FURTHEST)) / 2)
        return np.column_stack(votes), np.column_stack(matches)


def _looks(block: Evidence, places: Ints, geometry: Geometry) -> tuple[Pixels, Floats]:
    widths = np.full(len(places), geometry.pitch) if block.widths is None else block.widths[places] + 1
    return block.windows[places], widths


def _cores(windows: Pixels, widths: Floats, geometry: Geometry) -> Floats:
    """Each glyph without its neighbours, centred on its own ink, blurred, at half the height, and of length 1."""
    count, height, width = windows.shape
    xs, ys = np.arange(width, dtype=np.float32) + 0.5 - width / 2, np.arange(height, dtype=np.float32) + 0.5
    across = np.clip(widths[:, None] / 2 - abs(xs), 0, 1).astype(np.float32)
    inside = np.minimum(ys - geometry.baseline + ABOVE * geometry.tall, geometry.baseline + BELOW * geometry.tall - ys)
    glyphs = (_gaussian(ys - ys[::2, None] - 0.5) * np.clip(inside / 2, 0, 1)) @ windows.astype(np.float32)
    profiles = glyphs.sum(axis=1) * across
    shifts = profiles @ xs / np.maximum(profiles.sum(axis=1), 1)
    reach = np.arange(-geometry.pitch / 2 - 0.5, geometry.pitch / 2 + 1, SAMPLE_STEP, dtype=np.float32)
    filters = _gaussian(xs[:, None] - reach - shifts[:, None, None]) * across[:, :, None]
    return unit_rows((glyphs @ filters).reshape(count, len(ys[::2]) * len(reach)))


def _gaussian(offsets: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(-0.5 * (offsets / BLUR) ** 2, -20)))
