import psutil
import pytest

from vcod.training.selection import copy_weights
from vcod.training.state import State


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="macOS does not list them")
@pytest.mark.parametrize("preset", ["small"], indirect=True)
def test_a_restored_state_leaves_its_file_unmapped_so_that_windows_can_replace_it(network, tmp_path):
    State(network, [], step=3, best=copy_weights(network)).save(path := tmp_path / "state")
    (state := State(network, [])).restore(path)
    assert (state.step, state.best.keys()) == (3, network.trained_state().keys())
    assert str(path) not in [mapping.path for mapping in psutil.Process().memory_maps()]
