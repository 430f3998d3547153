"""Time finding the clips among 500 videos, some of them broken, and reaching frames of a one-hour video.

    python benchmarks/input_speed.py

The videos are 720p H.264 at 30 fps with sound, made by the `ffmpeg` command. The long one takes 1.4 GB.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vcod.api.inputs import find_sources
from vcod.media.video import VideoSource

CLIP_SECONDS = 10
FPS = 30


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def write_season(root: Path, clip: Path) -> None:
    """Ten cards of fifty videos with the same names. One in 25 is cut short or empty."""
    data = clip.read_bytes()
    for number in range(500):
        path = root / f"card{number // 50}/DCIM/IMG_{number % 50:04}.MP4"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 25:
            os.link(clip, path)
        else:
            path.write_bytes(data[: len(data) // 2 * (number % 2)])


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall_start, time.process_time() - cpu_start
    print(f"{what:40}{wall:6.2f} s wall{cpu:6.2f} s CPU", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clip, hour, season = (Path(scratch, name) for name in ("clip.mp4", "hour.mp4", "season"))
        sources = ["-f", "lavfi", "-i", f"testsrc2=s=1280x720:r={FPS}", "-f", "lavfi", "-i", "sine"]
        ffmpeg(*sources, "-t", CLIP_SECONDS, "-preset", "veryfast", "-b:v", "3M", "-g", 2 * FPS, clip)
        ffmpeg("-stream_loop", 3600 // CLIP_SECONDS - 1, "-i", clip, "-c", "copy", hour)
        write_season(season, clip)
        with timed("Finding and opening 500 videos"):
            found = find_sources(season, out=Path(scratch, "out"))
        print(f"  {len(found.sources)} clips and {len(found.failures)} failures")
        for what, start in (("First frame", 0), ("Resuming in the middle", 1800 * FPS)):
            with timed(f"{what} of an hour"):
                video = VideoSource(hour)
                video.estimate_count()
                next(video.frames(start=start))
