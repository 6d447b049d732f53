"""Glyphs that come cut out and labelled: glyph sets, and the cells of a sheet."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.errors import UsageError
from glifo.evaluation.results import MAX_MISTAKES, Evaluation, Mistake
from glifo.recognition.model import Model
from glifo.recognition.windows import Isolated
from glifo.recognition.windows.isolating import isolate
from glifo.teaching.glyph_sets import GlyphSet
from glifo.teaching.sources.typefaces import Typeface, cell_scores


def evaluate_glyph_set(glyphs: GlyphSet, model: Model) -> Evaluation:
    if not isinstance(model.geometry, Isolated):
        raise UsageError(f"{glyphs.path}: holds single glyphs, and the model reads print; use one learnt from a set")
    scores = model.scores(glyphs.windows_for(model.geometry))
    return _compare(str(glyphs.path), glyphs.places, glyphs.texts, glyphs.windows, scores, model)


def evaluate_sheet(sheet: Typeface, model: Model) -> Evaluation:
    cells = sheet.cells
    assert cells is not None
    if isinstance(model.geometry, Isolated):
        scores = model.scores(np.stack([isolate(cell, model.geometry) for cell in cells.pixels]))
    else:
        scores = cell_scores(cells, model)
    inked = [cell for cell, text in enumerate(cells.texts) if text.strip()]
    places, texts = [f"cell {cell + 1}" for cell in inked], [cells.texts[cell] for cell in inked]
    return _compare(sheet.source, places, texts, cells.pixels[inked], scores[inked], model)


def _compare(
    source: str, places: Sequence[str], truths: Sequence[str], inks: Pixels, scores: Floats, model: Model
) -> Evaluation:
    """Each window is known to hold a glyph, so the classes that stand for none are not asked."""
    best = np.where(model.is_blank, -np.inf, scores).argmax(axis=1)
    reads = [model.alphabet[each] for each in best]
    wrong = [glyph for glyph, (truth, read) in enumerate(zip(truths, reads, strict=True)) if truth != read]
    mistakes = tuple(
        Mistake(source, places[i], truths[i], reads[i], float(np.exp(scores[i, best[i]])), 255 - inks[i])
        for i in wrong[:MAX_MISTAKES]
    )
    return Evaluation(Counter(zip(truths, reads, strict=True)), mistakes)
