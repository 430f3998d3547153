import threading
from itertools import count

import pytest

from tests.studio.serving import eventually
from vcod.errors import VcodError
from vcod.studio.jobs import Job, Jobs


@pytest.fixture
def jobs():
    running = Jobs()
    yield running
    running.close()


def endless(progress):
    for done in count():
        progress("Counting", done, None)
        threading.Event().wait(0.005)


def test_a_job_shows_progress_holds_up_only_its_lane_and_can_be_cancelled(jobs):
    first = jobs.start("models", Job("propagate", "First", "Ada", 1), endless)
    eventually(lambda: first.done > 1)
    second = jobs.start("models", Job("propagate", "Second", "Ada", 1), lambda progress: {"answer": 2})
    assert jobs.start("models", Job("propagate", "Again", "Bo", 1), endless) is second
    export = jobs.start("files", Job("export", "Export", "Ada"), lambda progress: None)
    eventually(lambda: export.state == "done")
    assert (first.state, first.task, second.state) == ("running", "Counting", "waiting")
    jobs.cancel(first.id)
    eventually(lambda: second.finished)
    assert (first.state, second.state, second.result) == ("cancelled", "done", {"answer": 2})


def test_a_job_that_fails_or_never_starts_is_cleaned_up_and_the_lane_goes_on(jobs):
    def fail(progress):
        raise VcodError("no such model")

    cleaned = []
    blocker = jobs.start("files", Job("import", "Blocker", "Ada"), endless)
    skipped = jobs.start("files", Job("import", "Skipped", "Ada"), endless, lambda: cleaned.append("skipped"))
    failed = jobs.start("files", Job("import", "Failed", "Ada"), fail, lambda: cleaned.append("failed"))
    jobs.cancel(skipped.id)
    jobs.cancel(blocker.id)
    eventually(lambda: cleaned == ["skipped", "failed"])
    assert (skipped.state, skipped.task) == ("cancelled", "")
    assert (failed.state, failed.error) == ("failed", "no such model")
