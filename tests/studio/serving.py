"""Projects, servers and clients for the studio's tests."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2
import numpy as np

from tests.painted import save_folder, walk
from vcod.api.project import import_inputs
from vcod.masks import encode_rle
from vcod.project import Project

SHAPE = (96, 160)
VCOD = Path(sys.executable).with_name("vcod")


def make_project(folder, frames=8):
    """One clip, `walk`, whose id is 1 and whose frames' ids count from 1."""
    with Project(folder / "project", create=True) as project:
        import_inputs(project, [save_folder(folder / "walk", walk(frames))])
    return project.folder


@contextmanager
def server_process(project, *arguments, program=(VCOD,)):
    """Yield a real `vcod annotate` and the address that it printed, once it is ready for Ctrl-C."""
    command = [*program, "annotate", project, "--no-browser", "--port", "0", *map(str, arguments)]
    # A test run in the background ignores Ctrl-C, and its children would too. They do not inherit a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while "Ctrl-C" not in said:
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process, re.search(r"http://\S+", said)[0]
        finally:
            process.kill()


def client_of(url, person="Ada"):
    # Well short of the server's, so that no request is sent on a connection that is just being closed.
    headers, limits = {"x-person": quote(person)}, httpx2.Limits(keepalive_expiry=1)
    return httpx2.Client(base_url=url, headers=headers, limits=limits, trust_env=False, timeout=60)


def block(x, y=10, side=20):
    mask = np.zeros(SHAPE, bool)
    mask[y : y + side, x : x + side] = True
    return mask


def save(client, frame_id, mask, revision=0, object_id=1):
    body = {"rle": encode_rle(mask), "revision": revision, "is_first_object": True}
    return client.put(f"/api/frames/{frame_id}/labels/{object_id}", json=body)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def finished(client, response):
    """The job that a request started, once it has ended."""

    def ended():
        job = next(
            job for job in client.get("/api/pulse").json()["jobs"] if job["id"] == response.json()["id"]
        )
        return job["state"] in ("done", "failed", "cancelled") and job

    assert response.status_code == 200, response.text
    return eventually(ended)
