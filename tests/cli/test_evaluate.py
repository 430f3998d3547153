import json
import subprocess
import sys

import pytest

from tests.evaluation.folders import write_clips, write_predictions

_WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from vcod.cli.main import main; main()"


@pytest.fixture
def vcod_eval(tmp_path):
    masks = write_clips(tmp_path / "gt", {"fox": 2, "moth": 2})
    for shift, folder in enumerate(["[bold]a", "lr=0.1", "seed1", "seed2"]):
        write_predictions(tmp_path / folder, masks, shift)

    def run(*arguments, encoding="utf-8"):
        command = [sys.executable, "-c", _WITHOUT_TORCH, "eval", "--gt", "gt", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding=encoding)

    return run


def test_methods_and_runs_in_the_order_given(tmp_path, vcod_eval):
    done = vcod_eval(
        "--pred", "[bold]a", "--pred", "lr=0.1", "net=seed1", "net=seed2", "--json", "out/s.json"
    )
    assert (done.returncode, done.stderr) == (0, "")
    written = json.loads((tmp_path / "out/s.json").read_text())
    assert written["protocol"] == "strict"
    assert list(written["methods"]) == ["[bold]a", "lr=0.1", "net"]
    net = written["methods"]["net"]
    assert len(net["runs"]) == 2
    keys = {"s_measure", "weighted_f", "mae", "mean_dice", "mean_iou", "e_measure", "iou"}
    assert keys <= net["overall"].keys() and keys <= net["clips"]["fox"].keys()
    assert (
        "[bold]a" in done.stdout
        and f"{net['overall']['iou']:.3f} ± {net['spread']['iou']:.3f}" in done.stdout
    )


def test_a_missing_prediction_fails_and_writes_nothing(tmp_path, vcod_eval):
    (tmp_path / "seed1/moth/00005.png").unlink()
    done = vcod_eval("--pred", "seed1", "--json", "s.json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "moth/00005" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "s.json").exists()


def test_an_option_takes_the_words_after_it(tmp_path, vcod_eval):
    words = ["--pred=seed2", "seed1", "--by", "size", "clip", "--pred", "lr=0.1", "--json", "s.json"]
    assert vcod_eval(*words).returncode == 0
    methods = json.loads((tmp_path / "s.json").read_text())["methods"]
    assert list(methods) == ["seed2", "seed1", "lr=0.1"]
    assert list(methods["seed1"]["by"]) == ["size", "clip"]
    assert vcod_eval(*words, "[bold]a").returncode == 2


def test_the_table_can_be_written_in_a_windows_code_page(tmp_path, vcod_eval, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = vcod_eval("--pred", "蟹=seed1", "seed2", encoding="cp1252")
    assert (done.returncode, done.stderr) == (0, "")
    assert "mIoU" in done.stdout and "\\u87f9" in done.stdout
