"""Times a whole command and finds its peak memory."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

VCOD = Path(sys.executable).with_name("vcod")

# Run from a fresh process, since a child's peak memory starts at that of its parent.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
"""


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def time_command(command: list[object], **environment: str) -> Usage:
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    return Usage(*map(float, subprocess.check_output(launch, env=os.environ | environment).split()))
