"""Names for the array types that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Floats32 = NDArray[np.float32]
type Ints = NDArray[np.int32]
type Rows = NDArray[np.intp]
type Mask = NDArray[np.bool_]
