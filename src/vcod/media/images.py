"""Still images, read as a viewer shows them."""

import io
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.media.depth import Levels, levels_of, to_8_bits
from vcod.media.limits import LIMIT, MAX_PADDED_PIXELS, check_size

# Told by content, not by name. Pillow's full list includes PostScript, which it hands to another program.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")

# Pillow's readers let all of these out when a header or a tag is not what it should be.
_DAMAGE = (
    OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError,
    struct.error, av.FFmpegError,
)  # fmt: skip

# Python's warning filters are shared by all threads.
_FILTERING = threading.RLock()
_ORIENTATION = ExifTags.Base.Orientation
_JPEG_END = b"\xff\xd9"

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
        with _quietly():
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


def read_image(path: Path, levels: Levels | None = None) -> Pixels:
    """The image upright, in 8-bit RGB, with white behind anything transparent.

    Args:
        levels: For an image of more than 8 bits. Without them it is scaled by its own values.
    """
    return _read(path, levels, None)


def read_preview(path: Path, side_pixels: int) -> Pixels:
    """As `read_image`, but a JPEG is shrunk as it is decoded, while its sides stay at least this long."""
    return _read(path, None, (side_pixels, side_pixels))


def shown_pixels(image: Image.Image) -> Pixels:
    """As `read_image`, for an image that is open already."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(upright(image))
        return to_8_bits(values, levels_of([values]) or Levels(0, 1))
    return np.array(_to_rgb(upright(image)))


def read_deep_values(path: Path) -> NDArray[Any] | None:
    """The stored values of an image of more than 8 bits, upright. Others are not decoded, and give None."""
    with open_image(path) as image:
        return _deep_values(image, path)


def is_deep(image: Image.Image) -> bool:
    """Whether an opened image, not yet decoded, has more than 8 bits a channel."""
    # Pillow would drop the low byte of colours, and only its plan for decoding shows that there is one.
    return image.mode.startswith(("I", "F")) or (
        image.mode == "RGB" and any("RGB;16" in str(tile.args) for tile in getattr(image, "tile", ()))
    )


def is_shown_as_stored(image: Image.Image) -> bool:
    """Whether every reader gives an opened image the pixels that `read_image` does."""
    is_plain = image.mode in ("RGB", "L") and not image.has_transparency_data and not is_deep(image)
    return is_plain and _orientation(image) == 1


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
    with open_image(path) as image, _quietly():
        # Cameras pack previews and depth maps into a JPEG as further pictures.
        return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def image_capture_time(path: Path) -> datetime | None:
    """When the camera says it took the image, with a time zone if it recorded one."""
    with open_image(path) as image:
        tags = _exif_tags(image, ExifTags.IFD.Exif)
    taken = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    zone = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    try:
        return datetime.fromisoformat(taken.replace(":", "-", 2) + zone)
    except ValueError:  # A camera whose clock was never set writes zeros or blanks.
        return None


@contextmanager
def _quietly() -> Iterator[None]:
    """Pillow warns of the odd tags that trap cameras write, and of sizes that are checked here anyway."""
    with _FILTERING, warnings.catch_warnings(action="ignore"):
        yield


def _exif_tags(image: Image.Image, group: int | None = None) -> dict[int, Any]:
    """Those that can be read. Damage to them is no damage to the picture."""
    with _quietly(), suppress(*_DAMAGE):
        # The PNG plugin's own method decodes the whole image, in search of tags after the pixels.
        tags = Image.Image.getexif(image)
        return tags.get_ifd(group) if group else {_ORIENTATION: tags.get(_ORIENTATION, 1)}
    return {}


def _orientation(image: Image.Image) -> int:
    return 1 if image.format == "TIFF" else _exif_tags(image).get(_ORIENTATION, 1)  # Pillow turns TIFFs.


def _read(path: Path, levels: Levels | None, least_size: tuple[int, int] | None) -> Pixels:
    with open_image(path) as image:
        if (values := _deep_values(image, path)) is not None:
            return to_8_bits(values, levels or levels_of([values]) or Levels(0, 1))
        image.draft(None, least_size)
        try:
            image.load()
        except OSError:
            if image.format in ("JPEG", "MPO") and (whole := _unterminated_jpeg(path)):
                return shown_pixels(whole)
            raise
        return shown_pixels(image)


def _deep_values(image: Image.Image, path: Path) -> NDArray[Any] | None:
    if not is_deep(image):
        return None
    if image.mode != "RGB":
        return np.asarray(upright(image))
    colours = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if colours is None:
        raise ValueError("its 16-bit colours cannot be decoded")
    return colours[..., ::-1]


def _unterminated_jpeg(path: Path) -> Image.Image | None:
    """The picture, if all that the file lacks is its end marker. Then no padding can change its pixels."""
    content = path.read_bytes().removesuffix(_JPEG_END[:1])
    with _quietly():
        first, second = (Image.open(io.BytesIO(content + fill * 64 + _JPEG_END)) for fill in (b"\0", b"\xaa"))
    return first if first.tobytes() == second.tobytes() else None


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        try:
            ink, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, ink, screen, outputMode="RGB") or image
        except ImageCms.PyCMSError:  # Viewers ignore a profile that does not fit.
            pass
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
