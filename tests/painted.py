"""Frames whose answer is painted into them, for testing everything around the network."""

from unittest.mock import patch

import numpy as np
from PIL import Image

from vcod import Mark, detect, track
from vcod.detection.observation import Observation
from vcod.detection.pairs import PairDetector, Reasoner
from vcod.detection.prediction import Prediction
from vcod.detection.settings import Settings
from vcod.media.writer import VideoWriter
from vcod.tracking import Segment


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
            motion = None if stills or after is None else "any"
            yield Observation(frame, frame.pixels[..., 0].astype(np.float32), 0, frame.pixels, motion)
            after = frame


class RedReasoner(Reasoner):
    def add(self, observation):
        yield Prediction(
            observation.frame, observation.logits.clip(0).astype(np.uint8), observation.starts_scene
        )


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


def track_red(clip, out, object_id=1):
    """`track`, with a tracker that takes whatever is red."""

    def follow(segmenter, source, prompts, fps, progress):
        for frame in source.frames(fps):
            yield frame, {object_id: Segment.from_mask(frame.pixels[..., 0] > 127)}

    with patch("vcod.api.track.Segmenter"), patch("vcod.api.track.follow_both_ways", follow):
        return track(clip, out, [Mark(0, point=(20, 35), id=object_id)])
