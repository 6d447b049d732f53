"""What is checked before teaching, and after it."""

from collections.abc import Iterable
from itertools import islice

from rapidfuzz.distance import Levenshtein

from glifo import nn
from glifo.errors import ContradictionError
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.model import Model, load
from glifo.teaching.alignment.places import find_places
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Note, Progress, listed
from glifo.teaching.recipes.networks import is_dense
from glifo.teaching.sources.drawing import Choice
from glifo.teaching.sources.typefaces import cell_scores, cells_of
from glifo.teaching.transcripts import Page

SAMPLE_PAGES = 6
LEAST_DIGIT_SHARE = 0.7  # of a transcript
POORLY_READ = 0.12  # the print model's error rate
FAR_BETTER = 0.5  # the digits model's errors over the print model's


def is_handwriting(pages: Iterable[Page]) -> bool:
    """Whether the pages hold numbers, and the digits model reads them far better than the print model."""
    sample = [(page.pixels, "".join(page.text.split())) for page in islice(pages, SAMPLE_PAGES)]
    typed = "".join(text for _, text in sample)
    if sum(map(str.isdigit, typed)) <= LEAST_DIGIT_SHARE * len(typed):
        return False

    def errors(model: Model) -> int:
        readings = ((text, find_places(pixels, model).chances.argmax(axis=1)) for pixels, text in sample)
        return sum(
            Levenshtein.distance(text, "".join(model.alphabet[each].strip() for each in best)[: len(text)])
            for text, best in readings
        )

    as_print = errors(load("print"))
    return as_print > POORLY_READ * len(typed) and errors(load("digits")) < FAR_BETTER * as_print


def refuse_contradictions(model: Model, options: TrainingOptions) -> None:
    def refuse(saved: str, option: str) -> None:
        raise ContradictionError(f"the saved model {saved}, which contradicts {option}; leave that out, or add --fresh")

    if options.wanted_classifier not in (None, model.classifier_kind.removeprefix("line ")):
        refuse(f"is a {model.classifier_kind} classifier", f"the options for a {options.wanted_classifier}")
    if options.plain and not model.plain:
        refuse("was taught by the default recipe", "--plain")
    if isinstance(model.classifier, LineNetwork) and (options.layers, options.activations) != (None, None):
        refuse("has the layers of the built-in model", "--activations" if options.layers is None else "--layers")
    if isinstance(network := model.classifier, nn.Network):
        hidden = tuple(network.sizes[1:-1])
        if options.layers is not None and (options.layers != hidden or not is_dense(network)):
            described = ",".join(map(str, hidden)) if is_dense(network) else "of the built-in model"
            refuse(f"has the hidden layers {described}", "--layers")
        if options.activations is not None and list(options.activations) != network.activations:
            refuse(f"has the activations {','.join(network.activations)}", "--activations")


def report_misreadings(model: Model, choices: list[Choice], progress: Progress) -> None:
    for choice in choices:
        source, readings = choice.typeface.source, _misreadings(model, choice)
        wrong, rare = (
            [f"{text}→{reading}" for text, reading in readings if (text in choice.rare) == is_rare]
            for is_rare in (False, True)
        )
        if wrong:
            advice = "try more --epochs, another --learning-rate, or a narrower --charset"
            message = f"the model misreads {len(wrong)} of the glyphs of {source}: {listed(wrong)}; {advice}"
            progress(Note(message, warning=True))
        if rare:
            advice = "name those that you need in --charset, which teaches them as often as ASCII"
            progress(Note(f"{len(rare)} rarer glyphs are misread when they stand alone, as in {rare[0]}; {advice}"))


def _misreadings(model: Model, choice: Choice) -> list[tuple[str, str]]:
    """Each text that the model takes for another when it is drawn alone and without wear, and that other."""
    face, wanted = choice.typeface.faces[0], set(choice.texts)
    if not (cells := choice.typeface.cells):
        # A glyph classifier's window is scaled by the pitch, which such cells lack.
        if not isinstance(model.classifier, LineNetwork) or not (texts := list(filter(face.has, choice.texts))):
            return []
        cells = cells_of(face, texts)
    readings = [model.alphabet[best] for best in cell_scores(cells, model).argmax(axis=1)]
    return [
        (text, reading.strip() or "nothing")
        for text, reading in dict.fromkeys(zip(cells.texts, readings, strict=True))
        if text in wanted and SHAPES.get(text, text) != SHAPES.get(reading, reading)
    ]
