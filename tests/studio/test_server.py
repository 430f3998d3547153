import random
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx2
import pytest

import vcod
from tests.painted import save_video, walk
from tests.studio.serving import VCOD, block, client_of, save, server_process
from vcod.masks import encode_rle
from vcod.project import Project
from vcod.studio import server

WITH_A_MODEL_THAT_NEVER_LOADS = """
import os, threading
from vcod.annotation import Clicker
from vcod.cli.main import main
Clicker.prepare = lambda *_: os.write(2, b"loading\\n") and threading.Event().wait()
main()
"""


@pytest.mark.unix
def test_the_command_imports_serves_and_stops_cleanly(tmp_path):
    video = save_video(tmp_path / "fox.mp4", walk(6))
    with server_process(tmp_path / "new", video) as (process, url), client_of(url) as client:
        assert [item["clip"]["name"] for item in client.get("/api/clips").json()["clips"]] == ["fox"]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        assert "Traceback" not in process.stderr.read()


@pytest.mark.unix
def test_ctrl_c_does_not_wait_for_a_model_that_is_loading(project):
    program = [sys.executable, "-c", WITH_A_MODEL_THAT_NEVER_LOADS]
    with (
        ThreadPoolExecutor(1) as pool,
        server_process(project, program=program) as (process, url),
        client_of(url) as client,
    ):
        pool.submit(client.post, "/api/frames/1/prepare", json={})
        assert process.stderr.readline() == "loading\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()


def test_bad_inputs_are_named_and_fail_the_command(tmp_path):
    (tmp_path / "empty.mp4").touch()
    command = [VCOD, "annotate", tmp_path / "new", tmp_path / "empty.mp4", "--no-browser", "--port", "0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and "empty.mp4" in result.stderr and not result.stdout
    inputs = [tmp_path / "empty.mp4", save_video(tmp_path / "fox.mp4", walk(6))]
    with vcod.annotate(tmp_path / "new", inputs, port=0, browser=False) as studio:
        assert len(studio.failures) == len(studio.project.progress()) == 1


def test_a_busy_port_is_passed_over_unless_it_was_asked_for(project, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(vcod.VcodError, match=f"port {port} is in use"):
            server.Studio(project, port=port)
        monkeypatch.setattr(server, "USUAL_PORTS", [port, 0])
        with server.Studio(project) as studio, client_of(studio.url) as client:
            assert f":{port}/" not in studio.url and client.get("/").status_code == 200


def test_twenty_kills_during_edits_lose_no_acknowledged_edit(project):
    rng, serial, frames = random.Random(0), count(), range(1, 5)
    acknowledged = {}

    def edit_until_killed(url, frame_id, revision, under_way):
        """Returns the mask that was sent but never answered, which may or may not have been saved."""
        with client_of(url, f"editor {frame_id}") as client, suppress(httpx2.TransportError):
            while True:
                mask = block(*divmod(next(serial) % 9800, 70))
                response = save(client, frame_id, mask, revision)
                assert response.status_code == 200, response.text
                acknowledged[frame_id], revision = encode_rle(mask), response.json()["revision"]
                under_way.set()
        return encode_rle(mask)

    revisions = dict.fromkeys(frames, 0)
    for _ in range(20):
        with server_process(project) as (process, url), ThreadPoolExecutor(len(frames)) as pool:
            started = {frame: threading.Event() for frame in frames}
            editors = {f: pool.submit(edit_until_killed, url, f, revisions[f], started[f]) for f in frames}
            are_editing = all(event.wait(60) for event in started.values())
            threading.Event().wait(rng.uniform(0, 0.05))
            process.kill()
            assert are_editing
        with Project(project) as reopened:
            for frame, editor in editors.items():
                label = reopened.labels_on(frame)[1]
                assert label.rle in (acknowledged[frame], editor.result())
                revisions[frame] = label.revision
    with Project(project) as reopened:
        assert reopened.history.undo("editor 1").action == "draw"
