"""One Matplotlib style for every report, fit to go into a paper unchanged.

with paper_style():
    figure = new_figure()
    figure.subplots().plot(x, y)
    save_figure(figure, folder / "curve")  # curve.svg for the page and curve.pdf for LaTeX
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from vcod.files import replacing

COLUMN_INCHES = 3.4
"""The width of one column of a two-column paper."""
PAGE_INCHES = 7.0

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
"""After Okabe and Ito, whose palette stays distinct under the common kinds of colour blindness."""

# Matplotlib's own font has no Chinese, Japanese or Korean. These are TrueType, which its PDFs can embed.
_CJK_FONTS = {
    "Arial Unicode MS", "Droid Sans Fallback", "Malgun Gothic", "Microsoft YaHei", "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
}  # fmt: skip


@contextmanager
def paper_style() -> Iterator[None]:
    """Make and save figures inside this block. A notebook's own settings return after it."""
    style = matplotlib.rc_context(
        {
            "font.family": ["sans-serif", *sorted(_CJK_FONTS.intersection(get_font_names()))],
            "font.size": 8,
            "axes.titlesize": 9,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "axes.axisbelow": True,
            "grid.color": "#e3e3e3",
            "grid.linewidth": 0.5,
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "lines.linewidth": 1.3,
            "legend.frameon": False,
            "text.usetex": False,
            "text.parse_math": False,  # A clip or method named with dollar signs is text.
            "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
            "svg.fonttype": "none",  # The browser has fonts for scripts that Matplotlib's lacks.
            "svg.hashsalt": "vcod",  # The same data gives the same file.
        }
    )
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG and the tables still show such names.
        yield


def new_figure(width_inches: float = COLUMN_INCHES, height_inches: float = 2.4) -> Figure:
    """A figure outside pyplot, so it needs no display and is freed like any other object."""
    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem`.svg and `stem`.pdf."""
    for suffix, undated in ((".svg", {"Date": None}), (".pdf", {"CreationDate": None})):
        with replacing(stem.with_name(stem.name + suffix)) as partial:
            figure.savefig(partial, dpi=300, metadata=undated)


def shortened(name: str, limit: int = 24) -> str:
    """Cut in the middle, since names often differ only at their ends."""
    name = name.encode(errors="replace").decode()  # Matplotlib refuses a file's name that is not UTF-8.
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[-(limit // 2 - 1) :]}"
