"""`detect` on a real Ray cluster of two nodes, both on this machine's loopback."""

import os
import signal
import socket
import threading
import time
from contextlib import suppress
from unittest.mock import patch

import psutil
import pytest

pytest.importorskip("ray")  # It is not installed on Windows.

import ray
from ray.cluster_utils import Cluster
from typer.testing import CliRunner

import vcod
from tests.painted import contents, save_video, walk
from vcod.cli.main import app
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.errors import VcodError
from vcod.pipeline import cluster
from vcod.pipeline.ray_connection import connected, private_nodes


@pytest.fixture(scope="class")
def address():
    with private_nodes():
        nodes = Cluster(initialize_head=True, shutdown_at_exit=False)
        try:
            nodes.add_node()
            yield nodes.address
        finally:
            nodes.shutdown()


def kill_a_worker_once_there_is(path, killed):
    deadline = time.monotonic() + 120
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(file.path.endswith("lizard.mp4") for file in process.open_files()):
                process.send_signal(signal.SIGKILL)
                killed.append(process)


class TestTwoNodes:
    def test_the_files_are_those_of_a_plain_run_though_a_worker_is_killed(self, address, tmp_path):
        footage = tmp_path / "footage"
        save_video(footage / "walk.mp4", walk(3))
        # Long enough to be open still, on a fast machine, when its reader is looked for.
        lizard = hidden_lizard(seconds=6, width=480, height=270, fps=6)
        save_video(footage / "lizard.mp4", [frame.pixels for frame, _ in lizard])
        (footage / "bad.mp4").write_text("not a video")
        plain = vcod.detect(footage, tmp_path / "plain", mode="fast")

        killed, first_mask = [], tmp_path / "spread/lizard/00000.png"
        killer = threading.Thread(target=kill_a_worker_once_there_is, args=(first_mask, killed), daemon=True)
        killer.start()
        spread = vcod.detect(footage, tmp_path / "spread", mode="fast", ray=address)
        killer.join()
        assert len(killed) == 1
        assert (spread.clips, spread.failures) == (plain.clips, plain.failures)
        assert contents(tmp_path / "spread") == contents(tmp_path / "plain")

    def test_workers_with_other_code_are_refused_and_the_caller_s_connection_stays(
        self, address, lizard_video, tmp_path, monkeypatch
    ):
        monkeypatch.setattr(cluster, "release", lambda: "newer")
        with connected(address):
            with pytest.raises(VcodError, match="has another vcod"):
                vcod.detect(lizard_video, tmp_path, ray=True)
            with pytest.raises(VcodError, match="has no GPU"):
                vcod.detect(lizard_video, tmp_path, ray=True, device="cuda")
            assert ray.is_initialized()


def test_a_cluster_of_our_own_reports_nothing_and_listens_on_loopback_alone():
    with connected("local"):
        assert ray.get(ray.remote(lambda: os.environ["RAY_USAGE_STATS_ENABLED"]).remote()) == "0"
        listeners = set()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                assert not any(word.endswith("dashboard.py") for word in process.cmdline())
                listeners |= {one.laddr.ip for one in process.net_connections() if one.status == "LISTEN"}
        assert listeners
        assert listeners <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_a_dead_address_is_named_at_once(lizard_video, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        dead = f"127.0.0.1:{server.getsockname()[1]}"
    with pytest.raises(VcodError, match=f"cannot join the Ray cluster at {dead}"):
        vcod.detect(lizard_video, tmp_path, ray=dead)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["a.mp4"], False),
        (["--ray", "a.mp4"], True),
        (["a.mp4", "--ray"], True),
        (["--ray", "head:6379", "a.mp4"], "head:6379"),
        (["--ray", "ray://head:10001", "a.mp4"], "ray://head:10001"),
        (["--ray=auto", "a.mp4"], "auto"),
    ],
)
def test_the_address_is_optional_on_the_command_line(words, expected):
    with patch("vcod.api.detect.detect") as detect:
        CliRunner().invoke(app, ["detect", "--out", "out", *words])
    assert list(map(str, detect.call_args.args[0])) == ["a.mp4"]
    assert detect.call_args.kwargs["ray"] == expected
