"""The detector: frames in, objects out. The commands are built on it too."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from vcod.detection.custom import CustomPredictor, Model
from vcod.detection.detections import Detections, FrameDetections
from vcod.detection.ignoring import IgnoredRegions
from vcod.detection.offline.processor import OfflineProcessor
from vcod.detection.offline.sightings import Examiner
from vcod.detection.online.processor import OnlineProcessor
from vcod.detection.pipeline import ClipPipeline
from vcod.detection.postprocess.base import PostProcessor
from vcod.detection.predictor import OSCNetPredictor, Predictor
from vcod.detection.settings import Mode, Settings
from vcod.detection.videos import Video, frames_of
from vcod.errors import VcodError
from vcod.masks.boxes import Box
from vcod.media.source import DEFAULT_FPS
from vcod.tracking import ObjectTracker
from vcod.tracking.segmenter import open_tracker


class Detector:
    """Finds objects in one clip at a time, in memory. Its models load once, on first use.

    Use it from one thread at a time.

    Args:
        mode: `best` tracks objects through the clip. `fast` answers each frame from the past alone. `pairs`
            is the network alone, as the paper runs it.
        weights: `small`, `base`, a weights file or a training run's folder.
        model: Your own network, in place of those: any callable from `(previous, current)`, each (N, 3, H, W)
            from 0 to 1, to logits (N, 1, H, W).
        size: The side, or (height, width), to which frames are resized for `model`. By default they are not.
        backbone: A folder with the pretrained backbone, for a machine that cannot reach the hub.
        tracker: For `best`: a SAM 2.1 model's size or folder, or your own `ObjectTracker`.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. A `model` stays on the device that it is on.
        exact: Run the network in float32 on the whole of every frame, changed or not.
        threshold: The probability from which a pixel belongs to an object.
        ignore: Regions (x, y, width, height), in pixels, that play no part. Their probability is 0.
    """

    def __init__(
        self,
        mode: Mode = "best",
        weights: str | Path = "small",
        *,
        model: Model | None = None,
        size: int | tuple[int, int] | None = None,
        backbone: str | Path | None = None,
        tracker: str | Path | ObjectTracker = "small",
        device: str = "auto",
        exact: bool = False,
        threshold: float = 0.5,
        ignore: Sequence[Sequence[float]] = (),
    ) -> None:
        try:
            regions = tuple(tuple(map(float, region)) for region in ignore)
        except (TypeError, ValueError):
            raise VcodError(f"ignore is a list of (x, y, width, height), not {ignore!r:.80}") from None
        named_tracker = tracker if isinstance(tracker, str | Path) else "small"
        self.settings = Settings(mode, weights, backbone, named_tracker, device, exact, threshold, regions)
        self.is_custom = model is not None or named_tracker is not tracker
        """It holds a user's own code, so its `settings` do not describe it."""
        if model is None and size is not None:
            raise VcodError("size is for your own model: weights know theirs")
        if model is not None and (weights != "small" or backbone):
            raise VcodError("give either weights or a model, and not both")
        self.predictor: Predictor = (
            OSCNetPredictor(self.settings) if model is None else CustomPredictor(model, size)
        )
        self.tracker = open_tracker(tracker, device=device)

    def __call__(
        self, video: Video, *, fps: float | Literal["all"] = DEFAULT_FPS, stills: bool = False
    ) -> Detections:
        """The whole clip's results, which hold all its frames. For a long one, use `stream`."""
        return Detections(tuple(self.stream(video, fps=fps, stills=stills)))

    def stream(
        self, video: Video, *, fps: float | Literal["all"] = DEFAULT_FPS, stills: bool = False
    ) -> Iterator[FrameDetections]:
        """Each frame's results, in order and in flat memory. `best` reads up to 48 frames ahead.

        Args:
            video: A video file, an image, a folder of frames, a uint8 (T, H, W, 3) RGB array, a (T, 3, H, W)
                tensor that is uint8 or from 0 to 1, or any iterable of single such frames or of PIL images.
            fps: The rate at which a video file is sampled. Other frames are all taken, as six to a second.
            stills: No frame bears on another. That is assumed of a single image.
        """
        frames, stills = frames_of(video, fps, stills)
        return (found for found in self.pipeline(stills).advance(frames) if found)

    def pipeline(self, stills: bool) -> ClipPipeline:
        """A new one for a clip."""
        settings = self.settings
        ignored = IgnoredRegions([Box(*region) for region in settings.ignore])
        processor = PostProcessor() if stills else self.postprocessor()
        return ClipPipeline(
            self.predictor, processor, settings.threshold, ignored, stills, settings.saves_work
        )

    def postprocessor(self) -> PostProcessor:
        """A new one for a video."""
        if self.settings.mode == "best":
            return OfflineProcessor(Examiner(self.predictor, self.tracker))
        return OnlineProcessor(self.predictor) if self.settings.mode == "fast" else PostProcessor()
