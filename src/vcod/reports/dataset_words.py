"""A word cloud of what a data set shows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox

from vcod.datasets import Dataset
from vcod.reports.plots import shortened

_MAX_WORDS = 40
_GAP = np.array([2.5, 1.0])


def subject_words(dataset: Dataset) -> Counter[str]:
    """Each clip's `subject`, or else its name without numbers. Stills may be named `...-Owl-12`."""
    words: Counter[str] = Counter()
    for clip in dataset.clips:
        if "subject" in clip.attributes:
            words[clip.attributes["subject"]] += 1
        elif clip.stills:
            found = (re.search(r"([^\W\d_]{3,})[ _-]\d+$", frame.name) for frame in clip.frames)
            words.update(match[1] for match in found if match)
        elif name := " ".join(re.findall(r"[^\W\d_]+", clip.name)):
            words[name] += 1
    return words


def draw_word_cloud(axes: Axes, words: Counter[str], colours: Sequence[str]) -> None:
    """The commonest word in the middle, and each other at the first free place on a spiral around it."""
    axes.set(aspect="equal")
    axes.set_axis_off()
    angles = np.arange(0, 400, 0.1)
    spiral = np.column_stack([np.cos(angles), np.sin(angles)]) * angles[:, None] * (0.3, 0.4)
    taken = np.empty((0, 4))
    ranked = words.most_common(_MAX_WORDS)
    for rank, (word, count) in enumerate(ranked):
        # Outlines scale with the axes, so words that do not touch here never do on paper.
        outline = TextPath((0, 0), shortened(word).replace("$", r"\$"), size=4 + 6 * count / ranked[0][1])
        if not len(outline.vertices):
            continue
        low, high = np.min(outline.vertices, axis=0) - _GAP, np.max(outline.vertices, axis=0) + _GAP
        places = np.hstack([spiral - (high - low) / 2, spiral + (high - low) / 2])
        clashes = ((places[:, None, :2] < taken[:, 2:]) & (places[:, None, 2:] > taken[:, :2])).all(axis=2)
        place = places[np.any(clashes, axis=-1).argmin()]
        taken = np.vstack([taken, place])
        moved = outline.transformed(Affine2D().translate(*(place[:2] - low)))
        axes.add_artist(PathPatch(moved, facecolor=colours[rank % len(colours)], linewidth=0))
    if len(taken):
        extent = Bbox.union([Bbox.from_extents(*box) for box in (*taken, (-45, -30, 45, 30))])
        axes.set(xlim=extent.intervalx, ylim=extent.intervaly)
    else:
        axes.text(0.5, 0.5, "not recorded", ha="center", color="grey", transform=axes.transAxes)
