"""Peak memory of `vcod detect` on 720p video with an animal always in view, and on ten times as much of it.

python benchmarks/detect_memory.py [--mode best|fast] [--seconds 4]
"""

import argparse
import tempfile
from pathlib import Path

from detect_speed import write_video
from timing import VCOD, time_command

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--mode", default="best")
    parser.add_argument("--seconds", type=int, default=4, help="of the shorter video")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # The first run may have to compile the models, which would count against it.
        for seconds in (1, arguments.seconds, 10 * arguments.seconds):
            write_video(video := Path(scratch, f"{seconds}.mp4"), seconds)
            usage = time_command(
                [VCOD, "detect", video, "--mode", arguments.mode, "--out", Path(scratch, "out")]
            )
            print(
                f"{seconds} s of video: {usage.peak_megabytes:.0f} MB, {usage.wall_seconds:.0f} s", flush=True
            )
