"""New networks, and new outputs for old ones."""

from collections.abc import Sequence

import numpy as np

from glifo import nn
from glifo.arrays import Floats, Ints
from glifo.numerics import sum_by
from glifo.recognition.model import Model
from glifo.teaching.options import TrainingOptions

EPOCHS = 50
WARMUP = 0.08
HIDDEN_UNITS = 256
OUTPUT_RIDGE = 0.01  # of the mean variance
CAUTION = 3.0  # divides the log odds of a discriminant, which takes features for normally distributed


def with_alphabet(start: Model, alphabet: Sequence[str], seed: int) -> nn.Network:
    """A copy of the model's network with an output for each text, which keeps what it knew of that text."""
    assert isinstance(start.classifier, nn.Network)
    places = {text: place for place, text in enumerate(start.alphabet[: start.classifier.output_size])}
    return start.classifier.with_outputs([places.get(text) for text in alphabet], seed=seed)


def imprint(network: nn.Network, fresh: Ints, rows: Floats, labels: Ints) -> None:
    """Point each fresh output at what the network already sees in its examples (Qi, Brown and Lowe, 2018)."""
    last = network.layers[-1]
    hidden = network[:-1].predict(rows) if len(network.layers) > 1 else rows
    centre, weights, bias = hidden.mean(axis=0), last.weights.copy(), last.bias.copy()
    mean_sum = (centre @ weights + bias).mean()
    for label in np.intersect1d(fresh, labels):
        own = hidden[labels == label]
        direction = own.mean(axis=0) - centre
        # Its own examples then score as high as the known output that would have taken them, and others low.
        rise = (own @ weights + bias).max(axis=1).mean() - mean_sum
        last.weights[:, label] = direction * rise / max(direction @ direction, 1e-6)
        last.bias[label] = mean_sum - centre @ last.weights[:, label]


def discriminant(rows: Floats, labels: Ints, classes: int) -> nn.Network:
    """One layer, by linear discriminant analysis. A class without examples starts from the mean of all."""
    centre, counts = rows.mean(axis=0), np.bincount(labels, minlength=classes)
    means = np.zeros((classes, rows.shape[1]), np.float32)
    means[: labels.max() + 1] = sum_by(rows - centre, labels)
    means /= np.maximum(counts, 1)[:, None]
    scatter = np.cov((rows - centre - means[labels]).T)
    weights = np.linalg.solve(
        scatter + OUTPUT_RIDGE * (scatter.diagonal().mean() + 1e-6) * np.eye(len(scatter)), means.T
    )
    network = nn.Network([rows.shape[1], classes], ["softmax"], seed=0)
    network.layers[0].weights[:] = weights / CAUTION
    network.layers[0].bias[:] = -((means.T / 2 + centre[:, None]) * weights).sum(axis=0) / CAUTION
    return network


def new_network(
    inputs: int,
    outputs: int,
    options: TrainingOptions,
    size: int = HIDDEN_UNITS,
    hidden: str = "relu",
    output: str = "softmax",
) -> nn.Network:
    """A dense network. `size`, `hidden` and `output` stand in for what the options leave open."""
    layers = options.layers
    if layers is None:
        layers = (size,) * (len(options.activations) - 1 if options.activations else 1)
    activations = options.activations or (*[hidden] * len(layers), output)
    network = nn.Network([inputs, *layers, outputs], activations, seed=options.seed)
    if activations[-1] == "sigmoid":  # outputs that start at ½ all rush to 0, and some never leave it again
        network.layers[-1].bias[:] = -np.log(outputs)
    return network


def is_dense(network: nn.Network) -> bool:
    return all(isinstance(layer.plan, nn.Dense) for layer in network.layers)
