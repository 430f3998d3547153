import cv2
import numpy as np
import pytest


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
