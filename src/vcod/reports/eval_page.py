"""The HTML report of an evaluation, with its figures and tables as files beside it."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from vcod.arrays import Pixels
from vcod.evaluation.measures import LABELS
from vcod.evaluation.results import Evaluation
from vcod.reports import eval_pictures, eval_plots, eval_tables
from vcod.reports.eval_files import FORMATS, write_frames_csv
from vcod.reports.pages import write_page
from vcod.reports.plots import paper_style, save_figure

_ASSETS = Path("evaluation")
"""All but the page goes in here, so that the report can share a folder with other files."""


def write_report(folder: Path, evaluation: Evaluation) -> None:
    downloads = {kind: _ASSETS / f"scores{each.suffix}" for kind, each in FORMATS.items()}
    for kind, path in downloads.items():
        FORMATS[kind].write(folder / path, evaluation)
    write_frames_csv(folder / _ASSETS / "frames.csv", evaluation)

    def saved(name: str, figure: Figure | None) -> Path | None:
        if figure is None:
            return None
        save_figure(figure, folder / _ASSETS / name)
        return _ASSETS / name

    with paper_style():
        curves = saved("curves", eval_plots.curves_figure(evaluation))
        grid = saved("comparison", eval_pictures.grid_figure(evaluation))
        attributes = [
            (table, saved(f"by-{number}", eval_plots.attribute_figure(evaluation, attribute)))
            for number, (attribute, table) in enumerate(eval_tables.attribute_tables(evaluation).items(), 1)
        ]

    worst = {
        name: [
            (row, score, _inline(pixels))
            for row, score, pixels in eval_pictures.worst_frames(evaluation, method)
        ]
        for name, method in evaluation.methods.items()
    }
    write_page(
        folder / "index.html",
        "evaluation.html",
        evaluation=evaluation,
        headline=LABELS[evaluation.headline],
        overall=eval_tables.overall_table(evaluation),
        differences=eval_tables.difference_table(evaluation),
        attributes=attributes,
        curves=curves,
        grid=grid,
        worst=worst,
        tints=eval_pictures.TINTS,
        downloads=[*downloads.values(), _ASSETS / "frames.csv"],
    )


def _inline(pixels: Pixels) -> str:
    """A URL that holds the picture. As a file in a data set's folder, it would later pass for a frame."""
    jpeg = BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"
