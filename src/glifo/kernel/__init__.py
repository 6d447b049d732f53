"""Perceptrons: the linear one, and the kernel perceptron in dual form. Arrays in, arrays out."""

from glifo.kernel.degrees import DegreeTrial, best_degree, try_degrees
from glifo.kernel.kernels import Gaussian, Kernel, Linear, Polynomial, Precomputed, pairwise
from glifo.kernel.linear import LinearPerceptron
from glifo.kernel.perceptron import Epoch, Perceptron

__all__ = [
    "DegreeTrial",
    "Epoch",
    "Gaussian",
    "Kernel",
    "Linear",
    "LinearPerceptron",
    "Perceptron",
    "Polynomial",
    "Precomputed",
    "best_degree",
    "pairwise",
    "try_degrees",
]
