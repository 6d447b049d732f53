"""Read lines that have no grid: offer the classifier a window wherever a glyph may be, and take the best cover."""

from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.document import UNKNOWN
from glifo.imaging.marks import middles, widths
from glifo.layout.cells import number_alike, specimens_of
from glifo.layout.lines import TextLine, cut_piece
from glifo.layout.windows import NATURAL_PITCH, Geometry, cut_windows
from glifo.recognition.evidence import Evidence
from glifo.recognition.lattice import best_path
from glifo.recognition.model import NOTHING, Model
from glifo.recognition.spacing import columns_of

SETTLED = np.log(0.97)  # a piece this sure to be one whole glyph is neither cut nor joined to another that is
# In tall heights.
WIDEST_SETTLED = 0.85  # a wider piece may be three glyphs with the middle one centred
WIDEST_GLYPH = 1.75
WIDEST_BREAK = 0.35
SAME_GLYPH = 0.25  # windows this close show the same glyph
# Log-probabilities.
HOPELESS = -12.0
BREAK_COST, CUT_COST, PART_COST = 1.0, 0.3, 3.0
LAST_RESORT = 2.5  # for calling ink unknown or dirt, when it might be cut into glyphs
IN_PARTS = frozenset('"“”„«»…')  # each part alone looks much like the whole, a little off centre
FEW_PIECES = 14  # fewer may all be x-height letters or descenders, and mislead as to the line
# Other ways to see such a line: (the baseline's rise, the tall height), both in the tall height first measured.
OTHER_LINES = ((0, 1.36), (0.27, 1), (0.2, 0.8), (0, 0.87))
OTHER_LINE_COST = 0.15


@dataclass(frozen=True)
class _Reader:
    levels: Pixels
    model: Model
    geometry: Geometry
    bias: Floats
    """Added to the scores before the best text is taken: it rules out what cannot or may not be there."""

    def look(self, lines: list[TextLine], boxes: list[Ints]) -> tuple[Pixels, Floats]:
        """The windows centred on each line's boxes, and their scores."""
        baselines, talls = np.repeat([(line.baseline, line.tall) for line in lines], list(map(len, boxes)), axis=0).T
        centres = middles(np.concatenate(boxes))[0]
        windows = cut_windows(self.levels, centres, baselines, NATURAL_PITCH * talls, talls, self.geometry)
        shapes = number_alike(windows)
        return windows, self.model.scores(windows[specimens_of(shapes)])[shapes]

    def best(self, scores: Floats) -> Floats:
        return np.asarray(np.maximum((scores + self.bias).max(axis=1), HOPELESS))


def slide(levels: Pixels, lines: list[TextLine], model: Model, allowed: Mask | None) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    texts = np.array(model.alphabet)
    bias = np.where(texts == NOTHING, -np.inf, 0.0 if allowed is None else np.where(allowed, 0, -PART_COST))
    bias -= LAST_RESORT * np.isin(texts, (UNKNOWN, " "))
    reader = _Reader(levels, model, model.geometry, bias.astype(np.float32))
    lines, windows, scores = _settle(reader, lines)
    sure = reader.best(scores) > SETTLED
    sure &= ~np.isin(texts, list(IN_PARTS))[scores.argmax(axis=1)]
    ends = np.cumsum([len(line.pieces) for line in lines])
    offers = [
        _offer(levels, line, flags, start)
        for line, flags, start in zip(lines, np.split(sure, ends[:-1]), [0, *ends], strict=False)
    ]
    unseen = [offer.boxes[offer.seen < 0] for offer in offers]
    seen = np.concatenate([offer.seen for offer in offers])
    if (seen < 0).any():
        seen[seen < 0] = len(windows) + np.arange(np.count_nonzero(seen < 0))
        windows, scores = (
            np.concatenate(pair) for pair in zip((windows, scores), reader.look(lines, unseen), strict=True)
        )
    chosen, boxes = [], []
    for line, offer, views in zip(
        lines, offers, np.split(seen, np.cumsum([len(offer.seen) for offer in offers])[:-1]), strict=True
    ):
        path = best_path(offer.starts, offer.ends, _gains(reader, offer, scores[views], line.tall))
        path = path[texts[(scores[views[path]] + bias).argmax(axis=1)] != " "]
        chosen.append(views[path])
        boxes.append(offer.boxes[path])
    places = np.concatenate(chosen)
    rows = np.repeat([line.number for line in lines], list(map(len, chosen)))
    talls = np.repeat([line.tall for line in lines], list(map(len, chosen)))
    found = np.concatenate(boxes)
    columns = columns_of(found, rows, talls, (scores[places] + bias).argmax(axis=1), model)
    return Evidence(
        model.alphabet,
        scores[places],
        found,
        rows,
        columns,
        np.arange(len(places)),
        windows[places],
        None,
        widths(found) / (NATURAL_PITCH * talls) * model.geometry.pitch,
    )


def _settle(reader: _Reader, lines: list[TextLine]) -> tuple[list[TextLine], Pixels, Floats]:
    """The lines as they read best, with the window and the scores of each of their pieces."""
    pieces = [line.pieces for line in lines]
    windows, scores = reader.look(lines, pieces)
    merit = reader.best(scores).mean()
    if len(windows) < FEW_PIECES and merit < SETTLED:
        measured, merit = lines, merit + OTHER_LINE_COST
        for rise, scale in OTHER_LINES:
            others = [
                replace(line, baseline=line.baseline - rise * line.tall, tall=scale * line.tall) for line in measured
            ]
            other_windows, other_scores = reader.look(others, pieces)
            if (other_merit := reader.best(other_scores).mean()) > merit:
                lines, windows, scores, merit = others, other_windows, other_scores, other_merit
    return lines, windows, scores


@dataclass(frozen=True)
class _Offer:
    """A line's candidate glyphs: runs of slices, from slice `starts[i]` up to slice `ends[i]`."""

    starts: Ints
    ends: Ints
    boxes: Ints
    costs: Floats
    """For joining separate marks, or for cutting through one."""
    seen: Ints
    """The piece whose window serves, or -1."""


def _offer(levels: Pixels, line: TextLine, sure: Mask, first_piece: int) -> _Offer:
    slices: list[tuple[list[int], int]] = []
    narrow = widths(line.pieces) <= WIDEST_SETTLED * line.tall
    for index, (piece, whole) in enumerate(zip(line.pieces, sure & narrow, strict=True)):
        slices += [
            (box, index) for box in ([piece.tolist()] if whole else cut_piece(levels, piece, line.tall).tolist())
        ]
    owners = [-1, *(owner for _, owner in slices), -1]
    spans = []
    for start, (box, first) in enumerate(slices):
        (left, top, right, bottom), doubted = box, False
        for end, (box, last) in enumerate(slices[start : start + 8], start + 1):
            doubted |= not sure[last]
            if end > start + 1:
                if box[2] - left > WIDEST_GLYPH * line.tall or box[0] - right > WIDEST_BREAK * line.tall:
                    break
                if last != first and (not doubted or (sure[last] and sure[first])):
                    continue
            left, top, right, bottom = min(left, box[0]), min(top, box[1]), max(right, box[2]), max(bottom, box[3])
            cuts = (owners[start] == first) + (owners[end + 1] == last)
            seen = first_piece + first if first == last and not cuts else -1
            spans.append((start, end, left, top, right, bottom, last - first, cuts, seen))
    table = np.array(spans)
    return _Offer(table[:, 0], table[:, 1], table[:, 2:6], table[:, 6:8] @ (BREAK_COST, CUT_COST / 2), table[:, 8])


def _gains(reader: _Reader, offer: _Offer, scores: Floats, tall: float) -> Floats:
    """How likely each candidate is one glyph: its own best score, and no other glyph centred within it."""
    best = reader.best(scores)
    in_parts = np.isin(reader.model.alphabet, list(IN_PARTS))[scores.argmax(axis=1)]
    joined = offer.costs >= BREAK_COST
    gains = best - np.where(in_parts, np.where(joined, 0, PART_COST), offer.costs)
    long = np.flatnonzero(offer.ends - offer.starts > 1)
    centres = middles(offer.boxes)[0]
    within = (offer.starts >= offer.starts[long, None]) & (offer.ends <= offer.ends[long, None])
    rivals = within & (abs(centres - centres[long, None]) > SAME_GLYPH * tall) & ~in_parts[long, None]
    absent = np.log1p(-np.minimum(np.exp(best), 0.995))
    gains[long] += np.where(rivals, absent, 0).min(axis=1, initial=0)
    return np.asarray(gains)
