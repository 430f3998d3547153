"""Spreads a batch's clips over a Ray cluster whose machines all see the same files."""

import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from vcod.detection.detector import Detector
from vcod.detection.settings import Settings
from vcod.errors import VcodError
from vcod.files import digest_of
from vcod.models.checkpoint import open_checkpoint
from vcod.pipeline.batch import Outcome, Runner, attempt
from vcod.pipeline.detect_clip import ClipOptions, detect_clip
from vcod.pipeline.inputs.found import Failure
from vcod.pipeline.jobs import ClipJob, release
from vcod.pipeline.ray_connection import connected
from vcod.progress import Progress
from vcod.reports.detect_files import ASSETS

# More cores do more as further workers than as threads of one.
_CORES_PER_CLIP, _BYTES_PER_CLIP = 2, 1.5e9
# A retry goes on from the clip's resume state. A clip that kills this many workers is itself the cause.
_RETRIES = 8


@dataclass(frozen=True)
class _Order:
    """What a worker needs besides its job."""

    settings: Settings
    options: ClipOptions
    folder: Path
    """Where relative paths start."""
    release: str
    weights: str
    threads: int


def on_cluster(address: str | None, settings: Settings, options: ClipOptions, progress: Progress) -> Runner:
    def run(jobs: Sequence[ClipJob]) -> Iterator[tuple[ClipJob, Outcome]]:
        with connected(address):
            needs = _needs(settings.device)
            order = _Order(settings, options, Path.cwd(), release(), _weights(settings), needs["num_cpus"])
            task = ray.remote(max_retries=_RETRIES, **needs)(_work)
            # A long clip that came last would leave the other workers idle.
            longest_first = sorted(jobs, key=lambda job: -(job.source.estimate_count(options.fps) or 0))
            pending = {task.remote(order, job): job for job in longest_first}
            try:
                while pending:
                    progress("clips", len(jobs) - len(pending), len(jobs))
                    [done], _ = ray.wait(list(pending))
                    job = pending.pop(done)
                    yield job, _outcome(done, job)
            finally:
                for reference in pending:
                    ray.cancel(reference)

    return run


def _needs(device: str) -> dict[str, Any]:
    """One clip's share of a machine, which the smallest machine can give."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and "CPU" in node["Resources"]]
    has_gpu = any("GPU" in node for node in nodes)
    if device.startswith("cuda") and not has_gpu:
        raise VcodError(f"the device {device} is not available: the Ray cluster has no GPU")
    return {
        "num_cpus": max(1, int(min([_CORES_PER_CLIP, *(node["CPU"] for node in nodes)]))),
        "memory": int(min([_BYTES_PER_CLIP, *(node["memory"] for node in nodes)])),
        "num_gpus": int(has_gpu and device != "cpu"),
        "max_calls": 0,  # Or else a GPU's worker would end after each clip, and load the models again.
    }


def _outcome(reference: Any, job: ClipJob) -> Outcome:
    try:
        return ray.get(reference)
    except RayTaskError as error:
        raise error.cause from None
    except RayError as error:
        label = job.source.path or job.source.name
        return Failure(job.source.path, f"{label}: its workers kept dying ({type(error).__name__})")


def _work(order: _Order, job: ClipJob) -> Outcome:
    """On a worker."""
    with suppress(OSError):  # Absolute paths do not need it, and the others are checked next.
        os.chdir(order.folder)
    machine = f"the worker on {socket.gethostname()}"
    # A file that has gone since is the clip's own failure, so only its folder is asked for.
    for path in (order.options.out / ASSETS, *(file.parent for file in job.source.files[:1])):
        if not path.exists():
            raise VcodError(f"{machine} cannot see {path}: every machine needs the files at the same paths")
    if (release(), _weights(order.settings)) != (order.release, order.weights):
        raise VcodError(f"{machine} has another vcod or other weights: install the same on every machine")
    return attempt(partial(detect_clip, _detector(order), order.options, job), job)


@lru_cache(maxsize=1)
def _detector(order: _Order) -> Detector:
    from vcod.runtime.openvino import limit_threads

    limit_threads(order.threads)
    return Detector(**vars(order.settings))


def _weights(settings: Settings) -> str:
    return digest_of(open_checkpoint(settings.weights).path)
