"""Times `detect` and `track` as frames grow larger, more numerous and more crowded. Start-up is included.

    python benchmarks/scaling.py [JOB:FRAMES:HEIGHT:OBJECTS ...] [--python]

A job is `fast`, `best` or `track`. `--python` calls the function in a new interpreter instead of the command.
"""

import argparse
import sys
import tempfile
import threading
import time
from pathlib import Path

from footage import herd
from timing import VCOD, Usage, time_command

from vcod.masks import bounding_box

SHAPES = ["10:360:1", "10:720:1", "60:720:1", "30:2160:1", "10:720:10"]
CASES = [f"{job}:{shape}" for job in ("fast", "best", "track") for shape in SHAPES]


def command_for(job: str, video: Path, out: Path, boxes: list[tuple], python: bool) -> list[object]:
    if python:
        marks = ", ".join(f"vcod.Mark(0, id={key}, box={box})" for key, box in enumerate(boxes, 1))
        call = f"track(video, out, [{marks}])" if job == "track" else f"detect(video, out, mode={job!r})"
        return [sys.executable, "-c", f"import sys, vcod; _, video, out = sys.argv; vcod.{call}", video, out]
    if job == "track":
        marks = [f"--box={key}:0={','.join(map(str, box))}" for key, box in enumerate(boxes, 1)]
        return [VCOD, "track", video, "--out", out, *marks]
    return [VCOD, "detect", video, "--out", out, "--mode", job]


def run(case: str, python: bool) -> tuple[Usage, float]:
    """Also the seconds until the first mask is on disk."""
    job, frames, height, objects = case.split(":")
    with tempfile.TemporaryDirectory() as scratch:
        video, out = Path(scratch, "herd.mp4"), Path(scratch, "out")
        ids = herd(video, int(frames), int(height), int(objects))
        boxes = [tuple(map(int, bounding_box(ids == key))) for key in range(1, int(objects) + 1)]
        start, first = time.perf_counter(), []

        def watch() -> None:
            while not (out / "herd/00000.png").exists():
                time.sleep(0.02)
            first.append(time.perf_counter() - start)

        threading.Thread(target=watch, daemon=True).start()
        return time_command(command_for(job, video, out, boxes, python)), first[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--python", action="store_true")
    arguments = parser.parse_args()
    print(f"vcod --help: {sorted(time_command([VCOD, '--help']).wall_seconds for _ in range(9))[4]:.2f} s")
    for job in {case.split(":")[0] for case in arguments.cases}:
        run(f"{job}:3:360:1", arguments.python)  # To compile its models.
    print("job | frames | height | objects | first mask, s | all, s | peak MB")
    for case in arguments.cases:
        usage, first_seconds = run(case, arguments.python)
        figures = f"{first_seconds:.1f}", f"{usage.wall_seconds:.1f}", f"{usage.peak_megabytes:.0f}"
        print(*case.split(":"), *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
