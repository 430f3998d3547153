"""From a decoded picture to the pixels that a player shows."""

from dataclasses import dataclass
from typing import Any, Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, Interpolation, VideoReformatter
from numpy.typing import NDArray

from vcod.arrays import Pixels
from vcod.media.depth import Levels, to_8_bits

# FFmpeg's default is darker by about a level, and gives colours blocky edges.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@dataclass(frozen=True)
class Display:
    """How a video is shown. Its first frame decides, so that all its frames have one size."""

    height: int
    width: int
    """With square pixels, before any turn."""
    transposed: bool = False
    flips_rows: bool = False
    flips_columns: bool = False

    @classmethod
    def of(cls, first: av.VideoFrame, pixel_aspect: float) -> Self:
        size = first.height, max(1, round(first.width * pixel_aspect))
        matrix = first.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(*size)
        # The stored point (x, y) shows at (ax + cy, bx + dy). The angle alone would miss mirror images.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(*size, True, b < 0, c < 0) if abs(b) > abs(a) else cls(*size, False, d < 0, a < 0)

    @property
    def size(self) -> tuple[int, int]:
        """(height, width) as shown."""
        return (self.width, self.height) if self.transposed else (self.height, self.width)

    def show(self, picture: av.VideoFrame, converter: VideoReformatter, levels: Levels | None) -> Pixels:
        """Convert by the picture's own colour range and matrix, or by `levels` if it `is_raw`.

        Reusing `converter` saves setting it up.
        """
        pixels = to_8_bits(raw_values(picture), levels) if levels else _to_rgb(picture, converter)
        if picture.interlaced_frame:
            pixels = _top_field(pixels)
        if pixels.shape[:2] != (self.height, self.width):
            pixels = cv2.resize(pixels, (self.width, self.height), interpolation=cv2.INTER_LINEAR)
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.flips_rows:
            pixels = cv2.flip(pixels, 0)
        if self.flips_columns:
            pixels = cv2.flip(pixels, 1)
        return pixels


def is_raw(picture: av.VideoFrame) -> bool:
    """Whether it holds a sensor's readings, as thermal cameras record: grey, in more than 8 bits."""
    return picture.format.name.startswith(("gray1", "grayf"))


def raw_values(picture: av.VideoFrame) -> NDArray[Any]:
    """(height, width), as uint16 or float32."""
    return picture.to_ndarray(format="grayf32le" if picture.format.name.startswith("grayf") else "gray16le")


def _to_rgb(picture: av.VideoFrame, converter: VideoReformatter) -> Pixels:
    # Phones record HDR by default, which looks washed out unless its tones are mapped.
    is_hdr = picture.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
    # FFmpeg's exact conversion is several times quicker to separate planes than to packed RGB.
    planar = converter.reformat(
        picture,
        format="gbrp",
        interpolation=Interpolation.BILINEAR if is_hdr else _EXACT,  # Together they give stripes.
        dst_color_trc=ColorTrc.BT709 if is_hdr else None,
        dst_color_primaries=ColorPrimaries.BT709 if is_hdr else None,
        threads=1,
    )
    green, blue, red = (
        np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
        for plane in planar.planes
    )
    return np.asarray(cv2.merge([red, green, blue]), np.uint8)


def _top_field(pixels: Pixels) -> Pixels:
    """Redraw the odd rows from the even ones. They were shot apart, which combs moving edges."""
    field = pixels[::2]
    between = cv2.addWeighted(field, 0.5, np.concatenate([field[1:], field[-1:]]), 0.5, 0)
    whole = np.empty_like(pixels)
    whole[::2], whole[1::2] = field, between[: len(pixels) // 2]
    return whole
