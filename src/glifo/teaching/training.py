"""`glifo.train`: from sources of any kind to a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from glifo import nn
from glifo.errors import InputError, UsageError
from glifo.files import StrPath
from glifo.layout.windows import Geometry, Isolated
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Model, load
from glifo.teaching.lessons import choose_texts, draw_lesson, listed, merge, thin
from glifo.teaching.options import Options
from glifo.teaching.progress import Interrupted, Note, Progress, quietly
from glifo.teaching.recipes import Outcome, alphabet_of, teach_lessons, tiles_of, with_bearings
from glifo.teaching.rereading import lessons_of_pages
from glifo.teaching.sources import Source, Sources, gather
from glifo.teaching.textbook import teach_plainly
from glifo.teaching.tuning import is_dense
from glifo.teaching.typefaces import Typeface, cell_windows

# How many examples the network sees. Time goes with them, at about 10,000 a second.
EXAMPLES = {"sheet": 16_000, "font": 40_000, "page": 40_000}
EXAMPLES_A_CLASS = 100  # for large alphabets
DRAFT_EXAMPLES = 10_000  # for a model that only has to find the glyphs of the pages


def train(
    *sources: Source, start: Model | StrPath | None = None, progress: Progress = quietly, **options: Any
) -> Model:
    """Learn from sheets, fonts, transcribed pages or sets of labelled glyphs. `options` are the fields of `Options`.

    Teaching goes on from `start`, which is left as it is. Ctrl-C raises `Interrupted`, which holds the model so far.
    """
    settings = Options(**options)
    if not sources:
        raise UsageError("there is nothing to learn from; give a sheet, a font, transcribed pages or a set of glyphs")
    earlier = None if start is None or (model := load(start)) is load("print") else model
    if earlier:
        _refuse_contradictions(earlier, settings)
    found = gather(sources, progress)
    rng = np.random.default_rng(settings.seed)
    if found.glyph_sets or (earlier and isinstance(earlier.geometry, Isolated)):
        return _teach_isolated(found, earlier, settings, rng, progress)
    usual = load("print").characters
    taught = [(face, choose_texts(face, settings.charset, usual, progress)) for face in found.typefaces]
    if settings.plain or (earlier and earlier.plain):
        if found.transcribed or found.lessons:
            raise UsageError("a plain model learns cells, not pages; teach another model, without --plain")
        outcome = teach_plainly(taught, earlier, settings, progress)
    else:
        outcome = _teach_print(found, taught, earlier, settings, rng, progress)
    if not outcome.finished:
        raise Interrupted(outcome.model)
    _report_misreadings(outcome.model, taught, progress)
    return outcome.model


def _teach_print(
    found: Sources,
    taught: list[tuple[Typeface, list[str]]],
    start: Model | None,
    options: Options,
    rng: Generator,
    progress: Progress,
) -> Outcome:
    base = load("print")
    assert isinstance(base.geometry, Geometry)
    if start and start.geometry != base.geometry:
        raise UsageError("the saved model sees other windows than this release teaches with; add --fresh")
    drawn = [text for _, texts in taught for text in texts]
    count = max([EXAMPLES[face.kind] for face, _ in taught] or [EXAMPLES["page"]]) + EXAMPLES_A_CLASS * max(
        len(set(drawn)) - len(base.alphabet), 0
    )
    new = [draw_lesson(face, texts, base.geometry, count // len(taught), rng, progress) for face, texts in taught]
    known = merge(start.lessons if start else (), [*new, *_checked(found.lessons, base)])

    def learn(lessons: Sequence[Lesson], count: int, options: Options, progress: Progress) -> Outcome:
        alphabet = alphabet_of(lessons, drawn, start, options.charset)
        model, finished = teach_lessons(lessons, alphabet, count, start, options, rng, progress)
        return Outcome(replace(with_bearings(model, taught), tiles=tiles_of(taught, start, alphabet)), finished)

    def draft(pages: Sequence[Lesson]) -> Model:
        model, finished = learn(merge(known, pages), DRAFT_EXAMPLES, Options(seed=options.seed), quietly)
        if not finished:
            raise KeyboardInterrupt
        return model

    if found.transcribed:
        known = merge(known, lessons_of_pages(found, start or base, base, draft, rng, progress))
    model, finished = learn(known, count, options, progress)
    return Outcome(replace(model, lessons=thin(known, rng)), finished)


def _teach_isolated(found: Sources, start: Model | None, options: Options, rng: Generator, progress: Progress) -> Model:
    from glifo.teaching.isolated import adapt, teach_glyph_sets

    is_print = found.typefaces or (start and not isinstance(start.geometry, Isolated))
    if is_print or (found.glyph_sets and (found.transcribed or found.lessons)):
        raise UsageError("one model cannot learn both print and single glyphs; teach them apart, or add --fresh")
    if found.glyph_sets:
        return teach_glyph_sets(found.glyph_sets, start, options, progress)
    assert start is not None
    known = merge([lesson for lesson in start.lessons if lesson.kind == "page"], _checked(found.lessons, start))

    def draft(pages: Sequence[Lesson]) -> Model:
        try:
            return adapt(start, merge(known, pages), Options(seed=options.seed), quietly)
        except Interrupted:
            raise KeyboardInterrupt from None

    if found.transcribed:
        judge = load("digits") if start.geometry == load("digits").geometry else start
        known = merge(known, lessons_of_pages(found, start, judge, draft, rng, progress))
    return adapt(start, known, options, progress)


def _checked(lessons: list[Lesson], model: Model) -> list[Lesson]:
    for lesson in lessons:
        shape = (len(lesson.texts), model.geometry.height, model.geometry.width)
        if not lesson.texts or lesson.windows.shape != shape or lesson.windows.dtype != np.uint8:
            raise InputError(f"{lesson.source}: a lesson needs a text for each window, and uint8 windows of {shape}")
    return lessons


def _refuse_contradictions(model: Model, options: Options) -> None:
    def refuse(saved: str, option: str) -> None:
        raise UsageError(f"the saved model {saved}, which contradicts {option}; leave that out, or add --fresh")

    if options.wanted_classifier not in (None, model.classifier_kind):
        refuse(f"is a {model.classifier_kind} classifier", f"the options for a {options.wanted_classifier}")
    if options.plain and not model.plain:
        refuse("was taught by the default recipe", "--plain")
    if isinstance(network := model.classifier, nn.Network):
        hidden = tuple(network.sizes[1:-1])
        if options.layers is not None and (options.layers != hidden or not is_dense(network)):
            described = ",".join(map(str, hidden)) if is_dense(network) else "of the built-in model"
            refuse(f"has the hidden layers {described}", "--layers")
        if options.activations is not None and list(options.activations) != network.activations:
            refuse(f"has the activations {','.join(network.activations)}", "--activations")


def _report_misreadings(model: Model, taught: list[tuple[Typeface, list[str]]], progress: Progress) -> None:
    for typeface, texts in taught:
        wrong = misreadings(model, typeface, texts)
        if wrong:
            advice = "try more --epochs, another --learning-rate, or a narrower --charset"
            message = f"the model misreads {len(wrong)} of the glyphs of {typeface.source}: {listed(wrong)}; {advice}"
            progress(Note(message, warning=True))


def misreadings(model: Model, typeface: Typeface, texts: list[str]) -> list[str]:
    """Each text that the model takes for another when it is drawn without wear, as "text→reading"."""
    from glifo.teaching.drawing import draw_windows
    from glifo.teaching.wear import Wear

    assert isinstance(model.geometry, Geometry)
    if typeface.cells:
        shown, windows = list(typeface.cells.texts), cell_windows(typeface.cells, model.geometry)
    else:
        examples = draw_windows(typeface.faces[:1], texts, 8 * len(texts), model.geometry, wear=Wear.NONE)
        shown, windows = [texts[label] for label in examples.labels], examples.windows
    readings = [model.alphabet[best] for best in model.scores(windows).argmax(axis=1)]
    wanted = set(texts)
    pairs = dict.fromkeys(
        pair for pair in zip(shown, readings, strict=True) if pair[0] in wanted and pair[0] != pair[1]
    )
    return [f"{text}→{reading.strip() or 'nothing'}" for text, reading in pairs]
