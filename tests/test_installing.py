"""What can be checked of an install without making one. `scripts/check-install` makes one."""

import runpy
import sys
import tomllib
from pathlib import Path
from unittest.mock import Mock

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["av", "openvino", "ray", "transformers"])
def test_packages_whose_internals_are_used_have_an_upper_bound(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["ray"]])
    [requirement] = (one for one in listed if one.name == name)
    assert "99999" not in requirement.specifier


@pytest.mark.parametrize(("system", "python"), [("win32", "Scripts/python.exe"), ("darwin", "bin/python")])
@pytest.mark.parametrize(("script", "module"), [("demo", "vcod"), ("test", "pytest")])
def test_the_readme_s_commands_need_only_python(monkeypatch, system, python, script, module):
    commands = []
    with monkeypatch.context() as patch:
        patch.setattr("subprocess.run", lambda words, **_: commands.append(words) or Mock(returncode=0))
        patch.setattr("venv.create", Mock())
        patch.setattr("shutil.which", lambda _: None)
        patch.setattr(sys, "platform", system)
        runpy.run_path(str(ROOT / "scripts" / script))
    assert {words[0] for words in commands} == {str(ROOT.resolve() / ".venv" / python)}
    assert (commands[0][2], commands[-1][2]) == ("pip", module)
