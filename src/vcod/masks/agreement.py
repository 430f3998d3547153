"""How far two masks agree."""

import numpy as np

from vcod.arrays import Mask


def mask_iou(first: Mask, second: Mask, *, both_empty: float = 0.0) -> float:
    union = int(np.count_nonzero(first | second))
    return int(np.count_nonzero(first & second)) / union if union else both_empty
