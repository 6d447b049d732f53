"""Make confidences mean what they say, by temperature scaling (Guo et al., 2017)."""

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.numerics import log_softmax

TEMPERATURES = (1e-3, 1e3)  # times the spread of the logits, whose scale a kernel perceptron leaves open
HALVINGS = 14


def fit_temperature(logits: Floats, labels: Ints, counts: Floats | None = None) -> float:
    """The divisor of `logits` (example × class) that makes `labels` likeliest. Give examples that were not learnt.

    As in Platt's method, one more example is taken to be wrong, so that a faultless sample gives finite confidence.
    """
    rows = np.arange(len(labels))
    logits = logits - logits.max(axis=1, keepdims=True)
    others = np.where(np.arange(logits.shape[1]) == labels[:, None], logits.min(), logits).max(axis=1)
    slip = 1 / (len(labels) + 2)
    wanted = np.average((1 - slip) * logits[rows, labels] + slip * others, weights=counts)
    low, high = np.log(TEMPERATURES) + np.log(float(logits.std()) or 1)
    for _ in range(HALVINGS):  # the likelihood peaks where the expected logit, which falls with heat, is the wanted one
        middle = (low + high) / 2
        expected = np.average(np.vecdot(np.exp(log_softmax(logits / float(np.exp(middle)))), logits), weights=counts)
        low, high = (middle, high) if expected > wanted else (low, middle)
    return float(np.exp(high))
