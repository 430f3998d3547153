"""Whatever is typed or passed as a mark, it becomes a prompt or is refused in a line."""

import numpy as np
import pytest
import typer

from tests.fuzzing import generators, mutate_text
from vcod import Mark, VcodError
from vcod.cli.track import parse_mark
from vcod.masks import write_mask
from vcod.tracking.marks import gather_prompts


@pytest.mark.parametrize(
    ("kind", "text"), [("box", "2:5=1,2,3.5,4"), ("point", "5=1,2"), ("mask", "0=a.png")]
)
def test_fuzzed_marks(tmp_path, monkeypatch, kind, text):
    def prompts(text):
        found = gather_prompts([parse_mark(kind, text)])
        return [prompt for by_frame in found.values() for prompt in by_frame.values()]

    monkeypatch.chdir(tmp_path)
    write_mask(tmp_path / "a.png", np.eye(8, dtype=bool))
    assert len(prompts(text)) == 1
    for rng in generators(100):
        try:
            prompts(mutate_text(text, rng))[0].check_fits((8, 8))
        except (VcodError, typer.BadParameter) as error:
            assert len(str(error)) > 10


@pytest.mark.parametrize(
    "fields",
    [
        {"box": "1234"},
        {"box": 7},
        {"box": (1, 2, 3, 10**400)},
        {"point": (None, 2)},
        {"point": (np.nan, 2)},
        {"point": (1, 2), "frame": 2**63},
        {"point": (1, 2), "id": np.array([1, 2])},
    ],
)
def test_values_that_are_no_place_are_refused(fields):
    with pytest.raises(VcodError):
        Mark(**{"frame": 0} | fields)
