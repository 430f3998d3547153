"""Still images, read as a viewer shows them."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.media.limits import LIMIT, MAX_PADDED_PIXELS, check_size

# Told by content, not by name. Pillow's full list includes PostScript, which it hands to another program.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")

# Pillow's readers let all of these out when a header or a tag is not what it should be.
_DAMAGE = (
    OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError,
    struct.error, av.FFmpegError,
)  # fmt: skip

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open an image within the size limit. Any failure to decode it in the block becomes a `VcodError`."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_FORMATS)
        with image:
            check_size(image.height, image.width, path)
            yield image
    except Image.DecompressionBombError as error:
        raise VcodError(f"{path}: the image is beyond {LIMIT}") from error
    except UnidentifiedImageError as error:
        cause = "not an image in a known format" if path.stat().st_size else "the file is empty"
        raise VcodError(f"{path}: {cause}") from error
    except _DAMAGE as error:
        said = getattr(error, "strerror", None) or ""
        is_of_file = said and isinstance(error, OSError) and not isinstance(error, av.FFmpegError)
        cause = said if is_of_file else f"the image is damaged ({' '.join(str(said or error).split())})"
        raise VcodError(f"{path}: {cause}") from error


def read_image(path: Path) -> Pixels:
    """The image upright, in 8-bit RGB, with white behind anything transparent."""
    with open_image(path) as image:
        return np.array(_to_rgb(upright(image)))


def read_preview(path: Path, side_pixels: int) -> Pixels:
    """As `read_image`, but a JPEG is shrunk as it is decoded, while its sides stay at least this long."""
    with open_image(path) as image:
        image.draft(None, (side_pixels, side_pixels))
        return np.asarray(_to_rgb(upright(image)))


def upright(image: Image.Image) -> Image.Image:
    """An opened image, turned as its header says."""
    orientation = _orientation(image)
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image


def is_grey_png(image: Image.Image) -> bool:
    """Whether an opened image is the usual mask or prediction, with nothing to turn or to see through."""
    return (image.format, image.mode) == ("PNG", "L") and not image.info.keys() & {"exif", "transparency"}


def decode_grey_png(path: Path) -> NDArray[np.uint8]:
    """Call it inside `open_image`. Decoding is a third of scoring, and FFmpeg is the quickest at it."""
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count = 1
    decoder.options = {"err_detect": "crccheck+explode", "max_pixels": str(MAX_PADDED_PIXELS)}
    (frame,) = decoder.decode(av.Packet(path.read_bytes()))
    return np.asarray(frame.to_ndarray(format="gray"), np.uint8)


def image_size(path: Path) -> tuple[int, int]:
    """The (height, width) that `read_image` gives, from the header alone."""
    with open_image(path) as image:
        is_sideways = _orientation(image) in (5, 6, 7, 8)
        return (image.width, image.height) if is_sideways else (image.height, image.width)


def page_count(path: Path) -> int:
    """The pictures in a stack or animation, of which `read_image` gives the first."""
    with open_image(path) as image:
        # Cameras pack previews and depth maps into a JPEG as further pictures.
        return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def image_capture_time(path: Path) -> datetime | None:
    """When the camera says it took the image, with a time zone if it recorded one."""
    with open_image(path) as image:
        tags = _header_exif(image).get_ifd(ExifTags.IFD.Exif)
    taken = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    zone = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    try:
        return datetime.fromisoformat(taken.replace(":", "-", 2) + zone)
    except ValueError:  # A camera whose clock was never set writes zeros or blanks.
        return None


def _header_exif(image: Image.Image) -> Image.Exif:
    # The PNG plugin's own method decodes the whole image, in search of tags after the pixels.
    return Image.Image.getexif(image)


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":  # Pillow turns these itself.
        return 1
    return _header_exif(image).get(ExifTags.Base.Orientation, 1)


def _to_rgb(image: Image.Image) -> Image.Image:
    image.load()
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255 instead of scaling them.
        white = 1 if image.mode == "F" else 65535
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0, white) * (255 / white)
        return Image.fromarray(levels.round().astype(np.uint8)).convert("RGB")
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        try:
            ink, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, ink, screen, outputMode="RGB") or image
        except ImageCms.PyCMSError:  # Viewers ignore a profile that does not fit.
            pass
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
