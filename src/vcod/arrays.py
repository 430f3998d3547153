"""Names for the arrays that pass between packages. Shapes are in rows, then columns."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(height, width, 3), RGB."""

Probability: TypeAlias = NDArray[np.uint8]
"""(height, width), where 255 stands for 1."""

Mask: TypeAlias = NDArray[np.bool_]
"""(height, width), true on the object."""

Floats: TypeAlias = NDArray[np.float32]
