from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

import vcod
from vcod.models.architecture import Architecture
from vcod.training.augment.scenes import SCENES
from vcod.training.config import Config, read_config, write_config
from vcod.training.optimization import Schedule
from vcod.training.plan import plan_training
from vcod.training.recipe import Recipe

ROOT = Path(__file__).parents[2]


def plan(config=None, preset=None, **settings):
    return plan_training(config or Config(), preset, None, None, settings)


def test_a_saved_run_of_version_1_opens():
    run = plan(read_config(ROOT / "tests/fixtures/config-v1.toml"))
    assert (run.architecture.taps, run.recipe.steps, run.recipe.scenes["empty"]) == ((3, 8, 10), 4, 0.17)


@pytest.mark.parametrize("name", ["small", "base"])
def test_the_shipped_recipes_are_valid(name):
    assert plan(read_config(ROOT / f"recipes/{name}.toml")).architecture.backbone == f"facebook/dinov2-{name}"


def test_settings_survive_saving(tmp_path):
    run = plan(preset="paper", borrow='C:\\a "b"\\é')
    write_config(run.as_config([Path("x")], []), tmp_path / "config.toml")
    assert plan(read_config(tmp_path / "config.toml")) == run


def test_options_override_the_file_which_overrides_the_preset(tmp_path):
    (path := tmp_path / "notepad.toml").write_bytes(
        b'\xef\xbb\xbfpreset = "paper"\r\n[recipe]\r\nseed = 3\r\nsteps = 9\r\n'
    )
    recipe = plan(read_config(path), epochs=2).recipe
    assert (recipe.seed, recipe.batch_size, Schedule(recipe, 10).steps) == (3, 12, 20)


def test_a_backbone_folder_in_the_file_is_kept_as_a_whole_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dino").mkdir()
    assert plan(Config(architecture={"backbone": "dino"})).architecture.backbone == str(tmp_path / "dino")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = 3", r"steps=3: there is no such setting here: put it under \[recipe\]"),
        ("[recipe\n", "is not TOML"),
        ("version = 2", "version=2"),
        ("[recipe]\nlearning_rate = nan", "learning_rate=nan"),
        ("[architecture]\nside = -1", "side=-1"),
        ("[architecture]\nstill_side = 1", "still_side=1"),
        ("[architecture]\nstride = 16", "dinov2 needs 14"),
        ("[architecture]\nencoder = 'swin'", "unknown encoder 'swin': use dinov2 or"),
        ("[architecture]\ndecoder_width = 129", "decoder_width=129"),
        ("[recipe]\nepochs = 1e308", "epochs=1e"),
        ("[recipe]\nsteps = true", "steps=True"),
        ("[recipe]\nlearning-rate = 0.1", "did you mean learning_rate"),
        pytest.param("a = " + "[" * 5000, "is not TOML", id="endless brackets"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(vcod.VcodError, match=message):
        plan(read_config(tmp_path / "bad.toml"))


VALUES = st.recursive(
    st.booleans() | st.integers() | st.integers(0, 200) | st.floats() | st.text(max_size=9) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*SCENES, "x"]), inner),
    max_leaves=4,
)
KEYS = [
    (table, name)
    for table, model in ((None, Config), ("recipe", Recipe), ("architecture", Architecture))
    for name in model.model_fields
]


@settings(max_examples=300)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_of_any_setting_is_refused_or_gives_a_schedule(tmp_path_factory, key, value):
    (table, name), path = key, tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_text(tomli_w.dumps({table: {name: value}} if table else {name: value}), "utf-8")
    with suppress(vcod.VcodError):
        run = plan(read_config(path))
        schedule = Schedule(run.recipe, 10)
        assert schedule.learning_rate(0) >= 0
        assert schedule.validates_after(schedule.steps - 1)
        assert min(run.architecture.input_size(1, 100)) >= 2 * run.architecture.stride
        write_config(run.as_config([], []), path)
        assert plan(read_config(path)) == run


def test_a_users_own_file_in_the_folder_is_kept(discs, tmp_path):
    (tmp_path / "config.toml").write_text("# mine")
    with pytest.raises(vcod.VcodError, match="would be replaced"):
        vcod.train(discs, tmp_path, config=tmp_path / "config.toml")
    assert (tmp_path / "config.toml").read_text() == "# mine"


@pytest.mark.parametrize(
    ("preset", "taps"), [("small", [8, 3]), ("small", [3, 8, 12]), ("paper", [1])], indirect=["preset"]
)
def test_an_encoder_refuses_taps_that_it_cannot_have(preset, backbone, taps):
    with pytest.raises(vcod.VcodError, match="taps"):
        plan(Config(preset=preset, architecture={"backbone": str(backbone), "taps": taps})).network()
