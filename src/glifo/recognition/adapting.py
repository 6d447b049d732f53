"""A page is evidence about itself: it settles shapes that the model, which never saw this typeface, finds alike.

Three things move a group's scores, each by a bounded amount, so that none overrules clear ink. Its members are one
character, and pool their scores. A class that has a surer group on the page looks like that group, and no other.
And the members' neighbours, taken together, tell a digit from a letter.
"""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.layout.cells import specimens_of
from glifo.layout.windows import Geometry
from glifo.recognition.context import KINDS, learn_context
from glifo.recognition.evidence import Evidence
from glifo.recognition.grouping import Groups, group_shapes, sum_by
from glifo.recognition.model import Model, log_softmax

# All in natural logarithms of odds, and all from trial.
SURE = 3.0
LEAST_SCORE = -14.0  # the model's certainty beyond this is not comparable from one shape to another
OWN_SHARE = 0.35  # of a shape's own scores beside its group's, in case the group is mixed
SURER_BY = 1.0
ALIKE, UNLIKE, UNLIKE_IF_NOISY = 2.5, -4.0, -1.0
UNLIKE_SLOPE = 2.0  # for each multiple of the distance that noise explains
CLEAN = 0.012  # on a page with no more noise than this, even a lone shape is known exactly
STYLE_DISTANCE = 0.006  # colour and position alone make copies of a glyph differ this much
GROUP_CONTEXT, MOST_CONTEXT = 0.7, 7.0
OWN_CONTEXT_ON_GRID, OWN_CONTEXT_OFF_GRID = 0.25, 0.8  # proportional faces may draw I and l identically
TEXT_CONTEXT = 0.8
ROUNDS = 3


def adapt(evidence: Evidence, model: Model) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    shapes = evidence.shapes
    own = evidence.scores[specimens_of(shapes)]
    # Classes that no shape comes near cannot win, and leaving them out makes everything below smaller.
    live = np.flatnonzero(own.max(axis=0) > LEAST_SCORE / 1.5)
    own = np.maximum(own[:, live], LEAST_SCORE)
    if len(live) < 2:
        return evidence
    groups = group_shapes(evidence.windows, own.argmax(axis=1), model.geometry, evidence.widths)
    of_places = groups.of_shapes[shapes]
    pooled = sum_by(own, groups.of_shapes) / groups.sizes[:, None].astype(np.float32)
    members = np.bincount(of_places)

    joined = np.concatenate([[False], (np.diff(evidence.columns) == 1) & (np.diff(evidence.rows) == 0)])
    alphabet = tuple(model.alphabet[index] for index in live)
    context = learn_context(
        alphabet, pooled.argmax(axis=1)[of_places], _odds(pooled)[of_places] > SURE, joined, model.lessons
    )
    by_kind = np.eye(len(KINDS), dtype=np.float32)[context.kinds]
    scores = pooled
    for _ in range(ROUNDS):
        support = context.kind_support((np.exp(log_softmax(scores / 2)) @ by_kind)[of_places])
        company = GROUP_CONTEXT * sum_by(support, of_places) / np.sqrt(members, dtype=np.float32)[:, None]
        company = np.maximum(company - company.max(axis=1, keepdims=True), -MOST_CONTEXT * 1.5)
        scores = pooled + company[:, context.kinds] * (1 if evidence.cell else 0.4)
        scores = scores + _likeness(groups, scores, members)

    placed = (scores[groups.of_shapes] + OWN_SHARE * (own - pooled[groups.of_shapes]))[shapes]
    placed += (OWN_CONTEXT_ON_GRID if evidence.cell else OWN_CONTEXT_OFF_GRID) * support[:, context.kinds]
    unsure = np.flatnonzero(_odds(placed) < 2 * SURE)
    placed[unsure] += TEXT_CONTEXT * context.text_support(placed.argmax(axis=1), unsure)
    adapted = np.minimum(evidence.scores, LEAST_SCORE)
    # What the floor took off goes back on, so that constraints can still tell the unlikely from the impossible.
    adapted[:, live] = log_softmax(placed) + (adapted[:, live] - LEAST_SCORE)
    return replace(evidence, scores=adapted)


def _odds(scores: Floats) -> Floats:
    """How far each row's best score lies above its second best."""
    rest = scores.copy()
    rest[np.arange(len(rest)), rest.argmax(axis=1)] = -np.inf
    return np.asarray(scores.max(axis=1) - rest.max(axis=1))


def _likeness(groups: Groups, scores: Floats, members: Ints) -> Floats:
    """Group × class: up where a surer group of that class looks the same, and down where it does not."""
    odds, classes = _odds(scores), scores.argmax(axis=1)
    likeness = np.zeros_like(scores)
    asking = np.flatnonzero(odds < -LEAST_SCORE - SURE)
    merits = odds + np.log(members)
    witnesses = np.flatnonzero(odds > SURER_BY)
    if not asking.size or not witnesses.size:
        return likeness
    witnesses = witnesses[np.lexsort((-merits[witnesses], classes[witnesses]))]
    ranks = np.arange(len(witnesses)) - np.searchsorted(classes[witnesses], classes[witnesses])
    witnesses, ranks = witnesses[ranks < 6], ranks[ranks < 6]
    explained = STYLE_DISTANCE + groups.noise * (1 / groups.sizes[asking, None] + 1 / groups.sizes[witnesses])
    distances = (1 - groups.cores[asking] @ groups.cores[witnesses].T) / explained
    rivals = classes[asking, None] != classes[witnesses]
    distances[(merits[witnesses] < merits[asking, None] + SURER_BY) & ~(rivals & (odds[witnesses] > SURE))] = np.inf
    starts = np.flatnonzero(ranks == 0)
    nearest = np.minimum.reduceat(distances, starts, axis=1)
    least = np.where((groups.sizes[asking] > 1) | (groups.noise < CLEAN), UNLIKE, UNLIKE_IF_NOISY)[:, None]
    found = np.clip(ALIKE - UNLIKE_SLOPE * (nearest - 1), least, ALIKE)
    likeness[asking[:, None], classes[witnesses[starts]]] = np.where(np.isfinite(nearest), found, 0)
    return likeness
