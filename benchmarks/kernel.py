"""The kernel perceptron beside scikit-learn's SVC(C=10): the same Gaussian kernel on raw pixels, on one core.

python benchmarks/kernel.py DATA [--no-mnist]

DATA holds usps/zip.train.gz, usps/zip.test.gz and MNIST's four files in mnist/. SVC takes minutes on MNIST.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import duration, percent, print_table, speedup, timed
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from glifo.arrays import Array
from glifo.kernel import Perceptron
from glifo.recognition.windows.features import pixels
from glifo.teaching.glyph_sets import read_glyph_set

SETS = {
    "USPS": ("usps/zip.train.gz", "usps/zip.test.gz"),
    "MNIST": ("mnist/train-images-idx3-ubyte.gz", "mnist/t10k-images-idx3-ubyte.gz"),
}
SEEDS = 5


def rows_of(path: Path) -> tuple[Array, Array]:
    glyphs = read_glyph_set(path)
    return pixels(glyphs.windows), np.array(glyphs.texts).astype(int)


def measure(classifier: Perceptron | SVC, train: tuple[Array, Array], test: tuple[Array, Array]) -> Array:
    """The error, and the seconds to fit and to predict."""
    fitting, _ = timed(lambda: classifier.fit(*train))
    predicting, predicted = timed(lambda: classifier.predict(test[0]))
    return np.array([np.mean(predicted != test[1]), fitting, predicting])


def compare(data: Path, names: list[str]) -> Iterator[list[str]]:
    for name in names:
        train, test = (rows_of(data / file) for file in SETS[name])
        Perceptron().fit(train[0][:100], train[1][:100])  # loads the compiled loops
        ours = np.mean([measure(Perceptron(seed=seed), train, test) for seed in range(SEEDS)], axis=0)
        peer = measure(SVC(C=10), train, test)
        yield [name, "SVC(C=10)", percent(peer[0]), *map(duration, peer[1:])]
        times = (f"{duration(own)} ({speedup(own, other)})" for own, other in zip(ours[1:], peer[1:], strict=True))
        yield [name, "glifo", percent(ours[0]), *times]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-mnist", action="store_true")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        rows = compare(arguments.data, ["USPS"] if arguments.no_mnist else list(SETS))
        print_table("Kernel classifiers on raw pixels", ["Data", "Classifier", "Test error", "Fit", "Predict"], rows)
