"""The F of DAVIS's J&F (Perazzi et al., CVPR 2016): how well two outlines match."""

import math

import cv2
import numpy as np

from vcod.arrays import Mask

_TOLERANCE_OF_DIAGONAL = 0.008


def boundary_f(predicted: Mask, true: Mask) -> float:
    """1 if neither mask has an outline, and 0 if only one has."""
    tolerance_pixels = math.ceil(_TOLERANCE_OF_DIAGONAL * math.hypot(*true.shape))
    drawn, wanted = _outline(predicted), _outline(true)
    if not (drawn.any() and wanted.any()):
        return float(drawn.any() == wanted.any())
    left, top, width, height = cv2.boundingRect((drawn | wanted).view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    precision = _share_near(drawn[window], wanted[window], tolerance_pixels)
    recall = _share_near(wanted[window], drawn[window], tolerance_pixels)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _outline(mask: Mask) -> Mask:
    """Pixels unlike the one to their right, below, or below right. The edge of the frame is no outline."""
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    return (mask ^ padded[:-1, 1:]) | (mask ^ padded[1:, :-1]) | (mask ^ padded[1:, 1:])


def _share_near(points: Mask, others: Mask, radius_pixels: int) -> float:
    squares = np.arange(-radius_pixels, radius_pixels + 1) ** 2
    disc = (squares[:, None] + squares <= radius_pixels**2).view(np.uint8)
    return float(cv2.dilate(others.view(np.uint8), disc)[points].mean())
