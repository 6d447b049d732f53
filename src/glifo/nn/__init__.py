"""Neural networks on NumPy arrays: `Network` for rows of one size, `Graph` for pictures of any size."""

from glifo.nn.activations import ACTIVATIONS, Activation
from glifo.nn.alignment import ctc
from glifo.nn.graphs.graph import Graph
from glifo.nn.graphs.operations import Add, Upsample
from glifo.nn.graphs.trainer import GraphTrainer
from glifo.nn.layers import Convolution, Dense, Layer
from glifo.nn.losses import absolute_error, cross_entropy, logistic, squared_error
from glifo.nn.network import Gradients, Network
from glifo.nn.training.epochs import Epoch
from glifo.nn.training.settings import Settings
from glifo.nn.training.trainer import Trainer

__all__ = [
    "ACTIVATIONS",
    "Activation",
    "Add",
    "Convolution",
    "Dense",
    "Epoch",
    "Gradients",
    "Graph",
    "GraphTrainer",
    "Layer",
    "Network",
    "Settings",
    "Trainer",
    "Upsample",
    "absolute_error",
    "cross_entropy",
    "ctc",
    "logistic",
    "squared_error",
]
