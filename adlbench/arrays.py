"""Names for the array types that pass between the engine's stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Labels = NDArray[np.int16]  # indices into a task's classes
Features = NDArray[Any]  # (slices, features), C order: uint8 if binary, float32 if real
