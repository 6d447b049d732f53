"""What the glyphs that look like an unsure one were taken for, and what the glyphs of each of its names look like."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.numerics import as_columns, distinct, logit, marked, quantile, ranks_in_runs, unit_rows
from glifo.recognition.adaptation.shortlist import IN_THE_RUNNING, Shortlist
from glifo.recognition.evidence import Evidence
from glifo.recognition.windows import Cutter, Geometry
from glifo.records import record
from glifo.threads import map_on_threads

CORE_BLUR = 0.9  # window pixels; enough to hide where the glyph fell between the picture's pixels
CORE_STEP = 1.3  # window pixels, across
ABOVE, BELOW = 1.4, 0.4  # cap heights from the baseline; beyond lie the lines above and below
SURE_REFERENCES, UNSURE_REFERENCES = 8, 24  # of one class, which bounds the cost
MOST_REFERENCES, MOST_NEIGHBOURS = 2000, 40
# Distances beyond which all is alike. A distance is 1 less the product of two cores.
LEAST_DISTANCE, GREATEST_DISTANCE = 0.002, 0.5
RADII = (1.0, 4.0, 20.0)  # of a glyph's neighbourhoods, in the usual distance to a nearest neighbour
SURE_REFERENCE = 0.9  # so that a reference may speak for its class
GLYPHS_AT_ONCE = 256  # keeps their values in the processor's cache, and lets threads share the work


@record
class Similarity:
    """The unsure glyphs, compared with a sample of all glyphs: the references."""

    shortlist: Shortlist
    names: Ints
    """Of each entry, among the classes that any entry has."""
    references: Ints
    classes: Ints
    """Of each reference, among those classes."""
    cores: Floats
    reference_cores: Floats
    selves: Ints
    """Each glyph's place among the references, or the one past the last."""
    neighbours: Ints
    distances: Floats
    """Unsure glyph × its nearest references, which never include itself."""

    @classmethod
    def of(cls, blocks: Sequence[Evidence], windows: Cutter, shortlist: Shortlist, geometry: Geometry) -> "Similarity":
        is_live = marked(shortlist.names, len(blocks[0].alphabet))
        numbers = is_live.cumsum() - 1
        groups = 2 * shortlist.classes
        groups[shortlist.unsure] += 1
        order = is_live[shortlist.classes].nonzero()[0]
        # The fractions of multiples of the golden ratio spread each sample evenly over the page.
        order = order[(groups[order] + order * 0.618034 % 1).argsort()]
        ranks = ranks_in_runs(groups[order])
        chosen = (ranks < np.where(groups[order] % 2, UNSURE_REFERENCES, SURE_REFERENCES)).nonzero()[0]
        references = order[np.sort(chosen[ranks[chosen].argsort(kind="stable")[:MOST_REFERENCES]])]
        needed = distinct(np.concatenate([references, shortlist.unsure]))
        widths = [
            np.full(len(each.rows), geometry.pitch) if each.widths is None else each.widths + 1 for each in blocks
        ]
        cut = partial(_cores, windows, np.concatenate(widths), geometry)
        cores = np.concatenate(map_on_threads(cut, [needed[part] for part in _parts(len(needed))]))
        own, theirs = (cores[needed.searchsorted(each)] for each in (shortlist.unsure, references))
        classes, selves = numbers[shortlist.classes[references]], np.full(len(groups), len(references))
        selves[references] = np.arange(len(references))
        return cls(
            shortlist,
            numbers[shortlist.names],
            references,
            classes,
            own,
            theirs,
            selves,
            *_nearest(own, theirs, selves[shortlist.unsure]),
        )

    def describe(self, beliefs: Floats) -> tuple[Floats, Floats]:
        """Entry × feature: what speaks for each entry, and how closely its glyph is matched."""
        count, owners, selves = len(self.references), self.shortlist.owners, self.selves[self.shortlist.places]
        scores = np.full((count + 1, self.names.max() + 1), IN_THE_RUNNING, np.float32)
        scores[np.arange(count), self.classes] = 0
        scores[selves, self.names] = np.maximum(beliefs, IN_THE_RUNNING)
        scores[count] = IN_THE_RUNNING

        # The neighbours vote, within several radii.
        distances, opinions = self.distances[owners], scores[self.neighbours[owners], self.names[:, None]]
        nearest, chances = distances.min(axis=1), np.exp(opinions)
        noise = max(quantile(nearest[self.shortlist.starts], 1 / 2), LEAST_DISTANCE)
        votes, matches = [], [np.log(nearest.clip(LEAST_DISTANCE) / noise) / 2]
        for radius in RADII:
            weights = np.exp(np.maximum((nearest[:, None] / 2 - distances) / np.float32(radius * noise), -30))
            mass = weights.sum(axis=1) + 0.01
            votes += [logit(np.vecdot(weights, chances) / mass) / 4, np.vecdot(weights, opinions) / mass / 4]
            matches.append(np.log1p(4 * mass) / 3)
        votes.append(
            -np.log(
                np.where(chances > SURE_REFERENCE, distances, GREATEST_DISTANCE)
                .min(axis=1)
                .clip(LEAST_DISTANCE, GREATEST_DISTANCE)
            )
            / 2
        )

        # The mean of each class is free of noise. A glyph's own share in it is taken out.
        members = (scores > np.log(SURE_REFERENCE)).astype(np.float32)
        sums, own = members[:-1].T @ self.reference_cores, members[selves, self.names]
        dots, others = np.vecdot(self.cores[owners], sums[self.names]), members.sum(axis=0)[self.names] - own
        lengths = np.sqrt((np.vecdot(sums, sums)[self.names] - 2 * own * dots + own).clip(1e-12))
        cosines = np.where(others > 0, ((dots - own) / lengths, lengths / others.clip(1)), 0)
        remoteness, spreads = np.log(np.clip(1 - cosines, LEAST_DISTANCE, GREATEST_DISTANCE))
        votes += [-remoteness / 2, (spreads - remoteness) / 2, np.log1p(others) / 2]
        return as_columns(votes), as_columns([*matches, np.full(len(own), np.log(noise) / 4)])


def _parts(count: int) -> list[slice]:
    return [slice(first, first + GLYPHS_AT_ONCE) for first in range(0, count, GLYPHS_AT_ONCE)]


def _nearest(cores: Floats, references: Floats, selves: Ints) -> tuple[Ints, Floats]:
    def search(part: slice) -> tuple[Ints, Floats]:
        distances, own = 1 - cores[part] @ references.T, selves[part]
        distances[np.flatnonzero(own < len(references)), own[own < len(references)]] = 1
        nearest = distances.argpartition(min(MOST_NEIGHBOURS, len(references)) - 1)[:, :MOST_NEIGHBOURS]
        return nearest, np.take_along_axis(distances, nearest, axis=1)

    neighbours, distances = map(np.concatenate, zip(*map_on_threads(search, _parts(len(cores))), strict=True))
    return neighbours, distances


def _cores(cut: Cutter, widths: Floats, geometry: Geometry, places: Ints) -> Floats:
    """Each glyph without its neighbours, centred on its own ink, blurred, at half the height, and of length 1."""
    count, height, width = (windows := cut(places)).shape
    xs, ys = np.arange(width, dtype=np.float32) + 0.5 - width / 2, np.arange(height, dtype=np.float32) + 0.5
    across = geometry.core(widths[places])
    inside = np.minimum(
        ys - geometry.baseline + ABOVE * geometry.cap_height, geometry.baseline + BELOW * geometry.cap_height - ys
    )
    glyphs = (_gaussian(ys - ys[::2, None] - 0.5) * np.clip(inside / 2, 0, 1)) @ windows.astype(np.float32)
    profiles = np.ones(glyphs.shape[1], np.float32) @ glyphs * across
    shifts = profiles @ xs / np.maximum(profiles.sum(axis=1), 1)
    reach = np.arange(-geometry.pitch / 2 - 0.5, geometry.pitch / 2 + 1, CORE_STEP, dtype=np.float32)
    filters = _gaussian(xs[:, None] - reach - shifts[:, None, None]) * across[:, :, None]
    return unit_rows((glyphs @ filters).reshape(count, len(ys[::2]) * len(reach)))


def _gaussian(offsets: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(-0.5 * (offsets / CORE_BLUR) ** 2, -20)))
