"""The loops of training that NumPy would need many passes for. Importing this imports Numba."""

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.compiling import compiled

# Running means below this become zero before they can decay into denormal numbers, which are many times slower.
NEGLIGIBLE = np.float32(1e-20)


@compiled
def add_patches(patches: Floats, sources: Ints, pixels: Floats) -> None:
    """pixels[:, sources] += patches, adding up repeats and skipping sources past the last pixel."""
    for row in range(patches.shape[0]):
        for tap in range(patches.shape[1]):
            source = np.uintp(sources[tap])
            if source < pixels.shape[1]:
                for channel in range(patches.shape[2]):
                    pixels[row, source, channel] += patches[row, tap, channel]


@compiled
def descend(parameters: Floats, gradient: Floats, velocity: Floats, factors: Floats) -> None:
    scale, rate, kept, momentum = factors[0], factors[1], factors[2], factors[3]
    for i in range(parameters.size):
        step = momentum * velocity[i] + scale * gradient[i]
        velocity[i] = step if abs(step) > NEGLIGIBLE else np.float32(0)
        weight = kept * parameters[i] - rate * step
        parameters[i] = weight if abs(weight) > NEGLIGIBLE else np.float32(0)


@compiled
def adam(parameters: Floats, gradient: Floats, means: Floats, squares: Floats, factors: Floats) -> None:
    scale, rate, kept, beta1, beta2, epsilon = factors[0], factors[1], factors[2], factors[3], factors[4], factors[5]
    one = np.float32(1)
    for i in range(parameters.size):
        slope = scale * gradient[i]
        mean = beta1 * means[i] + (one - beta1) * slope
        square = max(beta2 * squares[i] + (one - beta2) * slope * slope, NEGLIGIBLE)
        means[i] = mean if abs(mean) > NEGLIGIBLE else np.float32(0)
        squares[i] = square
        weight = kept * parameters[i] - rate * mean / (np.sqrt(square) + epsilon)
        parameters[i] = weight if abs(weight) > NEGLIGIBLE else np.float32(0)
