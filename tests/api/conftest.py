import pytest

from tests.painted import save_video
from vcod.datasets.synthetic.demo import hidden_lizard


@pytest.fixture(scope="session")
def lizard_video(tmp_path_factory):
    """Sixteen frames in which the shipped weights find an animal."""
    frames = [frame.pixels for frame, _ in hidden_lizard(seconds=16 / 6, width=480, height=270, fps=6)]
    return save_video(tmp_path_factory.mktemp("footage") / "lizard.mp4", frames)
