"""Frames whose answer is painted into them, for testing everything around the network."""

from unittest.mock import patch

import numpy as np
from PIL import Image

from vcod.api.detect import detect
from vcod.detection.pairs import PairDetector, Reasoner
from vcod.detection.prediction import Prediction
from vcod.detection.settings import Settings
from vcod.media.writer import VideoWriter


def picture(*boxes, shape=(96, 160), level=230):
    """Dark green, with a red rectangle for each (x, y, width, height)."""
    pixels = np.full((*shape, 3), (0, 70, 30), np.uint8)
    for x, y, width, height in boxes:
        pixels[y : y + height, x : x + width, 0] = level
    return pixels


def walk(count):
    """Pictures of one object that goes to the right."""
    return [picture((10 + 4 * step, 30, 24, 16)) for step in range(count)]


def save_video(path, pictures, fps=6):
    with VideoWriter(path, fps, crf=12) as writer:
        for pixels in pictures:
            writer.write(pixels)
    return path


def save_folder(folder, pictures):
    folder.mkdir(parents=True)
    for number, pixels in enumerate(pictures):
        Image.fromarray(pixels).save(folder / f"{number:03d}.png")
    return folder


def contents(folder):
    """Every file's bytes, by its path within the folder."""
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class RedObserver:
    def __init__(self, limit):
        self.limit, self.seen = limit, 0

    def observe(self, frames, *, stills=False, after=None, gaze=None):
        for frame in frames:
            if self.seen == self.limit:
                raise KeyboardInterrupt
            self.seen += 1
            yield Prediction(frame, frame.pixels[..., 0].copy(), stills or after is None)
            after = frame


class RedReasoner(Reasoner):
    def add(self, observation):
        yield observation


class RedDetector(PairDetector):
    """Takes the red channel as the probability. It is interrupted once it has seen `limit` frames."""

    def __init__(self, limit=None):
        super().__init__(RedObserver(limit))

    @property
    def seen(self):
        return self.observer.seen

    def reasoner(self, *, stills=False):
        return RedReasoner()


def detect_red(inputs, out, detector=None, **options):
    with patch.object(Settings, "detector", return_value=detector or RedDetector()):
        return detect(inputs, out, **options)
