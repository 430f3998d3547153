"""`vcod detect` with its defaults on a long, mostly empty video: once unbroken, and once killed five times.

    python benchmarks/long_video.py [--minutes 60]

The video is 720p at 30 fps from a fixed camera, and an animal crosses it every ten minutes.
"""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from footage import camera_trap
from timing import VCOD

from vcod.files import digest_of

KILLS = 5


def memory_over_time(command: list[object]) -> list[float]:
    """Megabytes, five times a second."""
    process, samples = psutil.Popen(command), []
    while process.poll() is None:
        samples.append(process.memory_info().rss / 1e6)
        time.sleep(0.2)
    assert process.returncode == 0
    return samples


def kill_at(command: list[object], masks: Path, count: int) -> None:
    with subprocess.Popen(command) as process:
        while sum(1 for _ in masks.glob("*.png")) < count:
            assert process.poll() is None, "it ended before it could be killed"
            time.sleep(1)
        process.kill()


def digests(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): digest_of(path) for path in folder.rglob("*") if path.is_file()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        video, unbroken, killed = (Path(scratch, name) for name in ("trap.mp4", "unbroken", "killed"))
        visits = camera_trap(video, arguments.minutes)
        start = time.perf_counter()
        megabytes = memory_over_time([VCOD, "detect", video, "--out", unbroken])
        print(
            f"unbroken: {time.perf_counter() - start:.0f} s for {video.stat().st_size / 1e6:.0f} MB of video"
        )
        print(
            "peak MB in each sixth of the run:", *(round(max(part)) for part in np.array_split(megabytes, 6))
        )
        with (unbroken / "events.csv").open(encoding="utf-8-sig") as file:
            spans = [f"{row['start_seconds']}–{row['end_seconds']}" for row in csv.DictReader(file)]
        print(f"visits from {visits} s, and events at", *spans, flush=True)

        command, start = [VCOD, "detect", video, "--out", killed], time.perf_counter()
        frames = 360 * arguments.minutes
        for count in sorted(random.Random(0).sample(range(1, frames * 9 // 10), KILLS)):
            kill_at(command, killed / "trap", count)
        subprocess.run(command, check=True)
        print(f"killed {KILLS} times: {time.perf_counter() - start:.0f} s in all")
        expected, found = digests(unbroken), digests(killed)
        differing = sorted({path for path, _ in expected.items() ^ found.items()})
        print(f"{len(differing)} of {len(expected)} files differ", *differing[:5])


if __name__ == "__main__":
    main()
