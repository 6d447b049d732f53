"""What is checked before teaching, and after it."""

import numpy as np

from glifo import nn
from glifo.errors import InputError, UsageError
from glifo.layout.windows import Geometry
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Model
from glifo.teaching.drawing import draw_windows
from glifo.teaching.lessons import listed
from glifo.teaching.options import Options
from glifo.teaching.progress import Note, Progress
from glifo.teaching.tuning import is_dense
from glifo.teaching.typefaces import Typeface, cell_windows
from glifo.teaching.wear import Wear

TRIES_A_TEXT = 8  # drawn at random, so that next to none is missed


def checked(lessons: list[Lesson], model: Model) -> list[Lesson]:
    for lesson in lessons:
        shape = (len(lesson.texts), model.geometry.height, model.geometry.width)
        if not lesson.texts or lesson.windows.shape != shape or lesson.windows.dtype != np.uint8:
            raise InputError(f"{lesson.source}: a lesson needs a text for each window, and uint8 windows of {shape}")
    return lessons


def refuse_contradictions(model: Model, options: Options) -> None:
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


def report_misreadings(model: Model, taught: list[tuple[Typeface, list[str]]], progress: Progress) -> None:
    for typeface, texts in taught:
        wrong = _misreadings(model, typeface, texts)
        if wrong:
            advice = "try more --epochs, another --learning-rate, or a narrower --charset"
            message = f"the model misreads {len(wrong)} of the glyphs of {typeface.source}: {listed(wrong)}; {advice}"
            progress(Note(message, warning=True))


def _misreadings(model: Model, typeface: Typeface, texts: list[str]) -> list[str]:
    """Each text that the model takes for another when it is drawn without wear, as "text→reading"."""
    assert isinstance(model.geometry, Geometry)
    if typeface.cells:
        shown, windows = list(typeface.cells.texts), cell_windows(typeface.cells, model.geometry)
    else:
        examples = draw_windows(typeface.faces[:1], texts, TRIES_A_TEXT * len(texts), model.geometry, wear=Wear.NONE)
        shown, windows = [texts[label] for label in examples.labels], examples.windows
    readings = [model.alphabet[best] for best in model.scores(windows).argmax(axis=1)]
    wanted = set(texts)
    pairs = dict.fromkeys(
        pair for pair in zip(shown, readings, strict=True) if pair[0] in wanted and pair[0] != pair[1]
    )
    return [f"{text}→{reading.strip() or 'nothing'}" for text, reading in pairs]
