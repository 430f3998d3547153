"""Runs an exported OSCNet on video, with only numpy, OpenCV and onnxruntime.

detect = VideoDetector("model.onnx")
for frame in frames:  # uint8 RGB, in order, about six a second
    probability = detect(frame)
"""

import json
import os
from typing import Any

import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.media.resizing import resize
from vcod.models.architecture import Architecture
from vcod.motion.cues import cues_after, thumbnail


class VideoDetector:
    def __init__(self, model: str | os.PathLike[str], **options: Any) -> None:
        """`options`, such as `providers`, are those of `onnxruntime.InferenceSession`."""
        # ONNX Runtime reports its use to Microsoft unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._session = onnxruntime.InferenceSession(model, **options)
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._architecture = Architecture(backbone="", **json.loads(metadata["architecture"]))
        self.reset()

    def reset(self) -> None:
        """Forget the last frame, before another video. Cuts within a video are noticed."""
        self._before: Pixels | None = None
        self._memory: Floats | None = None

    def __call__(self, frame: Pixels) -> Floats:
        """From 0 to 1, at the frame's size: the probability that each pixel is part of an object."""
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,):
            raise ValueError(f"a frame is uint8 RGB, (height, width, 3), not {frame.dtype} {frame.shape}")
        pixels = resize(frame, self._architecture.input_size(*frame.shape[:2]))
        before, now = self._before, thumbnail(pixels, self._architecture.cue_patch_size)
        cues, motion = cues_after(before, now)
        inputs = {"frame": frame, "cues": cues} | ({"memory": self._memory} if motion else {})
        probability, self._memory = self._session.run(["probability", "next_memory"], inputs)
        self._before = now
        return probability
