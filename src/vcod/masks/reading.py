"""Reading a mask file, however it was saved."""

from enum import Enum, auto
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks.instances import MAX_ID, VOID, Instances, foreground
from vcod.media.images import decode_grey_png, is_grey_png, open_image, upright


class Encoding(Enum):
    """What a layout says about the values in its mask files."""

    ANY = auto()
    """Nothing. A palette with colours holds ids; all else is one bright object on a dark ground."""
    NON_ZERO = auto()
    """One object, wherever the value is not 0."""
    DAVIS = auto()
    """Any palette holds ids, even a grey one."""
    COLOURS = auto()
    """Each colour other than black is an object."""


def read_mask(path: Path, encoding: Encoding = Encoding.ANY) -> Mask:
    """Every object in a file as one mask."""
    values = _read(path, encoding)
    return values if values.dtype == np.bool_ else foreground(values)


def read_instances(path: Path, encoding: Encoding = Encoding.ANY) -> Instances:
    """The object ids in a file. A mask that has none is object 1."""
    return _read(path, encoding).view(np.uint8)


def describe_oddity(path: Path) -> str | None:
    """How a file departs from an 8-bit PNG that is indexed or 0/255, which is all that most tools read."""
    with open_image(path) as image:
        if image.format != "PNG":
            return f"{image.format} data"
        if image.mode == "P":
            return None
        if image.mode != "L":
            return f"mode {image.mode}"
        greys = decode_grey_png(path)
    if not cv2.inRange(greys, 1, 254).any():
        return None
    levels = np.unique(greys).tolist()
    return f"values {'/'.join(map(str, levels))}" if len(levels) <= 4 else "soft edges"


def _read(path: Path, encoding: Encoding) -> NDArray[Any]:
    """A mask, or an instance map if the file holds ids."""
    with open_image(path) as image:
        if encoding is Encoding.COLOURS:
            return _number_colours(upright(image), path)
        if is_grey_png(image):
            levels: NDArray[Any] = decode_grey_png(path)
        else:
            shown = upright(image)
            if shown.mode == "P" and (encoding is Encoding.DAVIS or _holds_ids(shown)):
                indices = np.array(shown)
                return indices != 0 if encoding is Encoding.NON_ZERO else indices
            levels = _brightness(shown)
        if image.format == "JPEG":  # Its ringing is never a label.
            return levels > min(128, levels.max() // 2 + 1) if levels.max() > 1 else levels != 0
        return levels != 0 if encoding is Encoding.NON_ZERO else _bright(levels)


def _holds_ids(image: Image.Image) -> bool:
    """Whether a palette names objects, as opposed to being an editor's way to store a picture of a mask."""
    used = np.flatnonzero(image.histogram())
    palette = np.zeros((256, 3), np.uint8)
    stored = np.reshape(image.getpalette() or [], (-1, 3))
    palette[: len(stored)] = stored
    colours = palette[used]
    if set(used) <= {0, VOID}:  # Outside DAVIS, 0/255 is a plain mask whatever its colours.
        return False
    if not colours.any():
        return len(used) > 1
    is_grey = (colours == colours[:, :1]).all()
    is_ramp = (colours[:, 0] == used).all() and used[-1] < 128
    return bool(is_ramp or not (is_grey or palette[0].any()))


def _brightness(image: Image.Image) -> NDArray[Any]:
    """One level per pixel, high on the object, whether colour or transparency draws it."""
    if image.mode in ("I", "I;16", "I;16B", "F"):
        return np.nan_to_num(np.asarray(image))
    red, green, blue, alpha = cv2.split(np.asarray(image.convert("RGBA")))
    levels = np.maximum(np.maximum(red, green), blue)
    if image.mode == "P" and not levels.any() and alpha.all():  # Saved with no palette at all.
        return np.asarray(image)
    visible = cv2.multiply(levels, alpha, scale=1 / 255)
    if visible.any():
        peak = int(visible.max())
        is_grey = np.array_equal(red, green) and np.array_equal(green, blue)
        # A colour's edge is at half of its own strength, which may be far from white.
        return visible if is_grey else (visible >= (peak + 1) // 2).view(np.uint8)
    return next((channel for channel in (levels, alpha) if np.ptp(channel)), visible)


def _bright(levels: NDArray[Any]) -> Mask:
    """Cut soft edges above 128 of 255, as the field's evaluators do. Low values alone are labels."""
    peak = levels.max()
    if levels.dtype.kind == "f" and peak <= 1:
        return levels > 0.5
    middle = 128 if peak <= 255 else 32768
    return levels > (middle if peak > middle else 0)


def _number_colours(image: Image.Image, path: Path) -> Instances:
    packed = np.asarray(image.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
    colours = np.union1d(packed[packed != 0], [0])
    if len(colours) - 1 > MAX_ID:
        raise VcodError(
            f"{path}: {len(colours) - 1} colours are more than the {MAX_ID} objects that a frame can hold"
        )
    return np.searchsorted(colours, packed).astype(np.uint8)
