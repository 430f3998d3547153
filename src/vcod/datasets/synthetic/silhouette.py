"""The outline of an animal at any moment of its stride."""

from itertools import pairwise

import cv2
import numpy as np

from vcod.arrays import Mask

# From tail tip to snout: the place along the spine, and the half-width there, in body lengths.
_PROFILE = np.array(
    [
        (-0.49, 0.007),
        (-0.30, 0.024),
        (-0.12, 0.040),
        (-0.02, 0.060),
        (0.09, 0.078),
        (0.20, 0.064),
        (0.29, 0.042),
        (0.36, 0.058),
        (0.42, 0.042),
        (0.47, 0.017),
    ]
)
_SUBPIXEL_BITS = 4


def lizard(length_pixels: int, strides: float) -> Mask:
    """A lizard from above, facing right, that spans a square of `length_pixels`. Each stride repeats."""
    canvas = np.zeros((length_pixels, length_pixels), np.uint8)
    phase = 2 * np.pi * strides

    def spine(along: float) -> complex:
        sway = 0.016 + 0.22 * min(along, 0) ** 2
        return complex(along, sway * np.sin(phase + 8 * along))

    def stroke(points: list[complex], half_width: float) -> None:
        scaled = (np.array(points) + 0.5 + 0.5j) * length_pixels * 2**_SUBPIXEL_BITS
        thickness = max(1, round(2 * half_width * length_pixels))
        for start, end in pairwise((round(point.real), round(point.imag)) for point in scaled):
            cv2.line(canvas, start, end, (1,), thickness, shift=_SUBPIXEL_BITS)

    for back, front in pairwise(np.linspace(_PROFILE[0, 0], _PROFILE[-1, 0], 96)):
        stroke([spine(back), spine(front)], float(np.interp(back, *_PROFILE.T)))

    # Elbows point back and knees forward, and diagonal legs swing together.
    for along, bend in ((0.22, 1), (-0.05, -1)):
        for side in (1, -1):
            swing = 0.45 * side * bend * np.sin(phase)
            joint = spine(along) + 0.11 * np.exp(1j * side * (np.pi / 2 + 0.35 * bend + swing))
            toward_foot = side * (np.pi / 2 - 0.95 * bend + swing)
            foot = joint + 0.07 * np.exp(1j * toward_foot)
            stroke([spine(along), joint], 0.025)
            stroke([joint, foot], 0.019)
            for spread in (-1.0, -0.35, 0.35, 1.0):
                stroke([foot, foot + 0.042 * np.exp(1j * (toward_foot + spread))], 0.007)
    return canvas.astype(bool)
