import os
import sys

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

# Seeded, so that a failure in CI is the same failure at a desk.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    max_examples=50,
    database=None,
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("unix"):
        pytest.skip("needs the signals, links, pipes or file names of Unix")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Every run compiles its own models, and leaves none in the user's cache."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VCOD_CACHE", str(shared / "cache"))
        yield


@pytest.fixture(scope="session", params=["small", "paper", "conv"])
def preset(request):
    return request.param


@pytest.fixture(scope="session")
def backbone(preset, tmp_path_factory):
    from tests.networks import save_tiny_backbone

    return save_tiny_backbone(preset, tmp_path_factory.mktemp(preset))


@pytest.fixture
def network(preset, backbone):
    from tests.networks import tiny_network

    return tiny_network(preset, backbone)


@pytest.fixture(scope="session")
def discs(tmp_path_factory):
    """A data set of stills, each a red disc on green noise, with a train and a test folder."""
    root, rng = tmp_path_factory.mktemp("discs"), np.random.default_rng(0)
    for split, count in (("train", 12), ("test", 3)):
        for kind in ("Imgs", "GT"):
            (root / split / kind).mkdir(parents=True)
        for index in range(count):
            mask = cv2.circle(np.zeros((96, 128), np.uint8), rng.integers(30, 70, 2).tolist(), 18, 255, -1)
            image = np.where(mask[..., None], (30, 30, 190), (40, 140, 40)) + rng.integers(
                0, 40, (96, 128, 3)
            )
            cv2.imwrite(str(root / split / "Imgs" / f"{split}{index}.png"), image.astype(np.uint8))
            cv2.imwrite(str(root / split / "GT" / f"{split}{index}.png"), mask)
    return root


@pytest.fixture(scope="session")
def lizard_video(tmp_path_factory):
    """Sixteen frames in which the shipped weights find an animal."""
    from tests.painted import save_video
    from vcod.datasets.synthetic.demo import hidden_lizard

    frames = [frame.pixels for frame, _ in hidden_lizard(seconds=16 / 6, width=480, height=270, fps=6)]
    return save_video(tmp_path_factory.mktemp("footage") / "lizard.mp4", frames)
