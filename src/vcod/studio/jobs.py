"""Long work, done in the background with progress, and cancelled between its steps."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Literal, TypeAlias
from uuid import uuid4

from vcod.errors import VcodError
from vcod.progress import Progress

logger = logging.getLogger(__name__)

Work: TypeAlias = Callable[[Progress], Mapping[str, object] | None]
Lane: TypeAlias = Literal["models", "files"]
"""Each lane does one job at a time, so an export never waits for a propagation."""

_FINISHED_JOBS_KEPT = 50


class _Cancelled(BaseException):
    """Like Ctrl-C, it passes through code that carries on after a bad input."""


@dataclass
class Job:
    kind: str
    title: str
    person: str
    clip: int | None = None
    id: str = field(default_factory=lambda: uuid4().hex)
    state: Literal["waiting", "running", "cancelling", "done", "failed", "cancelled"] = "waiting"
    task: str = ""
    done: int = 0
    total: int | None = None
    error: str | None = None
    result: Mapping[str, object] | None = None

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed", "cancelled")


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._queues: dict[Lane, SimpleQueue[tuple[Job, Work, Callable[[], None]] | None]] = {}
        self._workers: list[threading.Thread] = []

    def __iter__(self) -> Iterator[Job]:
        with self._lock:
            return iter(list(self._jobs.values()))

    def start(self, lane: Lane, job: Job, work: Work, finally_: Callable[[], None] = lambda: None) -> Job:
        """Queue a job, unless the same work on its clip is waiting. `finally_` runs however it ends."""
        with self._lock:
            for other in self._jobs.values():
                if job.clip is not None and (other.kind, other.clip, other.state) == (
                    job.kind,
                    job.clip,
                    "waiting",
                ):
                    return other
            for old in [old for old in self._jobs.values() if old.finished][:-_FINISHED_JOBS_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
            if lane not in self._queues:
                self._queues[lane] = SimpleQueue()
                self._workers.append(threading.Thread(target=self._serve, args=(lane,), daemon=True))
                self._workers[-1].start()
            self._queues[lane].put((job, work, finally_))
        return job

    def cancel(self, job_id: str) -> None:
        with self._lock:
            if (job := self._jobs.get(job_id)) and not job.finished:
                job.state = "cancelled" if job.state == "waiting" else "cancelling"

    def close(self, patience_seconds: float = 2) -> None:
        """Cancel everything, and wait for the steps in hand."""
        for job in self:
            self.cancel(job.id)
        for queue in self._queues.values():
            queue.put(None)
        for worker in self._workers:
            worker.join(patience_seconds)

    def _serve(self, lane: Lane) -> None:
        for job, work, finally_ in iter(self._queues[lane].get, None):
            with self._lock:
                if job.state == "waiting":
                    job.state = "running"
            if not job.finished:
                self._run(job, work)
            finally_()

    def _run(self, job: Job, work: Work) -> None:
        def progress(task: str, done: int, total: int | None) -> None:
            if job.state == "cancelling":
                raise _Cancelled
            job.task, job.done, job.total = task, done, total

        cancelled = False
        try:
            job.result = work(progress)
        except _Cancelled:
            cancelled = True
        except Exception as error:  # Whatever it is, the person is told and the lane goes on.
            job.error = str(error) or repr(error)
            logger.warning(
                "%s: %s", job.title, job.error, exc_info=not isinstance(error, VcodError | OSError)
            )
        with self._lock:
            job.state = "cancelled" if cancelled else "failed" if job.error else "done"
