"""Textured discs on textured ground, with exact masks, and one small real model to follow them."""

from functools import cache

import cv2
import numpy as np

from vcod.tracking import Segmenter

SIZE = 224
SHAPE = (180, 320)
RED, BLUE, GREEN, SAND = (200, 50, 40), (40, 70, 210), (60, 120, 60), (200, 180, 130)


@cache
def segmenter():
    return Segmenter(size=SIZE, device="cpu", cached_views=32)


def texture(colour, seed):
    noise = np.random.default_rng(seed).normal(0, 45, SHAPE).astype(np.float32)
    return (np.add(colour, cv2.GaussianBlur(noise, (0, 0), 1.5)[..., None])).clip(0, 255).astype(np.uint8)


def disc(x, y, radius=16):
    rows, columns = np.indices(SHAPE)
    return np.hypot(columns - x, rows - y) <= radius


def scene(*discs, ground=GREEN):
    """A frame with a disc for each (x, y, colour). Its texture moves with it."""
    pixels = texture(ground, sum(ground))
    for x, y, colour in discs:
        pixels[disc(x, y)] = np.roll(texture(colour, sum(colour)), (y, x), (0, 1))[disc(x, y)]
    return pixels


def iou(first, second):
    return (first & second).sum() / (first | second).sum()
