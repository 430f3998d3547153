"""Telling folders of masks from folders of footage."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vcod.errors import VcodError
from vcod.media.images import read_preview

_LABEL_WORDS = re.compile(
    r"mask|label|annot|truth|instance|(?<![a-z])(gts?|anno?s?|segs?|segmentation|edges?)(?![a-z])",
    re.IGNORECASE,
)
_SAMPLES, _PREVIEW_PIXELS = 3, 256
_MASK_COLOURS, _FLAT_SHARE = 8, 0.85


def is_named_for_labels(folder: Path) -> bool:
    return bool(_LABEL_WORDS.search(folder.name))


def look_like_masks(images: Sequence[Path]) -> bool:
    """Whether a few of them are all drawn in a few flat colours. A name is not enough: `GT` may be a site."""
    return all(map(_is_flat, images[:: -(-len(images) // _SAMPLES)]))


def _is_flat(image: Path) -> bool:
    try:
        pixels = read_preview(image, _PREVIEW_PIXELS)
    except VcodError:
        return False
    step = max(1, len(pixels) // _PREVIEW_PIXELS)
    colours = pixels[::step] @ np.array([1, 2**8, 2**16])
    commonest = np.sort(np.unique(colours, return_counts=True)[1])[-_MASK_COLOURS:]
    edges = np.count_nonzero(np.diff(colours))
    return bool(min(commonest.sum(), colours.size - edges) >= _FLAT_SHARE * colours.size)
