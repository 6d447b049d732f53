"""Build the built-in `digits` model: `python -m tools.digits --help`."""

import string
from collections.abc import Iterator
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path

import click
import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.detection.pyramid import Pyramid
from glifo.files import MEGABYTE
from glifo.kernel import Gaussian, Perceptron
from glifo.layout.glyphs import Glyphs
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import NOTHING, Model, model_path_of
from glifo.recognition.naming.voting import OTHER, SIGNS
from glifo.recognition.windows.gradients import gradients
from glifo.recognition.windows.isolating import DIGIT_WINDOW, isolated
from glifo.synthesis.assets import Assets
from glifo.synthesis.examples.strips import sides
from glifo.synthesis.handwriting import handwriting
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from tools.alphabet import CHARACTERS
from tools.assets import written_digits
from tools.assets.catalogue import open_families

ALPHABET = (NOTHING, OTHER, *string.digits, *SIGNS)
"""The line network alone speaks for the first and for the signs."""
NO_DIGITS = frozenset("ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy#%&@$€£+=÷×?")  # no letter that passes for a digit
EXAMPLES = 90_000
TRIALS_AN_EXAMPLE = 0.03  # more examples, which calibrate and check
SMALLEST_CAPS = 13  # pixels; smaller writing is so blurred that it teaches little
BOX_ERROR, SIZE_ERROR = 0.06, 0.06  # the line network's standard deviations, in cap heights
SUPPORT_VECTORS = 9000
HARDNESS = 1.0  # soft, since some examples are ambiguous, and since small weights lose least in the projection
REPLAYED = 60  # examples of each class that the model keeps, so that teaching it a hand forgets nothing


def build(assets: Assets, examples: int) -> Model:
    """From drawn handwriting, and from the assets's real digits as they are."""
    rng = Random(0)
    windows, labels = _take(assets, examples, rng)
    for text, pictures in assets.digits.items():
        windows, labels = np.vstack([windows, pictures]), np.append(labels, [ALPHABET.index(text)] * len(pictures))
    rows = gradients(windows)
    kernel = Gaussian(1 / float(rows[::10].var(axis=0).sum()))
    perceptron = Perceptron(kernel, hardness=HARDNESS, budget=SUPPORT_VECTORS, memory=2048 * MEGABYTE)
    perceptron.partial_fit(rows, labels, classes=range(len(ALPHABET)))
    perceptron.budget = None  # teaching a hand adds a few vectors, and need not pay for projecting them

    trials = round(TRIALS_AN_EXAMPLE * examples)
    windows, labels = _take(assets, trials, rng)
    perceptron.calibrate(rows := gradients(windows), labels)
    click.echo(f"error on fresh drawings: {np.mean(perceptron.predict(rows) != labels):.2%}", err=True)
    # The pictures that the model keeps follow scripts, so it holds none of MNIST's.
    windows, labels = _take(replace(assets, digits={}, families={}), trials, rng)
    right = perceptron.predict(gradients(windows)) == labels
    kept = np.concatenate([np.flatnonzero(right & (labels == label))[:REPLAYED] for label in np.unique(labels)])
    lesson = Lesson("digits", "built-in", tuple(ALPHABET[label] for label in labels[kept]), windows[kept])
    return Model(ALPHABET, DIGIT_WINDOW, perceptron, "gradients", lessons=(lesson,))


def _take(assets: Assets, count: int, rng: Random) -> tuple[Pixels, Ints]:
    windows, labels = zip(*islice(_examples(assets, rng), count), strict=True)
    return np.array(windows), np.array(labels)


def _examples(assets: Assets, rng: Random) -> Iterator[tuple[Pixels, int]]:
    """Windows as reading cuts them, each with its place in the alphabet."""
    while True:
        scene = handwriting(assets, rng)
        if len(scene.labels) and scene.cap_height >= SMALLEST_CAPS:
            windows, _ = isolated(Pyramid(scene.grey), _located(scene, rng), DIGIT_WINDOW)
            for window, text in zip(windows, scene.labels["text"].tolist(), strict=True):
                if window.any() and (text in NO_DIGITS or text in set(string.digits)):
                    yield window, ALPHABET.index(OTHER if text in NO_DIGITS else text)


def _located(scene: Scene, rng: Random) -> Glyphs:
    """The scene's glyphs, with the errors that the line network makes."""
    cells, boxes, arrays = sides(scene, "cell"), sides(scene, "box"), rng.arrays()
    downs = (cells[:, 3] - cells[:, 1]) * np.exp(arrays.normal(0, SIZE_ERROR, len(cells)))
    bounds = np.column_stack([boxes[:, 0].real, boxes[:, 1].imag, boxes[:, 2].real, boxes[:, 3].imag])
    bounds += arrays.normal(0, BOX_ERROR, bounds.shape) * abs(downs)[:, None]
    known = {
        "centres": cells.mean(axis=1),
        "downs": downs,
        "boxes": bounds,
        "light": scene.labels["light"],
        "strips": np.cumsum(scene.labels["spaced"]),
    }
    return Glyphs(**{field.name: np.ones(len(cells)) for field in fields(Glyphs)} | known)


@click.command()
@click.argument("mnist", type=click.Path(exists=True, path_type=Path))
@click.option("--examples", default=EXAMPLES, help="Glyphs to draw, beside MNIST's own.")
@click.option(
    "-o", "--output", type=Path, default=model_path_of("digits"), help="By default, the built-in model's own file."
)
def main(mnist: Path, examples: int, output: Path) -> None:
    """Build the digits model. MNIST is its train-images-idx3-ubyte.gz, with the labels beside it."""
    cv2.setNumThreads(1)
    assets = Assets(CHARACTERS, open_families(), digits=written_digits(mnist))
    build(assets, examples).save(output)


if __name__ == "__main__":
    main()
