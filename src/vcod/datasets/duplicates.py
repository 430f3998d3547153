"""Finding pictures that are the same but for size, compression, brightness or mirroring."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.media.images import read_preview

_SIDE = 32
_FREQUENCIES = 16
_MIN_CORRELATION = 0.9
_MIN_DETAIL = 1.0
"""In grey levels. A flatter picture has nothing to be recognised by."""
_BLOCK_ELEMENTS = 2**23

_ORDERS = np.arange(_FREQUENCIES, dtype=np.float32)
# Photographs fade as 1/frequency. Undoing that keeps a shared horizon or dark border from deciding the match.
_WHITENING = np.hypot(*np.meshgrid(_ORDERS, _ORDERS))
_MIRROR = np.tile(1 - 2 * (_ORDERS % 2), _FREQUENCIES)


def fingerprint(image: Path) -> Floats:
    """A unit vector of the picture's coarse detail, or zeros if it has none."""
    pixels = read_preview(image, 4 * _SIDE)
    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    # Fading the rim leaves out black bars, captions and an endoscope's frame, which unrelated pictures share.
    window = cv2.createHanningWindow((_SIDE, _SIDE), cv2.CV_32F) ** 2
    detail = (grey - np.average(grey, weights=window)).astype(np.float32) * window
    spectrum = (cv2.dct(detail)[:_FREQUENCIES, :_FREQUENCIES] * _WHITENING).ravel().astype(np.float32)
    return spectrum / np.linalg.norm(spectrum) if detail.std() >= _MIN_DETAIL else np.zeros_like(spectrum)


def near_duplicates(fingerprints: Sequence[Floats], groups: Sequence[int]) -> list[tuple[int, int]]:
    """The indices of one matching pair of pictures for each two groups that have any."""
    if len(set(groups)) < 2:
        return []
    vectors, owners = np.stack(fingerprints), np.asarray(groups, np.int64)
    examples: dict[int, tuple[int, int]] = {}
    step = max(1, _BLOCK_ELEMENTS // len(vectors))
    for start in range(0, len(vectors), step):
        block, later = vectors[start : start + step], vectors[start:].T
        alike = np.maximum(block @ later, (block * _MIRROR) @ later) >= _MIN_CORRELATION
        alike &= owners[start : start + step, None] != owners[start:]
        first, second = (indices + start for indices in np.nonzero(alike))
        low, high = np.sort([owners[first], owners[second]], axis=0)
        for key, index in zip(*np.unique(low << 32 | high, return_index=True), strict=True):
            examples.setdefault(int(key), (int(first[index]), int(second[index])))
    return list(examples.values())
