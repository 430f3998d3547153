"""A second tracker, whole in this file: an object is the nearest region of its colour."""

import cv2
import numpy as np

from vcod.tracking import Segment


class ColourTracker:
    name = "colour"

    def segment(self, pixels, prompt, window=None):
        if prompt.mask is not None:
            return [Segment.from_mask(prompt.mask)]
        box = prompt.extent
        x, y = prompt.clicks[0][:2] if prompt.clicks else (box.x + box.width / 2, box.y + box.height / 2)
        colour = cv2.blur(pixels, (5, 5))[int(y), int(x)]
        return [Segment.from_mask(_nearest_region(pixels, colour, (x, y)))]

    def follow(self, pixels, start, *, searches=True):
        return ColourTrack(pixels, start if isinstance(start, Segment) else self.segment(pixels, start)[0])


class ColourTrack:
    def __init__(self, pixels, start):
        self.latest, self._box = start, start.box
        self._colour = np.median(pixels[start.mask()], axis=0) if start.is_present else None

    def step(self, pixels):
        if box := self._box:
            centre = box.x + box.width / 2, box.y + box.height / 2
            self.latest = Segment.from_mask(_nearest_region(pixels, self._colour, centre))
            self._box = self.latest.box or box
        return self.latest


def _nearest_region(pixels, colour, place):
    alike = np.linalg.norm(pixels - np.float32(colour), axis=-1) < 70
    count, labels, _, centres = cv2.connectedComponentsWithStats(alike.view(np.uint8))
    return labels == 1 + np.linalg.norm(centres[1:] - place, axis=1).argmin() if count > 1 else alike
