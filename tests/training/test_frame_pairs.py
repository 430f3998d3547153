import pytest
import torch

import vcod
from tests.datasets.building import save
from tests.painted import walk


def test_frames_come_with_the_one_before_and_test_clips_only_when_asked_for(tmp_path):
    for split, count in (("Train", 3), ("Test", 2)):
        for number, pixels in enumerate(walk(count)):
            save(tmp_path / f"{split}Dataset_per_sq/{split}er/Imgs/{number:05d}.png", pixels)
            save(tmp_path / f"{split}Dataset_per_sq/{split}er/GT/{number:05d}.png", pixels[..., 0])
    assert [len(vcod.FramePairs(tmp_path, split=split)) for split in (None, "test", "all")] == [3, 2, 5]
    [batch] = torch.utils.data.DataLoader(vcod.FramePairs(tmp_path, size=(48, 80)), batch_size=3)
    assert {name: one.shape[1:] for name, one in batch.items()} == {
        "previous": (3, 48, 80),
        "current": (3, 48, 80),
        "mask": (1, 48, 80),
    }
    assert torch.equal(batch["previous"], batch["current"][[0, 0, 1]])
    assert torch.equal(batch["mask"], (batch["current"][:, :1] > 0.5).float())
    with pytest.raises(vcod.VcodError, match="split takes 'all', 'test', 'train'"):
        vcod.FramePairs(tmp_path, split="val")
