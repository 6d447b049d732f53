"""Models that see one glyph by itself: learnt from glyph sets, and adapted to a hand from transcribed pictures."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from glifo import nn
from glifo.arrays import Array, Ints, Pixels
from glifo.calibration import fit_temperature
from glifo.errors import InputError
from glifo.kernel import Perceptron
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Model, load
from glifo.recognition.windows import Isolated
from glifo.recognition.windows.features import FEATURES
from glifo.teaching.glyph_sets import GlyphSet, read_glyph_set
from glifo.teaching.lessons import merge, thin
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Epoch, Interrupted, Progress
from glifo.teaching.recipes.kernel import Stopped, fit_kernel
from glifo.teaching.recipes.networks import new_network, with_alphabet
from glifo.teaching.recipes.textbook import backpropagate
from glifo.teaching.sources.typefaces import digest, plainness
from glifo.teaching.warping import warp

NETWORK_EPOCHS = 20
NETWORK_RATE = 2e-3
GRADIENT_SCALE = 1 / 50  # gradient features are bytes of about this size
PLAIN_HIDDEN = 64
PLAIN_RATE = 0.02
FEWEST_A_EPOCH = 2000  # a small set is gone through several times an epoch, warped anew each time
CALIBRATION_GLYPHS = 2000
UNSEEN = 1.5  # copies warped this much harder than in learning stand in for other people's glyphs


def teach_glyph_sets(paths: Sequence[Path], start: Model | None, options: TrainingOptions, progress: Progress) -> Model:
    sets = [read_glyph_set(path) for path in paths]
    geometry = start.geometry if start else sets[0].geometry
    assert isinstance(geometry, Isolated)
    new = [_lesson(each, geometry) for each in sets]
    texts = {text for lesson in new for text in lesson.texts}
    if len(texts) == 1 and not start:
        raise InputError(
            f"{paths[0]}: every glyph from {sets[0].places[0]} to {sets[0].places[-1]} has the label {min(texts)!r}; "
            "learning needs two classes or more, and a row's label comes first"
        )
    raw = "signed pixels" if sets[0].signed else "pixels"
    features = start.features if start else raw if options.plain else "gradients"
    return _teach(merge(start.lessons if start else (), new), geometry, features, start, options, progress)


def _lesson(glyphs: GlyphSet, geometry: Isolated) -> Lesson:
    name, key = glyphs.path.resolve().name, digest(glyphs.windows.tobytes())
    return Lesson(name, "glyphs", glyphs.texts, glyphs.windows_for(geometry), key)


def adapt(start: Model, lessons: Sequence[Lesson], options: TrainingOptions, progress: Progress) -> Model:
    """`start`, taught all these pages, in place of any that it was taught before."""
    others = [lesson for lesson in start.lessons if lesson.kind != "page"]
    if others and all(lesson.kind == "built-in" for lesson in others):
        start = load("digits")  # the one way for a corrected transcript to leave no trace of the wrong one
    assert isinstance(start.geometry, Isolated)
    return _teach([*others, *lessons], start.geometry, start.features, start, options, progress)


def _teach(
    lessons: Sequence[Lesson],
    geometry: Isolated,
    features: str,
    start: Model | None,
    options: TrainingOptions,
    progress: Progress,
) -> Model:
    options = replace(options, plain=options.plain or bool(start and start.plain))
    rng, extract = np.random.default_rng(options.seed), FEATURES[features]
    texts = [text if text.strip() else "" for lesson in lessons for text in lesson.texts]
    known = start.alphabet if start else ()
    alphabet = (*known, *sorted(set(texts).difference(known), key=plainness))
    places = {text: place for place, text in enumerate(alphabet)}
    windows, labels = np.concatenate([lesson.windows for lesson in lessons]), np.array([places[text] for text in texts])
    repeats = 1 if options.plain else -(-FEWEST_A_EPOCH // len(labels))

    def variants() -> tuple[Array, Ints]:
        return extract(warp(np.tile(windows, (repeats, 1, 1)), rng)), np.tile(labels, repeats)

    classifier: Perceptron | nn.Network
    if (start.classifier_kind if start else options.wanted_classifier) == "network":
        classifier, finished = _network(extract(windows), labels, variants, alphabet, start, options, progress)
        temperature = _temperature(classifier, extract, windows, labels, rng)
    else:
        saved = start.classifier if start and isinstance(start.classifier, Perceptron) else None
        temperature, finished = 1.0, True
        try:
            more = None if options.plain else variants
            classifier = fit_kernel(extract(windows), labels, options, progress, saved, more)
        except Stopped as stop:
            classifier, finished = stop.perceptron, False
            if len(classifier.classes) < len(alphabet):
                raise KeyboardInterrupt from None
    model = Model(
        alphabet, geometry, classifier, features, temperature, lessons=thin(lessons, rng), plain=options.plain
    )
    if not finished:
        raise Interrupted(model)
    return model


def _network(
    rows: Array,
    labels: Ints,
    variants: Callable[[], tuple[Array, Ints]],
    alphabet: Sequence[str],
    start: Model | None,
    options: TrainingOptions,
    progress: Progress,
) -> tuple[nn.Network, bool]:
    """The network, and whether it finished."""
    epochs = options.epochs or NETWORK_EPOCHS
    if start:
        network = with_alphabet(start, alphabet, options.seed)
    elif options.plain:
        network = new_network(rows.shape[1], len(alphabet), options, PLAIN_HIDDEN, "tanh", "sigmoid")
    else:
        network = new_network(rows.shape[1], len(alphabet), options)
        network.input_scale = GRADIENT_SCALE
    if options.plain:
        options = replace(options, epochs=epochs, learning_rate=options.learning_rate or PLAIN_RATE)
        return network, backpropagate(network, rows, labels, options, np.random.default_rng(options.seed), progress)
    with suppress(KeyboardInterrupt):
        network.fit(
            lambda index: variants() if (epochs - index) % 2 == 0 else (rows, labels),
            epochs=epochs,
            optimizer="sgd" if options.learning_rate else "adam",
            learning_rate=options.learning_rate or NETWORK_RATE,
            seed=options.seed,
            on_epoch=lambda epoch: progress(Epoch(epoch.number, epochs, epoch.loss)),
        )
        return network, True
    return network, False


def _temperature(
    network: nn.Network, extract: Callable[[Pixels], Array], windows: Pixels, labels: Ints, rng: Generator
) -> float:
    tried = rng.integers(len(labels), size=CALIBRATION_GLYPHS)
    return fit_temperature(network.logits(extract(warp(windows[tried], rng, UNSEEN))), labels[tried])
