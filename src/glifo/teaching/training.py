"""`glifo.train`: from sources of any kind to a model."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from glifo.blas import one_blas_thread
from glifo.errors import UsageError
from glifo.files import StrPath
from glifo.nn import Network
from glifo.recognition.lesson import Lesson
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.model import Model, load
from glifo.recognition.windows import Isolated
from glifo.synthesis.randomness import Random
from glifo.teaching.alignment.rereading import lessons_of_pages
from glifo.teaching.checking import is_handwriting, refuse_contradictions, report_misreadings
from glifo.teaching.isolated import adapt, teach_glyph_sets
from glifo.teaching.lessons import merge, thin
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Interrupted, Note, Progress, quietly
from glifo.teaching.recipes.alphabet import alphabet_of, priors, tiles_of
from glifo.teaching.recipes.curriculum import REHEARSAL_SHARE, plan
from glifo.teaching.recipes.glyph_classifier import teach_glyph_classifier
from glifo.teaching.recipes.kernel import wants_kernel
from glifo.teaching.recipes.line_network import tune_line_network
from glifo.teaching.recipes.networks import EPOCHS
from glifo.teaching.recipes.textbook import teach_plainly
from glifo.teaching.sources import LessonSource, Sources, gather
from glifo.teaching.sources.drawing import Choice, choose, draw_lesson

# How many glyphs the classifier sees. Time goes with them.
EXAMPLES = {"sheet": 12_000, "font": 20_000, "page": 28_000}
EXAMPLES_A_CLASS = 48  # for large alphabets
DRAFT_EXAMPLES = 6000  # for a model that only has to find the glyphs of the pages
FEWEST_KERNEL_EXAMPLES, KERNEL_EXAMPLES_A_CLASS = 4800, 50  # its time grows with their square


def train(
    *sources: LessonSource, start: Model | StrPath | None = None, progress: Progress = quietly, **options: Any
) -> Model:
    """Learn from sheets, fonts, transcribed pages or glyph sets. `options` are the fields of `TrainingOptions`.

    Teaching goes on from `start`, which is left as it is. Ctrl-C raises `Interrupted`, which holds the model so far.
    """
    settings = TrainingOptions(**options)
    earlier = None if start is None or (model := load(start)) is load("print") else model
    if earlier:
        refuse_contradictions(earlier, settings)
    found = gather(sources, progress)
    # Only a glyph set has matrices that are worth several threads. Between small ones BLAS's idle threads spin, and on
    # a busy machine each product then waits for one that has lost its core.
    with nullcontext() if found.glyph_sets else one_blas_thread():
        return _teach(found, earlier, start is None, settings, progress)


def _teach(
    found: Sources, earlier: Model | None, may_guess: bool, settings: TrainingOptions, progress: Progress
) -> Model:
    """`may_guess` if the user named no model to start from."""
    rng = Random(settings.seed)
    if may_guess and not found.typefaces and is_handwriting(found.pages()):
        progress(Note("these look handwritten, so teaching builds on the digits model; -m print overrules that"))
        earlier = load("digits")
    if found.glyph_sets or (earlier and isinstance(earlier.geometry, Isolated)):
        return _teach_isolated(found, earlier, settings, rng, progress)
    choices = [choose(typeface, settings.charset, load("print").characters, progress) for typeface in found.typefaces]
    if settings.plain or (earlier and earlier.plain):
        if found.transcribed:
            raise UsageError("a plain model learns cells, not pages; teach another model, without --plain")
        model, finished = teach_plainly(choices, earlier, settings, progress)
    else:
        model, finished = _teach_print(found, choices, earlier, settings, rng, progress)
    if not finished:
        raise Interrupted(model)
    report_misreadings(model, choices, progress)
    return model


def _teach_print(
    found: Sources,
    choices: list[Choice],
    start: Model | None,
    options: TrainingOptions,
    rng: Random,
    progress: Progress,
) -> tuple[Model, bool]:
    """The model, and whether it finished."""
    base, drawn = load("print"), [text for choice in choices for text in choice.texts]
    count = _examples(found, len(set(drawn)), start, options)
    new = [draw_lesson(each, round(count * (1 - REHEARSAL_SHARE) / len(choices)), rng, progress) for each in choices]
    lessons = merge(start.lessons if start else (), new)
    origin = start if start and isinstance(start.classifier, LineNetwork) else base
    is_line_network = origin is start or not (start or options.wants_glyph_classifier)

    def tuned(
        lessons: Sequence[Lesson], count: int, options: TrainingOptions, progress: Progress
    ) -> tuple[Model, bool]:
        alphabet = alphabet_of(lessons, drawn, start, options.charset)
        curriculum = plan(lessons, alphabet, count, rng)
        network, finished = tune_line_network(origin, curriculum, alphabet, options, rng, progress)
        return Model(alphabet.texts, base.geometry, network), finished

    def draft(pages: Sequence[Lesson]) -> Model:
        nonlocal origin  # what a draft has learnt need not be learnt again
        origin, finished = tuned(merge(lessons, pages), DRAFT_EXAMPLES, TrainingOptions(seed=options.seed), quietly)
        if not finished:
            raise KeyboardInterrupt
        return origin

    if found.transcribed:
        lessons = merge(lessons, lessons_of_pages(found, start or base, base, draft, rng.arrays(), progress))
    alphabet = alphabet_of(lessons, drawn, start, options.charset)
    if is_line_network:
        model, finished = tuned(lessons, count, options, progress)
    else:
        curriculum = plan(lessons, alphabet, count, rng)
        model, finished = teach_glyph_classifier(start, lessons, curriculum, alphabet, count, options, rng, progress)
    names = model.classifier.names if isinstance(model.classifier, LineNetwork) else model.classifier
    if isinstance(names, Network):
        names.layers[-1].bias[:] += priors(alphabet, lessons) * model.temperature
    return replace(
        model, tiles=tiles_of(choices, start, alphabet.classes), lessons=thin(lessons, rng.arrays())
    ), finished


def _examples(found: Sources, classes: int, start: Model | None, options: TrainingOptions) -> int:
    kinds = [typeface.kind for typeface in found.typefaces] + ["page"] * bool(found.transcribed)
    count = max(EXAMPLES[kind] for kind in kinds) + EXAMPLES_A_CLASS * max(classes - len(load("print").alphabet), 0)
    if wants_kernel(start, options):
        classes = max(classes, len(start.alphabet) if start else 0) or len(load("print").alphabet)
        return min(count, FEWEST_KERNEL_EXAMPLES + KERNEL_EXAMPLES_A_CLASS * classes)
    return count * min(options.epochs or EPOCHS, EPOCHS) // EPOCHS


def _teach_isolated(
    found: Sources, start: Model | None, options: TrainingOptions, rng: Random, progress: Progress
) -> Model:
    is_print = found.typefaces or (start and not isinstance(start.geometry, Isolated))
    if is_print or (found.glyph_sets and found.transcribed):
        raise UsageError("one model cannot learn both print and single glyphs; teach them apart, or add --fresh")
    if found.glyph_sets:
        return teach_glyph_sets(found.glyph_sets, start, options, progress)
    assert start is not None
    known = [lesson for lesson in start.lessons if lesson.kind == "page"]

    def draft(pages: Sequence[Lesson]) -> Model:
        try:
            return adapt(start, merge(known, pages), TrainingOptions(seed=options.seed), quietly)
        except Interrupted:
            raise KeyboardInterrupt from None

    if found.transcribed:
        judge = load("digits") if start.geometry == load("digits").geometry else start
        known = merge(known, lessons_of_pages(found, start, judge, draft, rng.arrays(), progress))
    return adapt(start, known, options, progress)
