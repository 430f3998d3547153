"""The F of DAVIS's J&F (Perazzi et al., CVPR 2016): how well two outlines match."""

import math

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Mask
from vcod.masks import Box, bounding_box

_TOLERANCE_OF_DIAGONAL = 0.008


def boundary_f(predicted: Mask, true: Mask) -> float:
    """1 if neither mask has an outline, and 0 if only one has."""
    tolerance_pixels = math.ceil(_TOLERANCE_OF_DIAGONAL * math.hypot(*true.shape))
    stride = true.shape[1] + tolerance_pixels  # So that the end of a row is not near the start of the next.
    drawn, wanted = _outline(predicted, stride), _outline(true, stride)
    if not (drawn.size and wanted.size):
        return float(drawn.size == wanted.size)
    precision = _share_near(drawn, wanted, tolerance_pixels, stride)
    recall = _share_near(wanted, drawn, tolerance_pixels, stride)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _outline(mask: Mask, stride: int) -> NDArray[np.intp]:
    """Pixels unlike the one to their right, below, or below right, in order, as row × `stride` + column.

    The edge of the frame is no outline.
    """
    box = bounding_box(mask)
    if box is None:
        return np.empty(0, np.intp)
    window = Box(box.x - 1, box.y - 1, box.width + 2, box.height + 2).window
    part = mask[window]
    padded = np.pad(part, ((0, 1), (0, 1)), mode="edge")
    outline = (part ^ padded[:-1, 1:]) | (part ^ padded[1:, :-1]) | (part ^ padded[1:, 1:])
    rows, columns = np.divmod(np.flatnonzero(outline), part.shape[1])
    return (rows + window[0].start) * stride + columns + window[1].start


def _share_near(points: NDArray[np.intp], others: NDArray[np.intp], radius_pixels: int, stride: int) -> float:
    """Searches each row of the disc around the points that are still unmatched, the widest rows first."""
    others, far = np.append(others, np.iinfo(np.intp).max), points
    for down in sorted(range(-radius_pixels, radius_pixels + 1), key=abs):
        across, centres = math.isqrt(radius_pixels**2 - down**2), far + down * stride
        far = far[others[others.searchsorted(centres - across)] > centres + across]
        if not far.size:
            break
    return (points.size - far.size) / points.size
