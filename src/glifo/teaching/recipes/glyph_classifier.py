"""Glyph classifiers of print: a network or a kernel perceptron that sees one window at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from glifo import nn
from glifo.arrays import Floats, Ints, Pixels
from glifo.calibration import fit_temperature
from glifo.detection.lines import CAP_HEIGHT
from glifo.recognition.lesson import Lesson, Strip
from glifo.recognition.line_network import Trait
from glifo.recognition.model import Classifier, Model
from glifo.recognition.windows import PRINT, Geometry, Isolated
from glifo.recognition.windows.features import pixels
from glifo.synthesis.randomness import Random
from glifo.teaching.lessons import groups, ranks
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Epoch, Progress
from glifo.teaching.recipes.alphabet import Alphabet
from glifo.teaching.recipes.augmentation import augment_windows
from glifo.teaching.recipes.curriculum import REHEARSAL_SHARE, Curriculum
from glifo.teaching.recipes.kernel import fit_perceptron, wants_kernel
from glifo.teaching.recipes.networks import EPOCHS, WARMUP, imprint, is_dense, new_network, with_alphabet
from glifo.teaching.strips import windows_in

HELD_OUT = 1500  # examples that set the temperature, or a tenth of fewer
CENTRE_SLACK = 0.5  # columns by which a located centre is off
BLANKS_A_GLYPH, BLANK_FROM = 0.3, 0.4  # places that are tried; and how far they must be from a centre, in advances
CLEAN_SHARE = 0.3  # of stored windows are shown as they are, and the rest with more wear
IMPRINTED = 12  # examples a class
WINDOWS_A_BATCH = 64
TUNING_RATE, NEW_RATE = 1.5e-3, 3e-3
DENSE_PASSES = 14  # a new network starts from nothing, and is quick
MAX_UPDATE = 0.7


def teach_glyph_classifier(
    start: Model | None,
    lessons: Sequence[Lesson],
    curriculum: Curriculum,
    alphabet: Alphabet,
    count: int,
    options: TrainingOptions,
    rng: Random,
    progress: Progress,
) -> tuple[Model, bool]:
    """The model, and whether it finished. Lessons of windows get their share of `count` beside the curriculum."""
    geometry, arrays = start.geometry if start else PRINT, rng.arrays()
    parts = [_cut(strip, curriculum.classes, geometry, arrays) for strip in curriculum.strips if len(strip.texts)]
    share = round(count * (1 - REHEARSAL_SHARE) / len(groups(lessons)))
    parts += [_stored(group, curriculum.classes, share, arrays) for group in groups(lessons) if _has_windows(group)]
    windows, labels = map(np.concatenate, zip(*parts, strict=True))
    order = arrays.permutation(np.flatnonzero(labels >= 0))
    held_out, learnt = np.split(order, [min(HELD_OUT, len(order) // 10)])
    classifier: Classifier
    if wants_kernel(start, options):
        rows, outputs = pixels(windows[learnt]), alphabet.outputs
        classifier, finished = fit_perceptron(rows, labels[learnt], outputs, start, options, progress)
    else:
        if start:
            classifier = with_alphabet(start, alphabet.outputs, options.seed)
            shown = learnt[ranks(labels[learnt], arrays) < IMPRINTED]
            fresh = np.flatnonzero(~np.isin(alphabet.outputs, start.alphabet))
            imprint(classifier, fresh, pixels(windows[shown]), labels[shown])
        else:
            classifier = new_network(geometry.width * geometry.height, len(alphabet.outputs), options)
        finished = _tune(classifier, windows[learnt], labels[learnt], options, progress)
    temperature = fit_temperature(classifier.logits(pixels(windows[held_out])), labels[held_out])
    return Model(alphabet.texts, geometry, classifier, "pixels", temperature), finished


def _cut(strip: Strip, classes: dict[str, int], geometry: Geometry | Isolated, rng: Generator) -> tuple[Pixels, Ints]:
    """A window at each legible glyph, and a few where none is centred."""
    labels = np.where(strip.legible, [classes[text] for text in strip.texts.tolist()], -1)
    tried = rng.uniform(0, strip.width, rng.poisson(BLANKS_A_GLYPH * len(labels)))
    distances = abs(tried[:, None] - strip.centres) / np.maximum(strip.traits[:, Trait.ADVANCE] * CAP_HEIGHT, 1)
    is_blank = distances.min(axis=1) > BLANK_FROM
    like = np.append(np.arange(len(labels)), distances.argmin(axis=1)[is_blank])
    centres = np.append(strip.centres + rng.normal(0, CENTRE_SLACK, len(labels)), tried[is_blank])
    places = replace(strip, texts=strip.texts[like], centres=centres, traits=strip.traits[like])
    return windows_in(places, geometry), np.pad(labels, (0, is_blank.sum()))


def _has_windows(lessons: Sequence[Lesson]) -> bool:
    return any(lesson.texts for lesson in lessons)


def _stored(lessons: Sequence[Lesson], classes: dict[str, int], count: int, rng: Generator) -> tuple[Pixels, Ints]:
    """`count` of the lessons' windows. One that comes up again is worn, to make a new one of it."""
    windows = np.concatenate([lesson.windows for lesson in lessons if lesson.texts])
    labels = np.array([classes[text] for lesson in lessons for text in lesson.texts])
    chosen = np.resize(rng.permutation(len(labels)), count)
    repeated = (np.arange(count) >= len(labels)) & (rng.random(count) > CLEAN_SHARE)
    sample = windows[chosen]
    sample[repeated] = augment_windows(sample[repeated], rng)
    return sample, labels[chosen]


def _tune(network: nn.Network, windows: Pixels, labels: Ints, options: TrainingOptions, progress: Progress) -> bool:
    """Train in place; false if Ctrl-C cut it short."""
    epochs, count = options.epochs or EPOCHS, len(labels)
    size = max(count // min(epochs, EPOCHS), 1) * (DENSE_PASSES if is_dense(network) else 1)

    def examples(index: int) -> tuple[Floats, Ints]:
        places = np.arange(index * size, (index + 1) * size) % count
        return pixels(windows[places]), labels[places]

    def report(epoch: nn.Epoch) -> None:
        progress(Epoch(epoch.number, epochs, epoch.loss))

    settings: dict[str, Any] = {"learning_rate": NEW_RATE if is_dense(network) else TUNING_RATE}
    if options.learning_rate is not None:
        settings = {"optimizer": "sgd", "learning_rate": options.learning_rate}
        if is_dense(network):  # as if each example took its own step: the mean of a batch would take too small a one
            rate = options.learning_rate * WINDOWS_A_BATCH
            settings |= {"learning_rate": rate, "max_gradient_norm": MAX_UPDATE / min(rate, WINDOWS_A_BATCH)}
    with suppress(KeyboardInterrupt):
        network.fit(
            examples,
            epochs=epochs,
            batch_size=WINDOWS_A_BATCH,
            warmup=WARMUP,
            seed=options.seed,
            on_epoch=report,
            **settings,
        )
        return True
    return False
