"""Draws objects on their frames, for the overlay video, for thumbnails and for notebooks."""

import io
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from vcod.arrays import Pixels
from vcod.detection.postprocess.blobs import Blob
from vcod.masks.boxes import Box

# Vivid colours that foliage, soil, water and tissue rarely have.
_COLOURS = ((255, 45, 150), (0, 205, 255), (255, 200, 0), (165, 110, 255), (255, 115, 35), (60, 235, 150))
_TINT = 0.22
_SHEET_COLUMNS = 3
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def object_colour(object_id: int) -> tuple[int, int, int]:
    return _COLOURS[(object_id - 1) % len(_COLOURS)]


def draw(pixels: Pixels, blobs: Mapping[int, Blob], longest_side: int, view: Box | None = None) -> Pixels:
    """The frame with its objects marked and labelled, shrunk if need be. A `view` of part has no labels."""
    labels = view is None
    view = view or Box(0, 0, pixels.shape[1], pixels.shape[0])
    scale = min(1, longest_side / max(view.width, view.height))
    width, height = max(1, round(view.width * scale)), max(1, round(view.height * scale))
    # Averaging is slow at fractional scales, and is only needed against aliasing.
    method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    picture = np.asarray(cv2.resize(pixels[view.window], (width, height), interpolation=method), np.uint8)
    # The largest comes last, so that nothing covers its label.
    for object_id, blob in sorted(blobs.items(), key=lambda pair: pair[1].area_pixels):
        box = Box(*np.multiply((blob.box.x - view.x, blob.box.y - view.y, *blob.box[2:]), scale))
        _paint(picture, blob, box, object_colour(object_id))
        if labels:
            _label(picture, f"{object_id}: {blob.confidence:.0%}", box, object_colour(object_id))
    return picture


def close_up(pixels: Pixels, object_id: int, blob: Blob, size: tuple[int, int]) -> Pixels:
    """One object with some of its surroundings, in at most this width and height."""
    frame_height, frame_width = pixels.shape[:2]
    zoom = max(1.4 * blob.box.width / size[0], 1.4 * blob.box.height / size[1], 0.5)
    width, height = min(frame_width, round(size[0] * zoom)), min(frame_height, round(size[1] * zoom))
    x = np.clip(round(blob.box.x + (blob.box.width - width) / 2), 0, frame_width - width)
    y = np.clip(round(blob.box.y + (blob.box.height - height) / 2), 0, frame_height - height)
    return draw(pixels, {object_id: blob}, max(size), Box(x, y, width, height))


def contact_sheet(pictures: Sequence[tuple[Pixels, str]]) -> bytes:
    """A PNG of pictures in rows, each with its caption and at the first one's size."""
    (height, width), columns = pictures[0][0].shape[:2], min(len(pictures), _SHEET_COLUMNS)
    sheet = Image.new("RGB", (columns * (width + 2), -(-len(pictures) // columns) * (height + 2)), "white")
    for index, (pixels, caption) in enumerate(pictures):
        tile = ImageOps.pad(Image.fromarray(pixels), (width, height), color="white")
        ImageDraw.Draw(tile).text((6, 4), caption, "white", font_size=14, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (index % columns * (width + 2) + 1, index // columns * (height + 2) + 1))
    sheet.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def _paint(picture: Pixels, blob: Blob, box: Box, colour: tuple[int, int, int]) -> None:
    """Tint lightly, so that the animal can still be told from a stone, and outline."""
    region = picture[box.window]
    if region.size == 0:
        return
    mask = cv2.resize(blob.patch.astype(np.uint8), region.shape[1::-1])
    blend = np.column_stack([np.eye(3) * (1 - _TINT), np.multiply(colour, _TINT)])
    cv2.copyTo(cv2.transform(region, blend), mask, region)
    corner = (int(box.x), int(box.y))
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)
    cv2.drawContours(picture, outlines, -1, colour, 2, cv2.LINE_AA)


def _label(picture: Pixels, text: str, box: Box, colour: tuple[int, int, int]) -> None:
    font_scale = max(0.45, max(picture.shape) / 1600)
    (width, height), _ = cv2.getTextSize(text, _FONT, font_scale, 1)
    pad = height // 3
    x = max(0, min(round(box.x + (box.width - width) / 2), picture.shape[1] - width - pad))
    baseline = max(round(box.y) - 2 * pad, height + pad)
    cv2.rectangle(picture, (x - pad, baseline - height - pad), (x + width + pad, baseline + pad), colour, -1)
    cv2.putText(picture, text, (x, baseline), _FONT, font_scale, (0, 0, 0), 1, cv2.LINE_AA)
