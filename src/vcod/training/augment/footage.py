"""Makes clean photographs look like footage: graded, blurred, captioned, boxed in and compressed."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.datasets.synthetic.fields import smooth_noise
from vcod.media.resizing import resize
from vcod.motion.flow import pixel_grid
from vcod.training.augment.imaging import Size, blend, log_uniform

_CHARACTERS = list(string.ascii_letters + string.ascii_uppercase + string.digits * 3 + "     :/-")


def as_footage(
    rng: Generator, frames: list[Pixels], alpha: Floats, harm: float, enlargement: float = 1
) -> tuple[list[Pixels], Floats]:
    """Treat the frames alike, but for their noise. `harm`, up to 1, scales the chance of each defect.

    With an `enlargement`, they look like a small window of a frame, enlarged that many times.
    """
    size = alpha.shape
    if rng.random() < 0.1 * harm:
        layer, cover = _stems(rng, frames[-1])
        frames, alpha = [blend(frame, layer, cover) for frame in frames], alpha * (1 - cover)
    [lens_rng] = rng.spawn(1)
    if lens_rng.random() < 0.14:
        frames, alpha = _smudged(lens_rng, frames, alpha, enlargement)
    grade = _grade(rng)
    frames = [cv2.transform(frame, grade) for frame in frames]
    if rng.random() < 0.3:  # Exposure drifts.
        frames[0] = cv2.convertScaleAbs(frames[0], alpha=rng.normal(1, 0.03))
    if rng.random() < 0.3 * harm:
        sigmas = rng.uniform(0.3, 1.5, 2)
        frames = [cv2.GaussianBlur(frame, (0, 0), sigmas[0], sigmaY=sigmas[1]) for frame in frames]
    for chance, draw in ((0.35, _captions), (0.2, _bars)):
        if enlargement == 1 and rng.random() < chance * harm:
            layer, cover = draw(rng, size)
            frames = [blend(frame, layer, cover) for frame in frames]
            alpha = alpha * (1 - cover) if draw is _bars else alpha
    if enlargement > 1 or rng.random() < 0.6 * harm:
        scale = 1 / enlargement if enlargement > 1 else min(1, rng.uniform(0.45, 1.4))
        quality = int(rng.integers(25 if enlargement == 1 else 50, 92))
        noise = log_uniform(rng, 0.3, 4)
        frames = [_record(rng, frame, scale, noise, quality) for frame in frames]
    return frames, alpha


def _grade(rng: Generator) -> Floats:
    """An affine map of colours. Some are grey, as night cameras are."""
    saturation = 0 if rng.random() < 0.05 else rng.uniform(0.7, 1.25)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([[0.3, 0.59, 0.11]])
    contrast = rng.uniform(0.75, 1.15)
    gains = contrast * (1 + min(saturation, 1) * rng.normal(0, 0.04, (3, 1)))
    offset = np.full((3, 1), 110 * (1 - contrast) + rng.normal(0, 10))
    return np.hstack([gains * mixing, offset]).astype(np.float32)


def _smudged(
    rng: Generator, frames: list[Pixels], alpha: Floats, enlargement: float
) -> tuple[list[Pixels], Floats]:
    """A drop on the lens or a painted-out logo. It stays put while the ground goes by, and is no object."""
    size = np.array(alpha.shape[::-1])
    reach = (
        size[1] * log_uniform(rng, 0.02, 0.06) * min(enlargement, 2.5) * np.array([log_uniform(rng, 1, 5), 1])
    )
    centre = size * (rng.beta(0.6, 0.6, 2) * 0.88 + 0.06)
    offsets = np.abs(pixel_grid(*alpha.shape) - centre) / reach
    hole = (offsets ** rng.uniform(2, 6)).sum(-1) + 0.2 * smooth_noise(rng, alpha.shape, reach[1]) < 1
    cover, blur = (
        cv2.GaussianBlur(hole.astype(np.float32), (0, 0), rng.uniform(0.5, 2)).clip(0, 1),
        rng.uniform(3, 9),
    )
    if rng.random() < 0.6:
        fillings = [cv2.inpaint(frame, hole.view(np.uint8), 3, cv2.INPAINT_TELEA) for frame in frames]
    else:
        fillings = [cv2.GaussianBlur(frame, (0, 0), blur) for frame in frames]
    return [blend(*pair, cover) for pair in zip(frames, fillings, strict=True)], alpha * (1 - cover)


def _stems(rng: Generator, frame: Pixels) -> tuple[Pixels, Floats]:
    """Grass and twigs in front, in the picture's own colours."""
    size = height, width = frame.shape[:2]
    layer, cover, lean = np.zeros_like(frame), np.zeros(size, np.uint8), rng.normal(0, 0.3)
    for _ in range(rng.integers(4, 30)):
        steps = np.exp(1j * (lean + rng.normal(0, 0.35) - np.pi / 2 + rng.normal(0, 0.08, 8).cumsum()))
        root = complex(rng.uniform(0, width), rng.uniform(0.4, 1.1) * height)
        path = root + steps.cumsum() * height * rng.uniform(0.04, 0.12)
        points = [np.c_[path.real, path.imag].astype(np.int32)]
        colour = frame[rng.integers(height), rng.integers(width)] * rng.uniform(0.6, 1.4)
        thickness = round(log_uniform(rng, 1, 6))
        cv2.polylines(layer, points, False, colour.tolist(), thickness + 3)
        cv2.polylines(cover, points, False, 255, thickness, cv2.LINE_AA)
    grained = cv2.addWeighted(layer, 0.7, cv2.flip(frame, -1), 0.3, 0)
    return grained, cv2.blur(cover, (2, 2)) / np.float32(255)


def _captions(rng: Generator, size: Size) -> tuple[Pixels, Floats]:
    """Time stamps, subtitles and logos, mostly near the top and bottom."""
    layer, cover = np.zeros((*size, 3), np.uint8), np.zeros(size, np.uint8)
    for _ in range(rng.integers(1, 4)):
        x = int(size[1] * rng.choice([rng.uniform(0, 0.1), rng.uniform(0.1, 0.9), rng.uniform(0.8, 0.9)]))
        y = int(size[0] * rng.choice([rng.uniform(0.05, 0.2), rng.uniform(0.8, 0.98)]))
        colour = (255, 255, 255) if rng.random() < 0.6 else rng.integers(0, 256, 3).tolist()
        text = "".join(rng.choice(_CHARACTERS, rng.integers(2, 22)))
        font, scale, thickness = int(rng.integers(0, 8)), log_uniform(rng, 0.3, 1), int(rng.integers(1, 3))
        badge = (rng.uniform(-25, 15, (rng.integers(3, 9), 2)) + np.array([x, y])).astype(np.int32)
        badge_colour, has_badge = rng.integers(0, 256, 3).tolist(), rng.random() < 0.4
        for canvas, ink, badge_ink in ((layer, colour, badge_colour), (cover, 255, 255)):
            if has_badge:
                cv2.fillPoly(canvas, [cv2.convexHull(badge)], badge_ink)
            cv2.putText(canvas, text, (x, y), font, scale, ink, thickness, cv2.LINE_AA)
    return layer, cover * np.float32(min(1, rng.uniform(0.4, 1.5)) / 255)


def _bars(rng: Generator, size: Size) -> tuple[Pixels, Floats]:
    cover = np.zeros(size, np.float32)
    across = cover if rng.random() < 0.65 else cover.T
    thickness = max(1, round(len(across) * rng.uniform(0.03, 0.16)))
    across[:thickness] = across[-thickness:] = 1
    return np.full((*size, 3), rng.integers(0, 17), np.uint8), cover


def _record(rng: Generator, frame: Pixels, scale: float, noise: float, quality: int) -> Pixels:
    size = frame.shape[:2]
    small = resize(frame, (round(size[0] * scale), round(size[1] * scale)))
    grain = rng.standard_normal((*small.shape[:2], 1), dtype=np.float32) * noise
    _, encoded = cv2.imencode(".jpg", cv2.convertScaleAbs(small + grain), [cv2.IMWRITE_JPEG_QUALITY, quality])
    decoded = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    assert decoded is not None
    return resize(decoded, size)
