from pathlib import Path

import pytest

import vcod
from vcod.training.config import Config, read_config, write_config
from vcod.training.optimization import Schedule
from vcod.training.runs import plan_run

ROOT = Path(__file__).parents[2]


def plan(config=None, preset=None, **settings):
    return plan_run(config or Config(), preset, None, None, settings)


def test_a_saved_run_of_version_1_opens():
    run = plan(read_config(ROOT / "tests/fixtures/config-v1.toml"))
    assert (run.architecture.taps, run.recipe.steps, run.recipe.scenes["empty"]) == ((3, 8, 10), 4, 0.17)


@pytest.mark.parametrize("name", ["small", "base"])
def test_the_shipped_recipes_are_valid(name):
    assert plan(read_config(ROOT / f"recipes/{name}.toml")).architecture.backbone == f"facebook/dinov2-{name}"


def test_settings_survive_saving(tmp_path):
    run = plan(preset="paper", borrow='C:\\a "b"\\é')
    write_config(run.as_config({"datasets": ["x"]}), tmp_path / "config.toml")
    assert plan(read_config(tmp_path / "config.toml")) == run


def test_options_override_the_file_which_overrides_the_preset(tmp_path):
    (path := tmp_path / "notepad.toml").write_bytes(
        b'\xef\xbb\xbfpreset = "paper"\r\n[recipe]\r\nseed = 3\r\nsteps = 9\r\n'
    )
    recipe = plan(read_config(path), epochs=2).recipe
    assert (recipe.seed, recipe.batch_size, Schedule(recipe, 10).steps) == (3, 12, 20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = 3", "steps=3: there is no such setting"),
        ("[recipe\n", "is not TOML"),
        ("version = 2", "version=2"),
        ("[recipe]\nlearning_rate = nan", "learning_rate=nan"),
        ("[architecture]\nside = -1", "side=-1"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(vcod.VcodError, match=message):
        plan(read_config(tmp_path / "bad.toml"))


def test_a_users_own_file_in_the_folder_is_kept(discs, tmp_path):
    (tmp_path / "config.toml").write_text("# mine")
    with pytest.raises(vcod.VcodError, match="would be replaced"):
        vcod.train(discs, tmp_path, config=tmp_path / "config.toml")
    assert (tmp_path / "config.toml").read_text() == "# mine"
