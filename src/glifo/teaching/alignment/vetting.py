"""Find the slips of a transcript, so that one wrong letter does not poison a class."""

from dataclasses import dataclass, fields

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.blocks import UNKNOWN
from glifo.numerics import log_softmax
from glifo.recognition.model import Model
from glifo.teaching.recipes.alphabet import classes_of

# Distances are between unit vectors; "usual" is a class's median distance from a glyph to its nearest peers.
SOFTNESS = 0.04  # a class that is this much further away than another is e times less likely
LEAST_USUAL = 0.1  # exact copies would make the smallest difference look large
FEWEST_OF_CLASS = 4  # glyphs; a rarer class has the usual distance of all
INLIER_RATIO = 1.5  # times the usual: the glyph could be one of that class
OUTLIER_RATIO = 2.5  # times the usual: it is none of them
NEARER = 0.65  # a rival class must be this much nearer than the glyph's own
RELIABLE = 0.9  # of the transcript: a model that reads this much of it may be believed about the rest
SURE_LABEL = 0.9
LEAST_LABEL_CHANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Vetting:
    """An entry for each place."""

    looks_like: Array
    """What it seems to be where the transcript seems wrong; otherwise empty."""
    supported: Mask
    """The model or the glyph's peers agree with the transcript."""
    agreed: Mask
    """The model does."""
    untested: Mask
    """Neither has an opinion."""
    dirt: Mask
    """Were the transcript to pass over it, that would be because it is no character."""
    familiar: Mask
    """It looks like some character of the transcript."""
    confirmed: Mask
    """The model reads it as that character."""
    like_a_letter: Mask
    """That character is a letter or a digit."""
    wordy: Mask
    """The model is sure that it is a letter or a digit."""

    def __getitem__(self, part: slice) -> "Vetting":
        return Vetting(*(getattr(self, field.name)[part] for field in fields(self)))


def peer_chances(distances: Floats) -> Floats:
    """Place × class: how likely each class is, going by the peers alone."""
    return np.exp(log_softmax(-np.minimum(distances, 2) / SOFTNESS)) * np.isfinite(distances)


def vet(labels: Ints, texts: list[str], distances: Floats, chances: Floats, judge: Model) -> Vetting:
    """Judge each place's label (its place in `texts`, or negative) by its distances to the classes, and by a model."""
    places, labelled = np.arange(len(labels)), labels >= 0
    columns = classes_of(judge.alphabet)
    known = np.array([columns.get(text, -1) for text in texts])[labels]
    reading = np.array(judge.alphabet, object)[chances.argmax(axis=1)]
    is_glyph = np.array([bool(text.strip()) and text != UNKNOWN for text in reading], bool)
    sure = is_glyph & (chances.max(axis=1) > SURE_LABEL)
    agreed = labelled & (known == chances.argmax(axis=1))

    own = np.where(labelled, distances[places, labels], np.inf)
    others = np.where(np.arange(len(texts)) == labels[:, None], np.inf, distances)
    rival, nearest = others.argmin(axis=1), others.min(axis=1)
    rival_texts, usual = np.array(texts, object)[rival], _usual(own, labels, len(texts))
    by_peers = (nearest < np.where(agreed, 1, INLIER_RATIO) * usual[rival]) & (nearest < NEARER * own)
    by_peers &= ~agreed | (np.isfinite(own) & (np.bincount(labels[labelled], minlength=len(texts))[rival] > 1))
    # The same slip made often vouches for itself, but not against the peers and the model together.
    is_rival = sure & (reading == rival_texts) & np.isfinite(own)
    by_peers |= is_rival & (nearest < np.minimum(own, INLIER_RATIO * usual[rival]))
    by_model = (
        sure & (known >= 0) & (chances[places, known] < LEAST_LABEL_CHANCE) & (own > OUTLIER_RATIO * usual[labels])
    )
    by_model &= agreed.sum() > RELIABLE * labelled.sum()

    looks_like = np.where(by_peers, rival_texts, np.where(by_model, reading, ""))
    untested = np.isinf(own) & (~sure | (known < 0))
    blank = np.array([not text.strip() for text in reading], bool)
    familiar = nearest <= INLIER_RATIO * usual[rival]
    dirt = ~familiar & (blank | (~sure & (nearest > OUTLIER_RATIO * usual[rival])))
    wordy = sure & np.array([text.isalnum() for text in reading], bool)
    like_a_letter = familiar & np.array([text.isalnum() for text in texts])[rival]
    confirmed = familiar & (reading == rival_texts)
    supported = agreed | (np.isfinite(own) & (own <= nearest))
    return Vetting(looks_like, supported, agreed, untested, dirt, familiar, confirmed, like_a_letter, wordy)


def _usual(own: Floats, labels: Ints, classes: int) -> Floats:
    measured = np.isfinite(own)
    usual = np.full(classes, np.median(own[measured]) if measured.any() else 0)
    for label in np.flatnonzero(np.bincount(labels[measured], minlength=classes) >= FEWEST_OF_CLASS):
        usual[label] = np.median(own[measured & (labels == label)])
    return np.asarray(np.maximum(usual, LEAST_USUAL))
