"""The default recipe: tune a copy of a line network."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from glifo import nn
from glifo.arrays import Floats, Ints
from glifo.blocks import UNKNOWN
from glifo.detection.lines import CAP_HEIGHT, STRIP_HEIGHT
from glifo.nn.graphs.trainer import Minibatch
from glifo.nn.runtime import Session
from glifo.numerics import mean_by, sum_by
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import FEATURE_STEP, LineNetwork, Trait
from glifo.recognition.model import Model
from glifo.synthesis.examples.rows import UNTAUGHT, cut_rows
from glifo.synthesis.examples.specimens import LARGE_ALPHABET
from glifo.synthesis.randomness import Random
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Epoch, Progress
from glifo.teaching.recipes.alphabet import Alphabet, classes_of
from glifo.teaching.recipes.curriculum import Curriculum
from glifo.teaching.recipes.networks import EPOCHS, WARMUP, discriminant, imprint
from glifo.teaching.strips import features_of

ROW_WIDTH, ROWS_A_BATCH = 256, 6
STRIPS_AT_ONCE = 2000  # bounds the memory of their rows
FAMILIAR_SHARE = 0.5  # of the taught glyphs: a network that names so many already has the features for the rest
USUAL_STEPS, MAX_RATE_BOOST = 300, 2  # a shorter run raises the learning rate, by at most this factor
MAX_TUNING_UPDATE = 0.4  # clips plain gradient descent, which would wreck the features at a textbook rate
FITTED_A_CLASS = 8  # examples from which a new head starts
RULED_OUT = 1e-3  # a character whose examples get less of a chance names a new shape, and starts afresh
BLANKS_A_ROW = 10
# The weights of the loss's terms, against 1 for a glyph's name.
CENTRE_WEIGHT, BLANK_WEIGHT, LENGTH_WEIGHT = 0.15, 0.4, 0.4
ODDS_WEIGHTS = np.array([1, 0.1, 0.1], np.float32)  # for the traits before Trait.LEFT
NEGLIGIBLE_LENGTH = 0.02  # cap heights: a length that is off by less pulls less


class _Depth(NamedTuple):
    frozen_rows: int
    """The nodes stay as they are until no more than so many of the strip's rows are left."""
    rate: float


SHALLOW, DEEP = _Depth(1, 6e-4), _Depth(4, 2e-3)  # the second takes twice as long


def tune_line_network(
    start: Model, curriculum: Curriculum, alphabet: Alphabet, options: TrainingOptions, rng: Random, progress: Progress
) -> tuple[LineNetwork, bool]:
    """The network, and whether it finished. The default number of epochs goes through the curriculum once."""
    network, recognised = _with_outputs(start, curriculum, alphabet, options.seed)
    depth, shapes = SHALLOW if recognised > FAMILIAR_SHARE else DEEP, network.graph.shapes(STRIP_HEIGHT, ROW_WIDTH)
    frozen, learning = network.graph.split(next(name for name in shapes if shapes[name][0] <= depth.frozen_rows))
    epochs = options.epochs or EPOCHS
    steps = sum(strip.width for strip in curriculum.strips) // (ROW_WIDTH * ROWS_A_BATCH * min(epochs, EPOCHS)) + 1
    settings = nn.Settings(
        epochs=epochs,
        optimizer="sgd" if options.learning_rate else "adam",
        learning_rate=options.learning_rate
        or depth.rate * min(max(USUAL_STEPS / (epochs * steps), 1) ** 0.5, MAX_RATE_BOOST),
        max_gradient_norm=options.learning_rate and MAX_TUNING_UPDATE / options.learning_rate,
        warmup=WARMUP,
        seed=options.seed,
    )
    heads = {"names": network.names, "traits": network.traits}
    trainer = nn.GraphTrainer(
        learning, partial(_loss, network, curriculum.priors, rng.arrays()), settings, networks=heads
    )
    batches = _batches(curriculum, frozen, rng)
    with suppress(KeyboardInterrupt):
        trainer.fit(
            lambda _: list(islice(batches, steps)),
            on_epoch=lambda epoch: progress(Epoch(epoch.number, epochs, epoch.loss)),
        )
        if _is_new_script(start, alphabet):
            # Descent sees each of so many classes too seldom to settle it. The two together err a quarter as often.
            fitted = _new_names(network, curriculum, len(alphabet.outputs), curriculum.strips)
            network.names.parameters[:] = network.names.parameters / 2 + fitted.parameters
        return network, True
    return network, False


def _with_outputs(start: Model, curriculum: Curriculum, alphabet: Alphabet, seed: int) -> tuple[LineNetwork, float]:
    """A copy of the model's network for this alphabet, and the share of the taught glyphs that it knew."""
    old, whole = start.locator, Strip.joined(curriculum.sample)
    known = classes_of(start.alphabet[: old.names.output_size])
    features, texts = features_of(curriculum.sample, old)[whole.legible], whole.texts[whole.legible].tolist()
    names = old.names.with_outputs([known.get(text) for text in alphabet.outputs], seed=seed)
    fresh = np.flatnonzero([text not in known for text in alphabet.outputs])
    if _is_new_script(start, alphabet):
        counts = np.cumsum([len(strip.texts) for strip in curriculum.strips])
        some = curriculum.strips[: np.searchsorted(counts, FITTED_A_CLASS * len(alphabet.outputs)) + 1]
        names = _new_names(old, curriculum, len(alphabet.outputs), some)
    else:
        labels = np.array([curriculum.classes[text] for text in texts])
        chances = mean_by(names.predict(features)[np.arange(len(labels)), labels], labels.clip(0))
        renamed = np.setdiff1d(np.flatnonzero(chances < RULED_OUT), (0, alphabet.classes[UNKNOWN]))
        imprint(names, np.union1d(fresh, renamed), features, labels)
    recognised = np.mean(old.names.logits(features).argmax(axis=1) == [known.get(text, -1) for text in texts])
    graph = old.graph.copy()
    graph.ranges = {}  # tuning moves its values out of them, and a taught model is to be exact before it is quick
    return LineNetwork(graph, names, old.traits.copy()), float(recognised)


def _is_new_script(start: Model, alphabet: Alphabet) -> bool:
    return len(set(alphabet.outputs).difference(start.alphabet)) > max(start.locator.names.output_size, LARGE_ALPHABET)


def _new_names(network: LineNetwork, curriculum: Curriculum, classes: int, strips: list[Strip]) -> nn.Network:
    """The old hidden layer has learnt to ignore what tells the glyphs of a large new script apart."""
    whole = Strip.joined(strips)
    labels = np.where(whole.legible, [curriculum.classes[text] for text in whole.texts.tolist()], UNTAUGHT)
    edges = [
        replace(s, centres=s.centres + s.traits[:, Trait.ADVANCE] * CAP_HEIGHT / 2) for s in strips[::FITTED_A_CLASS]
    ]
    rows = np.vstack([features_of(strips, network)[labels >= 0], features_of(edges, network)])
    return discriminant(rows, np.pad(labels[labels >= 0], (0, sum(len(each.texts) for each in edges))), classes)


def _batches(curriculum: Curriculum, frozen: nn.Graph, rng: Random) -> Iterator[Minibatch]:
    session, strips = Session(frozen), curriculum.strips
    while True:
        for first in range(0, len(strips), STRIPS_AT_ONCE):
            some = strips[first : first + STRIPS_AT_ONCE]
            if not any(len(strip.texts) for strip in some):
                continue
            levels, by_column, by_glyph = cut_rows(some, curriculum.classes, ROW_WIDTH, rng)
            for rows in np.array_split(rng.arrays().permutation(len(levels)), -(-len(levels) // ROWS_A_BATCH)):
                (inputs,) = session.predict(levels[rows, ..., None]).values()
                yield inputs, (by_column[rows], by_glyph[rows])


def _loss(
    network: LineNetwork, priors: Floats, rng: Generator, outputs: Mapping[str, Floats], targets: tuple[Floats, Floats]
) -> tuple[float, dict[str, Floats]]:
    """Of the centres along each row, of the names at its glyphs and between them, and of its glyphs' traits."""
    (peaks, counted, blank), by_glyph = np.moveaxis(targets[0], 2, 0), targets[1]
    centres = outputs["centres"].reshape(peaks.shape)
    total, at_centres = nn.logistic(centres, peaks, CENTRE_WEIGHT * counted)

    rows, places = np.nonzero(by_glyph[..., 0])
    glyphs, count = by_glyph[rows, places], len(rows)
    classes, xs, traits = glyphs[:, 0].astype(int), glyphs[:, 1], glyphs[:, 2:]
    # A peak or a grid is a little off the centre, and the false peaks are the blanks that matter most.
    jitters = rng.standard_normal(count).clip(-2.5, 2.5) * (traits[:, Trait.ADVANCE] * CAP_HEIGHT * 0.06).clip(0.3, 1.5)
    traits[:, [Trait.LEFT, Trait.RIGHT]] -= jitters[:, None] / CAP_HEIGHT
    priorities = np.where(blank > 0, np.maximum(centres, -4) + rng.gumbel(size=centres.shape), -np.inf)
    asked = priorities > np.sort(priorities)[:, -BLANKS_A_ROW - 1, None]
    for side in (-1, 1):  # a grid also asks about the empty cell beside a glyph
        beside = (xs + jitters + side * traits[:, Trait.ADVANCE] * CAP_HEIGHT).clip(0, ROW_WIDTH - 1).astype(int)
        asked[rows, beside] |= blank[rows, beside] > 0
    blank_rows, blank_xs = np.nonzero(asked)
    upright = 1 - traits[:, Trait.UPSIDE_DOWN]
    gradients = {"centres": at_centres.reshape(outputs["centres"].shape)}
    if not (upright.any() and len(blank_rows)):
        return total, gradients

    features = outputs["features"]
    between = _Interpolation(features, np.append(rows, blank_rows), np.append(xs + jitters, blank_xs + 0.5))
    named = network.names.backpropagate(between.values[:count], classes, sample_weight=upright)
    measured = network.traits.backpropagate(between.values[:count], traits, _traits_loss)
    # Blanks must win against the priors too, or a rule would be read as a row of letters that the pages lack.
    network.names.layers[-1].bias[:] += priors
    blanked = network.names.backpropagate(between.values[count:], np.zeros_like(blank_rows))
    network.names.layers[-1].bias[:] -= priors
    return total + named.loss + measured.loss + BLANK_WEIGHT * blanked.loss, gradients | {
        "features": between.backward(np.vstack([named.inputs + measured.inputs, BLANK_WEIGHT * blanked.inputs])),
        "names": named.parameters + BLANK_WEIGHT * blanked.parameters,
        "traits": measured.parameters,
    }


def _traits_loss(outputs: Floats, targets: Floats) -> tuple[float, Floats]:
    total, at_odds = nn.logistic(outputs[:, : Trait.LEFT], targets[:, : Trait.LEFT], ODDS_WEIGHTS)
    errors = (outputs - targets)[:, Trait.LEFT :] * (1 - targets[:, [Trait.UPSIDE_DOWN]])
    at_lengths = LENGTH_WEIGHT * np.clip(errors / NEGLIGIBLE_LENGTH, -1, 1)
    return total + float(np.vdot(at_lengths, errors)), np.hstack([at_odds, at_lengths])


class _Interpolation:
    """The features at some columns of some rows, and the way back for their gradient."""

    def __init__(self, features: Floats, rows: Ints, columns: Floats) -> None:
        self._shape, flat = features.shape, features.reshape(-1, features.shape[3])
        places = np.clip(columns / FEATURE_STEP - 0.5, 0, features.shape[2] - 1.001)
        self._before = rows * features.shape[2] + places.astype(int)
        self._shares = (places % 1).astype(np.float32)[:, None]
        self.values = flat[self._before] * (1 - self._shares) + flat[self._before + 1] * self._shares

    def backward(self, gradient: Floats) -> Floats:
        parts = np.vstack([gradient * (1 - self._shares), gradient * self._shares])
        sums, flat = sum_by(parts, np.append(self._before, self._before + 1)), np.zeros(self._shape, np.float32)
        flat.reshape(-1, self._shape[3])[: len(sums)] = sums
        return flat
