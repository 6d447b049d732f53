"""Names for the kinds of array that glifo passes around. Docstrings give the axes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's and NumPy's stubs lose the element type at most operations, so these names inform and do not bind.
Array = np.ndarray[Any, np.dtype[Any]]
Pixels = Array  # uint8
Floats = Array
Ints = Array
Mask = NDArray[np.bool_]
