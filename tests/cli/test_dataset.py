from typer.testing import CliRunner

from tests.datasets.building import pairs, snapshot
from vcod.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, ["dataset", *map(str, arguments)], catch_exceptions=False)


def test_every_tool_runs_from_inside_a_data_set_without_changing_it(tmp_path, monkeypatch):
    root = tmp_path / "set"
    for name in ("crab", "ibex", "moth", "owl"):
        pairs(root / name)
    before = snapshot(root)
    monkeypatch.chdir(root)
    assert run("check", ".").exit_code == 0
    assert run("split", ".").stdout.count(",train\n") == 3
    assert "R6" in run("stats", ".").stdout
    assert (tmp_path / "set-stats/index.html").is_file()
    assert run("convert", ".", "--to", "coco", "--out", "../coco").exit_code == 0
    assert (tmp_path / "coco/annotations.json").is_file()
    assert snapshot(root) == before


def test_check_fails_and_names_a_broken_file(tmp_path):
    (pairs(tmp_path / "[bold]") / "GT/00005.png").write_bytes(b"")
    result = run("check", tmp_path)
    assert result.exit_code == 1
    assert "[bold]/00005" in result.stdout
