"""The textbook method: an input for each pixel of a cell, an output for each class, and nothing added."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np
from numpy.random import Generator

from glifo import nn
from glifo.arrays import Floats, Ints, Pixels
from glifo.blocks import UNKNOWN
from glifo.calibration import fit_temperature
from glifo.errors import UsageError
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Classifier, Model
from glifo.recognition.windows import Geometry, Isolated
from glifo.recognition.windows.features import FEATURES
from glifo.recognition.windows.novelty import Novelty, distances
from glifo.teaching.lessons import merge
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Epoch, Progress
from glifo.teaching.recipes.alphabet import tiles_of
from glifo.teaching.recipes.augmentation import augment_windows
from glifo.teaching.recipes.kernel import fit_perceptron, wants_kernel
from glifo.teaching.recipes.networks import new_network, with_alphabet
from glifo.teaching.sources.drawing import Choice
from glifo.teaching.sources.typefaces import Typeface, cell_windows, plainness

INPUTS = "balanced pixels"
TEXTBOOK_UNITS = 200
# No one network suits every textbook rate. Sigmoid outputs need thousands of epochs at 0.01; tanh ones swing at 0.5.
SLOW_RATE = 0.05
GAINS = {"relu": 4.0, "sigmoid": 20.0, "tanh": 8.0}
"""By the first activation: how much inputs grow where sigmoid outputs would otherwise damp every step."""
LEARNING_RATE = 0.4
MAX_EPOCHS = 1000
LEARNT = 0.15  # with no number of epochs given, training ends when no glyph's loss is above this
NOVELTY_RADIUS = 0.75  # of the usual distance from a glyph to the nearest of another class
LEAST_REACH = 0.15
CALIBRATION_WINDOWS = 1000


def teach_plainly(
    choices: Sequence[Choice], start: Model | None, options: TrainingOptions, progress: Progress
) -> tuple[Model, bool]:
    """Learn the chosen cells and those that `start` learnt. Also tells whether it finished."""
    rng = np.random.default_rng(options.seed)
    geometry = start.geometry if start else _geometry_of(choices[0].typeface)
    new = [_lesson(choice, geometry, options) for choice in choices]
    lessons = merge(start.lessons if start else (), new)
    windows = np.concatenate([lesson.windows for lesson in lessons])
    texts = tuple(text for lesson in lessons for text in lesson.texts)
    alphabet = tuple(sorted(set(texts), key=plainness))
    labels = np.array([alphabet.index(text) for text in texts])
    rows = FEATURES[INPUTS](windows)
    classifier: Classifier
    if wants_kernel(start, options):
        classifier, finished = fit_perceptron(rows, labels, alphabet, start, replace(options, plain=True), progress)
    else:
        if start:
            classifier = with_alphabet(start, alphabet, options.seed)
        else:
            classifier = _new_network(rows.shape[1], len(alphabet), options)
        finished = backpropagate(classifier, rows, labels, options, rng, progress)
    tried = np.resize(np.arange(len(labels)), max(CALIBRATION_WINDOWS, len(labels)))
    worn = np.concatenate([windows, augment_windows(windows[tried], rng)])
    temperature = fit_temperature(classifier.logits(FEATURES[INPUTS](worn)), np.concatenate([labels, labels[tried]]))
    alphabet = (*alphabet, UNKNOWN)
    tiles = tiles_of(choices, start, {text: place for place, text in enumerate(alphabet)})
    novelty = _fit_novelty(windows, labels)
    model = Model(alphabet, geometry, classifier, INPUTS, temperature, novelty, tiles, tuple(lessons), plain=True)
    return model, finished


def _geometry_of(typeface: Typeface) -> Geometry:
    if (cells := typeface.cells) is None:
        raise UsageError(f"{typeface.source}: has no fixed cells, which a plain model needs; leave out --plain")
    _, height, width = cells.pixels.shape
    return Geometry(width, height, width, cells.baseline, cells.cap_height)


def _lesson(choice: Choice, geometry: Geometry | Isolated, options: TrainingOptions) -> Lesson:
    typeface, wanted, _ = choice
    own, cells = _geometry_of(typeface), typeface.cells
    assert cells is not None
    if (own.width, own.height) != (geometry.width, geometry.height):
        raise UsageError(
            f"{typeface.source}: its cells are {own.width}×{own.height}, and the plain model's are "
            f"{geometry.width}×{geometry.height}; add --fresh, or teach another model"
        )
    # A sheet is learnt as it is, with its space and any twins. The unknown has no output: the novelty tells it.
    whole = typeface.kind == "sheet" and options.charset is None
    kept = np.flatnonzero(np.isin(cells.texts, cells.texts if whole else wanted) & (np.array(cells.texts) != UNKNOWN))
    texts, windows = tuple(cells.texts[cell] for cell in kept), cell_windows(cells, geometry)[kept]
    return Lesson(PurePath(typeface.source).name, typeface.kind, texts, windows, choice.key)


def _new_network(inputs: int, outputs: int, options: TrainingOptions) -> nn.Network:
    output = "tanh" if (options.learning_rate or LEARNING_RATE) < SLOW_RATE else "sigmoid"
    network = new_network(inputs, outputs, options, TEXTBOOK_UNITS, "tanh", output)
    if network.activations[-1] in ("sigmoid", "softmax"):
        network.input_scale = GAINS.get(network.activations[0], GAINS["relu"])
    return network


def backpropagate(
    network: nn.Network, rows: Floats, labels: Ints, options: TrainingOptions, rng: Generator, progress: Progress
) -> bool:
    """Train in place; false if Ctrl-C cut it short."""
    targets = np.eye(network.output_size, dtype=np.float32)
    rate, epochs = options.learning_rate or LEARNING_RATE, options.epochs or MAX_EPOCHS
    with suppress(KeyboardInterrupt):
        for number in range(1, epochs + 1):
            losses = [network.train_step(rows[i], targets[labels[i]], rate) for i in rng.permutation(len(rows))]
            progress(Epoch(number, epochs, sum(losses)))
            if options.epochs is None and max(losses) < LEARNT:
                break
        return True
    return False


def _fit_novelty(windows: Pixels, labels: Ints) -> Novelty:
    apart = np.where(labels[:, None] != labels, distances(windows, windows), 1)
    return Novelty(windows, max(NOVELTY_RADIUS * float(np.median(apart.min(axis=1))), LEAST_REACH))
