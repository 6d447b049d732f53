"""glifo.nn beside PyTorch and scikit-learn: python benchmarks/network.py MNIST_FOLDER

All three train the same layers with Adam at a constant rate of 0.001, in float32, for the same number of epochs.
Training is timed by the clock, with each library's default threads, as the best of three.
Single rows are timed on one thread.
"""

import argparse
import gzip
import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from measuring import duration, per_call, percent, print_table, speedup, timed
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from torch import nn

from glifo.estimators import NetworkClassifier
from glifo.nn import Convolution, Dense, Network

SMALL, LARGE = [784, 100, 10], [784, 256, 128, 10]
WARM_UP_ROWS = 400


def read_mnist(folder, part):
    def read(kind, header_bytes):
        return np.frombuffer(gzip.decompress((folder / f"{part}-{kind}-ubyte.gz").read_bytes()), np.uint8)[
            header_bytes:
        ]

    return read("images-idx3", 16).reshape(-1, 784) / np.float32(255), read("labels-idx1", 8).astype(np.int64)


def glifo_dense(sizes, output="softmax"):
    return Network(sizes, ["relu"] * (len(sizes) - 2) + [output], seed=0)


def torch_dense(sizes):
    return nn.Sequential(*[part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.ReLU())][:-1])


def glifo_convolutional():
    layers = [Convolution(24, 5, 2, 2), Convolution(48, 3, 2, 1), Dense(128), Dense(10, "softmax")]
    return Network.from_layers((28, 28, 1), layers, seed=0)


def torch_convolutional():
    layers = [nn.Unflatten(1, (1, 28, 28)), nn.Conv2d(1, 24, 5, 2, 2), nn.ReLU(), nn.Conv2d(24, 48, 3, 2, 1), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), *torch_dense([48 * 7 * 7, 128, 10]))


def fit_glifo(build, inputs, labels, batch, epochs):
    network = build()
    network.fit(inputs, labels, batch_size=batch, epochs=epochs, schedule="constant", warmup=0, seed=0)
    return lambda rows: network.predict(rows).argmax(axis=1)


def fit_classifier(sizes, inputs, labels, batch, epochs):
    classifier = NetworkClassifier(
        sizes[1:-1], alpha=0, batch_size=batch, max_iter=epochs, learning_rate="constant", random_state=0
    )
    return classifier.fit(inputs, labels).predict


def fit_torch(build, inputs, labels, batch, epochs):
    torch.manual_seed(0)
    network, inputs, labels = build(), torch.from_numpy(inputs), torch.from_numpy(labels)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for chosen in torch.randperm(len(inputs)).split(batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(inputs.index_select(0, chosen)), labels[chosen]).backward()
            optimizer.step()
    return lambda rows: network(torch.from_numpy(rows)).argmax(dim=1).numpy()


def fit_sklearn(sizes, inputs, labels, batch, epochs):
    classifier = MLPClassifier(sizes[1:-1], alpha=0, batch_size=batch, max_iter=epochs, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return classifier.fit(inputs, labels).predict


def training_row(name, fits, batch, epochs, train, test):
    cells, times = [], []
    for fit in fits:
        fit(*(part[:WARM_UP_ROWS] for part in train), batch, 1)
        seconds, predict = timed(partial(fit, *train, batch, epochs), repeats=3, clock=perf_counter)
        cells.append(f"{duration(seconds)}, {percent(np.mean(predict(test[0]) != test[1]))}")
        times.append(seconds)
    return [f"{name}, batch {batch}", *cells, *["–"] * (3 - len(cells)), speedup(*times)]


def training_rows(epochs, train, test):
    for sizes, batch in ((SMALL, 32), (LARGE, 200)):
        fits = (
            partial(fit_classifier, sizes),
            partial(fit_torch, partial(torch_dense, sizes)),
            partial(fit_sklearn, sizes),
        )
        yield training_row("-".join(map(str, sizes)), fits, batch, epochs, train, test)
    fits = partial(fit_glifo, glifo_convolutional), partial(fit_torch, torch_convolutional)
    yield training_row("Two convolutions, two dense layers, one epoch", fits, 64, 1, train, test)


def single_rows(sizes, pixels):
    row, target = pixels[None, -sizes[0] :].copy(), np.eye(1, sizes[-1], dtype=np.float32)
    tensor, wanted = torch.from_numpy(row), torch.from_numpy(target)
    ours, theirs = glifo_dense(sizes, "sigmoid"), torch_dense(sizes).append(nn.Sigmoid())
    optimizer = torch.optim.SGD(theirs.parameters(), lr=0.01)

    def torch_step():
        optimizer.zero_grad()
        loss = 0.5 * nn.functional.mse_loss(theirs(tensor), wanted, reduction="sum")
        loss.backward()
        optimizer.step()
        return loss.item()

    stepping = per_call(lambda: ours.train_step(row, target, 0.01)), per_call(torch_step)
    with torch.inference_mode():
        predicting = per_call(lambda: ours.predict(row)), per_call(lambda: theirs(tensor))
    for work, times in (("`train_step`", stepping), ("`predict`", predicting)):
        yield [f"{work}, {'-'.join(map(str, sizes))}", *map(duration, times), speedup(*times)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's four *-ubyte.gz files")
    parser.add_argument("--epochs", type=int, default=5, help="0 skips training")
    arguments = parser.parse_args()
    train, test = read_mnist(arguments.mnist, "train"), read_mnist(arguments.mnist, "t10k")
    if arguments.epochs:
        print_table(
            f"Training on MNIST for {arguments.epochs} epochs: time, test error",
            ["Network", "glifo", "PyTorch", "scikit-learn", "Speed-up"],
            training_rows(arguments.epochs, train, test),
        )
    torch.set_num_threads(1)
    with threadpool_limits(1):
        rows = [row for sizes in ([3, 10, 20, 5], SMALL) for row in single_rows(sizes, train[0][0])]
        print_table("One row at a time", ["Work", "glifo", "PyTorch", "Speed-up"], rows)


if __name__ == "__main__":
    main()
