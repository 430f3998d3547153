"""Frames chosen from an evaluation: the comparison grid, and each method's worst."""

from collections import Counter
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from matplotlib.figure import Figure

from vcod.arrays import Mask, Pixels, Probability
from vcod.evaluation.frame import as_probability, conform, hard_mask
from vcod.evaluation.predictions import Run
from vcod.evaluation.results import Evaluation, MethodResult
from vcod.evaluation.sheet import Row, group
from vcod.media.images import read_image
from vcod.reports.plots import PAGE_INCHES, new_figure, shortened

GRID_ROWS = 8
WORST_FRAMES = 4
TINTS = {"found": (0, 158, 115), "missed": (86, 180, 233), "false": (235, 85, 0)}
_PICTURE_PIXELS = 480
_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class _Scene:
    """What lies behind one row of scores."""

    evaluation: Evaluation
    row: Row
    position: int
    truth: Mask
    image: Pixels | None

    @classmethod
    def of(cls, evaluation: Evaluation, row: Row) -> "_Scene":
        frames = evaluation.selection.frames[row.clip]
        position, sample = next(pair for pair in enumerate(frames) if pair[1].name == row.frame)
        image = read_image(sample.image) if sample.image else None
        if sample.labelled:
            truth = sample.read_mask() if row.object_id is None else sample.read_instances() == row.object_id
        else:
            run = evaluation.methods[evaluation.baseline].runs[0]
            sized = run.read(run.files[row.clip][position]).pixels if image is None else image
            truth = np.zeros(sized.shape[:2], bool)
            for box in sample.read_boxes().values():
                truth[box.window] = True
        return cls(evaluation, row, position, truth, image)

    def prediction(self, run: Run) -> Probability:
        stored = run.read(run.files[self.row.clip][self.position]).probability(self.row.object_id)
        return conform(stored, self.truth.shape, self.evaluation.protocol)

    def shrunk(self, picture: np.ndarray) -> np.ndarray:
        scale = _PICTURE_PIXELS / max(self.truth.shape)
        height, width = (max(1, round(side * scale)) for side in self.truth.shape)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_NEAREST
        return cv2.resize(picture, (width, height), interpolation=method)


def grid_figure(evaluation: Evaluation) -> Figure:
    """Image, ground truth and each method's first run, on frames chosen without regard to any score."""
    scenes = [_Scene.of(evaluation, row) for row in _spread_rows(evaluation)]
    has_images = any(scene.image is not None for scene in scenes)
    titles = ["Image"] * has_images + ["Ground truth", *evaluation.methods]
    heights = [min(scene.truth.shape[0] / scene.truth.shape[1], 2) for scene in scenes]
    cell_inches = (PAGE_INCHES - 0.2) / max(len(titles), 4)
    figure = new_figure(0.2 + cell_inches * len(titles), 0.2 + cell_inches * sum(heights))
    figure.set_layout_engine("compressed", w_pad=0.01, h_pad=0.01, wspace=0, hspace=0)
    panels = figure.subplots(len(scenes), len(titles), squeeze=False, height_ratios=heights)
    for scene, row, height in zip(scenes, panels, heights, strict=True):
        predictions = [scene.prediction(method.runs[0]) for method in evaluation.methods.values()]
        pictures = [scene.image] * has_images + [as_probability(scene.truth), *predictions]
        for panel, picture in zip(row, pictures, strict=True):
            panel.set(xticks=[], yticks=[], frame_on=False)
            if picture is not None:
                panel.imshow(scene.shrunk(picture), cmap="gray", vmin=0, vmax=255)
        name = scene.row.frame if evaluation.selection.is_stills else scene.row.clip
        row[0].set_ylabel(shortened(name, max(6, int(cell_inches * height * 21))), fontsize=5, labelpad=2)
    for panel, title in zip(panels[0], titles, strict=True):
        panel.set_title(shortened(title, max(6, int(cell_inches * 17))), fontsize=7, pad=3)
    return figure


def worst_frames(evaluation: Evaluation, method: MethodResult) -> list[tuple[Row, float, Pixels]]:
    """The first run's lowest headline scores, tinted by kind of error. No one clip fills the list."""
    sheet, selection = method.sheets[0], evaluation.selection
    columns = [
        evaluation.protocol.columns.index(measure) for measure in (evaluation.headline, "false_alarm_rate")
    ]
    scores, alarms = sheet.values()[:, columns].T
    if not evaluation.protocol.rewards_empty:  # Such frames score 0 even when nothing is predicted.
        scores[alarms == 0] = np.inf
    per_clip = -(-WORST_FRAMES // len(selection.clips))
    taken: Counter[str] = Counter()
    worst: list[tuple[Row, float, Pixels]] = []
    for index in np.argsort(scores, kind="stable"):
        row = sheet.rows[index]
        if len(worst) == WORST_FRAMES or scores[index] >= 1:
            break
        taken[row.clip] += 1
        if taken[row.clip] <= per_clip:
            worst.append((row, float(scores[index]), _errors(_Scene.of(evaluation, row), method.runs[0])))
    return worst


def _spread_rows(evaluation: Evaluation) -> list[Row]:
    """Evenly spaced frames that show an object, from evenly spaced clips."""
    rows = evaluation.methods[evaluation.baseline].sheets[0].rows
    rows = [row for row in rows if row.object_share] or rows
    clips = _evenly(list(group(row.clip for row in rows).values()), GRID_ROWS)
    return [rows[index] for indices in clips for index in _evenly(indices, GRID_ROWS // len(clips))]


def _evenly(items: list[_Item], count: int) -> list[_Item]:
    """The middle item of each of `count` equal stretches."""
    count = min(count, len(items))
    return [items[(2 * stretch + 1) * len(items) // (2 * count)] for stretch in range(count)]


def _errors(scene: _Scene, run: Run) -> Pixels:
    truth = scene.truth
    predicted = hard_mask(scene.prediction(run), truth.shape, scene.evaluation.protocol)
    picture = scene.shrunk(np.full((1, 1, 3), 40, np.uint8) if scene.image is None else scene.image)
    picture = picture.mean(axis=2, keepdims=True) * 0.8  # On grey, no flower or sky passes for a tint.
    regions = {"found": predicted & truth, "missed": truth & ~predicted, "false": predicted & ~truth}
    for kind, region in regions.items():
        opacity = scene.shrunk(as_probability(region))[..., None] * (0.8 / 255)
        picture = picture * (1 - opacity) + np.multiply(TINTS[kind], opacity)
    return picture.round().astype(np.uint8)
