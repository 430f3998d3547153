import csv
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from markupsafe import escape

from tests.browser import opened
from tests.evaluation.folders import write_clips, write_predictions
from vcod import evaluate
from vcod.reports.eval_plots import curves_figure

AWKWARD = "=<b>a_1</b> | 5% $x^$ & *y*"
FIXTURE = Path(__file__).with_name("scores-v1.json")
"""Written by `write_scores` with `json=`."""


def write_scores(root, name=AWKWARD, **outputs):
    masks = write_clips(root / "gt", {"fox #1": 3, "moth": 2}, images=True)
    for shift in (0, 1, 2):
        write_predictions(root / str(shift), masks, shift, seed=shift)
    return evaluate(root / "gt", {name: root / "0", "net": [root / "1", root / "2"]}, by="clip", **outputs)


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, child in items for key, leaf in leaves(child, (*path, name)).items()}


def test_json_keeps_all_that_version_1_had(tmp_path):
    write_scores(tmp_path, "base", json=tmp_path / "scores.json")
    old, new = (leaves(json.loads(path.read_text())) for path in (FIXTURE, tmp_path / "scores.json"))
    assert {key: new[key] for key in old} == pytest.approx(old, abs=1e-6)


def test_csv_holds_unrounded_numbers_and_no_formula(tmp_path):
    evaluation = write_scores(tmp_path, csv=tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["method"], row["group"], row["statistic"]): row for row in csv.DictReader(file)}
    assert rows[f"'{AWKWARD}", "", "mean"]["protocol"] == "strict"
    net = evaluation.methods["net"]
    assert float(rows["net", "moth", "mean"]["iou"]) == net.clips["moth"]["iou"]
    assert float(rows["net", "", "difference_low"]["mae"]) == net.difference.interval["mae"].low


def test_names_stay_text_in_markdown_and_latex(tmp_path):
    write_scores(tmp_path, markdown=tmp_path / "scores.md", latex=tmp_path / "scores.tex")
    rendered = MarkdownIt("commonmark").enable("table").render((tmp_path / "scores.md").read_text("utf-8"))
    assert f">{escape(AWKWARD)}</td>" in rendered
    assert "<strong>1.000</strong>" in rendered
    latex = (tmp_path / "scores.tex").read_text("ascii")
    assert r"a\_1\textless{}/b\textgreater{} \textbar{} 5\% \$x\textasciicircum{}\$ \&" in latex
    assert latex.count("Protocol strict") == latex.count(r"\begin{tabular}") == 3


def test_report_in_a_browser(tmp_path):
    evaluation = write_scores(tmp_path, report=tmp_path / "gt")
    with opened(tmp_path / "gt/index.html") as page:
        assert page.locator("#overall tbody th").all_inner_texts() == [AWKWARD, "net"]
        assert f"{evaluation.methods['net'].overall['iou']:.3f} ±" in page.inner_text("#overall")
        assert page.locator(".plot").count() == page.locator(".worst img").count() == 4
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        links = page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert links and all((tmp_path / "gt" / link).is_file() for link in links)
    assert evaluate(tmp_path / "gt", tmp_path / "0", report=tmp_path / "gt").selection.frame_count == 5


def test_precision_does_not_dive_at_thresholds_that_nothing_reaches(tmp_path):
    line = curves_figure(write_scores(tmp_path, "base")).axes[0].lines[0]
    assert 200 < len(line.get_ydata()) < 256
    assert line.get_ydata()[-1] > 0
