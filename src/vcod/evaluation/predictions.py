"""Reading prediction files: probability maps, 0/1 masks and indexed PNGs."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vcod.arrays import Probability
from vcod.errors import VcodError
from vcod.evaluation.frame import as_probability
from vcod.masks import foreground, read_instances
from vcod.media.images import decode_grey_png, open_image

_log = logging.getLogger(__name__)

Values: TypeAlias = Literal["auto", "probability", "labels"]
"""What the greys in a prediction file are."""

_MAX_GUESSED_LABEL = 2
"""Masks come as 0/1, and CAD's as 0/1/2. Anything brighter could well be a faint probability."""
_FAINT = 16
_MAX_MASK_COLOURS = 64


@dataclass(frozen=True, eq=False)
class Predicted:
    pixels: NDArray[np.uint8]
    holds_ids: bool
    """The pixels are object ids, not probabilities."""

    def probability(self, object_id: int | None = None) -> Probability:
        """Of one object, or of any."""
        if not self.holds_ids:
            return self.pixels
        return as_probability(foreground(self.pixels) if object_id is None else self.pixels == object_id)


class Run:
    """The prediction files of one run of a method. Threads may share it."""

    def __init__(self, root: Path, files: Mapping[str, Sequence[Path]], values: Values = "auto") -> None:
        self.root = root
        self.files = files
        """By clip, one for each scored frame."""
        self._values = values
        self._peaks: set[int] = set()
        self._surveys: dict[tuple[int, int], bool] = {}
        self._surveying = Lock()
        self._is_from_detect = cache(_is_from_detect)

    def read(self, path: Path) -> Predicted:
        pixels, holds_ids = _decode(path)
        if holds_ids:
            return Predicted(pixels, holds_ids=True)
        peak = int(pixels.max())
        if pixels.dtype != np.uint8:  # Integer arrays are often saved in 16 bits with their values unchanged.
            is_deep = peak > 255 or self._any_file_holds(256, 2**16)
            pixels = cv2.convertScaleAbs(pixels, alpha=1 / 257 if is_deep else 1)
            peak = int(pixels.max())
        if self._are_labels(path, peak):
            return Predicted(np.where(pixels == 255, np.uint8(1), pixels), holds_ids=True)
        if self._values == "auto" and not self._is_from_detect(path.parent):
            self._peaks.add(peak)
        return Predicted(pixels, holds_ids=False)

    def holds_ids(self, clip: str) -> bool:
        """Whether the clip's files tell objects apart. Blank ones do not show it."""
        shown = (predicted for predicted in map(self.read, self.files[clip]) if predicted.pixels.any())
        return next((predicted.holds_ids for predicted in shown), True)

    def warn_if_faint(self) -> None:
        """Call it once all files have been read."""
        if 0 < (peak := max(self._peaks, default=0)) <= _FAINT:
            _log.warning(
                "%s never exceeds %d of 255, and was read as faint probabilities."
                " If the values are object numbers, add --values labels.",
                self.root,
                peak,
            )

    def _are_labels(self, path: Path, peak: int) -> bool:
        """One file cannot say: a probability map of an empty scene may also reach only 1 of 255.

        But a run of probability maps has some frame that is neither that dark nor a plain 0/255 mask.
        """
        if self._values != "auto":
            return self._values == "labels"
        is_dark = 0 < peak <= _MAX_GUESSED_LABEL
        return is_dark and not (
            self._is_from_detect(path.parent) or self._any_file_holds(_MAX_GUESSED_LABEL + 1, 254)
        )

    def _any_file_holds(self, least: int, greatest: int) -> bool:
        """Whether a grey in this range occurs anywhere in the run. The search stops at the first."""
        with self._surveying:
            if (least, greatest) not in self._surveys:
                decoded = map(_decode, chain.from_iterable(self.files.values()))
                self._surveys[least, greatest] = any(
                    not holds_ids and ((pixels >= least) & (pixels <= greatest)).any()
                    for pixels, holds_ids in decoded
                )
            return self._surveys[least, greatest]


def _is_from_detect(folder: Path) -> bool:
    """`vcod detect` writes `<clip>.jsonl` beside `<clip>/`, and its greys are always probabilities."""
    return Path(f"{folder.resolve()}.jsonl").is_file()


def _decode(path: Path) -> tuple[NDArray[Any], bool]:
    """Greys as uint8 or uint16, or else ids; and whether they are ids."""
    with open_image(path) as image:
        if (image.format, image.mode) == ("PNG", "L"):
            return decode_grey_png(path), False
        if image.mode == "L":
            return np.asarray(image), False
        if image.mode == "F":
            try:
                return as_probability(np.asarray(image)), False
            except VcodError as error:
                raise VcodError(f"{path}: {error}") from error
        if image.mode.startswith("I"):
            return np.asarray(image).astype(np.uint16), False
        if image.mode == "P" and not _has_grey_palette(image):
            return read_instances(path), True
        red, green, blue, alpha = cv2.split(np.asarray(image.convert("RGBA")))
        if np.array_equal(red, green) and np.array_equal(green, blue):
            is_drawn_by_alpha = np.ptp(alpha) and not np.ptp(red)
            return (alpha if is_drawn_by_alpha else np.minimum(red, alpha)), False
        if image.getcolors(_MAX_MASK_COLOURS) is None:
            raise VcodError(f"{path}: a colour picture, not a mask or a grey probability map")
    return read_instances(path), True


def _has_grey_palette(image: Image.Image) -> bool:
    """As PNG optimisers give a grey picture. An array of ids saved with no palette has a black one."""
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    return bool(palette.any() and (palette == palette[:, :1]).all())
