"""A first run that needs no footage."""

from pathlib import Path

from vcod.api.detect import detect
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.files import PathLike
from vcod.media.writer import VideoWriter
from vcod.pipeline.batch import Results
from vcod.progress import Progress, silent

_SECONDS, _FPS = 4, 24


def demo(out: PathLike = "vcod-demo", *, progress: Progress = silent) -> Results:
    """Make a video of a lizard hidden on gravel, and run `detect` on it. Both go into `out`."""
    video = Path(out) / "vcod-lizard.mp4"
    if not video.exists():  # Never replace footage, even under this name.
        with VideoWriter(video, _FPS, crf=22) as writer:
            for frame, _ in hidden_lizard(seconds=_SECONDS, fps=_FPS):
                writer.write(frame.pixels, frame.time_seconds)
                progress("making a clip", frame.number + 1, _SECONDS * _FPS)
    return detect(video, out, progress=progress)
