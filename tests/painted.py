"""Frames whose answer is painted into them, for testing everything around the network."""

from inspect import signature

import numpy as np
from PIL import Image

from tests.tracking.colour_tracker import ColourTracker
from vcod import Detector, Mark, detect, track
from vcod.detection.frame_output import FrameOutput
from vcod.detection.ignoring import IgnoredRegions
from vcod.detection.pipeline import ClipPipeline
from vcod.detection.postprocess.base import PostProcessor
from vcod.masks import Box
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


class RedPredictor:
    """Takes the red channel as the probability. It is interrupted once it has seen `limit` frames."""

    def __init__(self, limit=None, skips_repeats=False):
        self.limit, self.skips_repeats, self.seen = limit, skips_repeats, 0

    def predict(self, frames, *, stills=False, after=None, selector=None):
        for frame in frames:
            if self.seen == self.limit:
                raise KeyboardInterrupt
            self.seen += 1
            share = (frame.pixels[..., 0].astype(np.float32) + 0.01) / 255.02
            motion = None if stills or after is None else "any"
            yield FrameOutput(frame, np.log(share / (1 - share)), 99, frame.pixels, motion)
            after = frame


class RedDetector(Detector):
    """A detector whose network is a `RedPredictor`, with nothing added to its answers."""

    def __init__(self, predictor=None, **settings):
        super().__init__(**settings)
        self.predictor = predictor or RedPredictor()

    def pipeline(self, stills):
        ignored = IgnoredRegions([Box(*region) for region in self.settings.ignore])
        skips = self.predictor.skips_repeats
        return ClipPipeline(self.predictor, PostProcessor(), self.settings.threshold, ignored, stills, skips)


def detect_red(inputs, out, predictor=None, **options):
    settings = {name: options.pop(name) for name in signature(Detector).parameters if name in options}
    return detect(inputs, out, detector=RedDetector(predictor, **settings), **options)


def track_red(clip, out, object_id=1):
    return track(clip, out, [Mark(0, point=(20, 35), id=object_id)], tracker=ColourTracker())
