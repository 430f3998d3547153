import json

import pytest

from tests.browser import opened
from tests.datasets.building import davis_2017, save, square, write
from vcod import VcodError, describe_dataset


def test_the_page_shows_tables_and_figures_with_names_as_text(tmp_path):
    root = davis_2017(tmp_path / "set")
    write(root / "attributes.csv", "clip,scene,motion,subject\nowl_4.1,<script>$x^$,camera,$\\owl$ 猫\n")
    report = describe_dataset(root, tmp_path / "report")
    with opened(report.page) as page:
        assert page.locator("#overview .ours").inner_text().split() == ["set", "2", "6", "–", "✓", "✓", "✓"]
        assert page.locator("#motion tbody tr").nth(1).inner_text().split() == ["Camera", "1", "0", "1"]
        assert page.locator("#rules tr").count() == 6
        assert "<script>$x^$" in page.locator("#clips").inner_text()
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "'=a&b" in (tmp_path / "report/clips.csv").read_text(encoding="utf-8")
    figures = "".join(path.read_text(encoding="utf-8") for path in report.page.parent.rglob("*.svg"))
    assert ">owl_4.1</text>" in figures  # As text, which a browser can draw in any script.


def test_a_report_replaces_only_a_report(tmp_path):
    save(tmp_path / "set/a/GT/00000.png", square(0))
    for _ in range(2):
        describe_dataset(tmp_path / "set", tmp_path / "report")
    summary = json.loads((tmp_path / "report/dataset-stats.json").read_text())
    assert (summary["version"], summary["clips"][0]["size"]) == (1, None)
    with pytest.raises(VcodError, match="earlier report"):
        describe_dataset(tmp_path / "set", write(tmp_path / "site/index.html", "mine").parent)
