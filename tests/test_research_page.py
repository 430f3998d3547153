import re
from pathlib import Path

import torch

from tests.datasets.building import save
from tests.tracking.scenes import RED, disc, scene

PAGE = Path(__file__).parents[1] / "docs" / "research.md"


def test_the_page_s_code_trains_a_model_that_beats_a_weak_method(tmp_path, monkeypatch):
    clips = [("Train", 40 + 30 * row) for row in range(4)] + [("Test", 55), ("Test", 115)]
    for split, y in clips:
        for step in range(6):
            name, x = f"{5 * step:05d}.png", y + 20 * step
            clip = tmp_path / f"MoCA-Mask/{split}Dataset_per_sq/disc_{y}"
            save(clip / "Imgs" / name, scene((x, y, RED)))
            save(clip / "GT" / name, disc(x, y))
            save(tmp_path / f"SLT-Net/disc_{y}/Pred" / name, disc(x + 10, y))
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(example, names)
    mine, published = (names["scores"].methods[name].overall for name in ("mine", "SLT-Net"))
    assert mine["iou"] > 0.7 > published["iou"]
    assert "Area error" in Path("report/index.html").read_text("utf-8")
    assert names["vcod"].OSCNet.from_pretrained("mine.safetensors").architecture == names["net"].architecture
