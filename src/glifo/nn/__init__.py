"""Multilayer networks on NumPy matrices: rows in, rows out."""

from glifo.nn.activations import ACTIVATIONS, Activation
from glifo.nn.layers import Convolution, Dense, Layer
from glifo.nn.network import Network
from glifo.nn.settings import Settings
from glifo.nn.training import Epoch, Trainer

__all__ = ["ACTIVATIONS", "Activation", "Convolution", "Dense", "Epoch", "Layer", "Network", "Settings", "Trainer"]
