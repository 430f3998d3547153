"""Every measure of one frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from vcod.arrays import Mask, Probability
from vcod.errors import VcodError
from vcod.evaluation.boundary import boundary_f
from vcod.evaluation.histograms import Doubles, Histograms, level_scale, level_values
from vcod.evaluation.measures import Measure
from vcod.evaluation.protocols import Protocol, get_protocol
from vcod.evaluation.structure import s_measure
from vcod.evaluation.thresholds import Confusion
from vcod.evaluation.truth import Truth
from vcod.evaluation.weighted_f import WeightedF
from vcod.masks import VOID

CURVES = ("precision", "recall", "dice", "e_measure")
_LARGEST_GUESSED_ID = 63


@dataclass(frozen=True, eq=False)
class FrameScores:
    values: dict[str, float]
    """By measure. A measure that does not apply to this frame is absent."""
    object_share: float
    """The share of the frame that the true object covers."""
    curves: Doubles | None = None
    """(4, 256): each of `CURVES` at each threshold. Frames with no true object have none."""


def score_frame(
    prediction: ArrayLike,
    truth: ArrayLike,
    protocol: str | Protocol = "strict",
    measures: Sequence[Measure] = (),
) -> dict[str, float]:
    """Score one frame, giving `s_measure`, `weighted_f`, `mae`, `mean_dice`, `mean_iou`, `iou` and more.

    Args:
        prediction: (height, width). Floats in [0, 1], which are rounded to 8 bits as saving them would;
            uint8, where 255 stands for 1; or booleans or 0/1. It is resized to the truth if need be.
        truth: (height, width). Booleans, 0/1, 0/255, or object numbers in which 255 is void.
        protocol: Decides the stretching, the resizing and the score of an empty frame.
        measures: Your own, to add.
    """
    return MaskScorer(as_mask(truth), get_protocol(protocol, measures))(as_prediction(prediction)).values


class MaskScorer:
    """Scores any number of predictions against one true mask."""

    def __init__(self, mask: Mask, protocol: Protocol) -> None:
        self._truth = Truth(mask)
        self._protocol = protocol

    def __call__(self, prediction: Probability) -> FrameScores:
        truth, protocol = self._truth, self._protocol
        prediction = conform(prediction, truth.mask.shape, protocol)
        histograms = Histograms.count(prediction, truth, stretch=protocol.stretch)
        confusion = Confusion.of(histograms)
        both_empty = float(protocol.rewards_empty)
        dice, iou, alignment = confusion.dice(both_empty), confusion.iou(both_empty), confusion.e_measure()
        weighted_f = (
            self._weighted_f(prediction, histograms) if truth.area else both_empty * (1 - histograms.peak)
        )
        values = {
            "s_measure": s_measure(prediction, truth, histograms),
            "weighted_f": weighted_f,
            "mae": histograms.mae,
            "mean_dice": float(dice[:-1].mean()),
            "mean_iou": float(iou[:-1].mean()),
            "e_measure": float(alignment[:-1].mean()),
            "dice": float(dice[-1]),
            "iou": float(iou[-1]),
        }
        if protocol.boundaries:
            region = float(confusion.iou(both_empty=1)[-1])
            outline = boundary_f(hard_mask(prediction, prediction.shape, protocol), truth.mask)
            values |= {"j_and_f": (region + outline) / 2, "j": region, "boundary_f": outline}
        for measure in protocol.measures:
            scale = level_scale(int(prediction.min()), int(prediction.max()), stretch=protocol.stretch)
            values[measure.name] = measure.of(level_values(scale).astype(np.float32)[prediction], truth.mask)
        if not truth.area:
            return FrameScores(values | {"false_alarm_rate": float(confusion.predicted[-1] > 0)}, 0.0)
        curves = np.array([confusion.precision(), confusion.recall(), dice, alignment])[:, :-1]
        return FrameScores(values, truth.area / truth.mask.size, curves)

    @cached_property
    def _weighted_f(self) -> WeightedF:
        return WeightedF(self._truth)


def conform(prediction: Probability, shape: tuple[int, ...], protocol: Protocol) -> Probability:
    """Bring a prediction to the truth's size, and make it a hard mask if the protocol asks."""
    if prediction.shape != shape:
        size = (shape[1], shape[0])
        if protocol.resize == "bicubic":  # Pillow's kernel and antialiasing are MATLAB's; OpenCV's are not.
            prediction = np.asarray(Image.fromarray(prediction).resize(size, Image.Resampling.BICUBIC))
        else:
            prediction = np.asarray(cv2.resize(prediction, size, interpolation=cv2.INTER_LINEAR), np.uint8)
    return as_probability(prediction > 127) if protocol.hard else np.ascontiguousarray(prediction)


def hard_mask(prediction: Probability, shape: tuple[int, ...], protocol: Protocol) -> Mask:
    """Where a prediction is above 0.5, as the protocol reads it."""
    levels = conform(prediction, shape, protocol)
    scale = level_scale(int(levels.min()), int(levels.max()), stretch=protocol.stretch)
    return levels >= int(np.argmax(level_values(scale) > 0.5))


def as_prediction(prediction: ArrayLike) -> Probability:
    """Any prediction that `score_frame` takes, as 8-bit levels."""
    array = _as_plane(prediction, "a prediction")
    if array.dtype == np.uint8 and array.max() == 1:
        return as_probability(array.view(bool))
    return as_probability(_objects(array) if _holds_ids_and_void(array) else array)


def as_probability(prediction: ArrayLike) -> Probability:
    """Booleans, floats from 0 to 1 or 8-bit levels, as 8-bit levels."""
    array = _as_plane(prediction, "a prediction")
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return array * np.uint8(255)
    if not 0 <= array.min() <= array.max() <= 1:
        raise VcodError(
            f"a prediction of type {array.dtype} must lie in [0, 1], but spans {array.min()} to {array.max()}"
            " (logits need a sigmoid first)"
        )
    return np.rint(array.astype(np.float32) * 255).astype(np.uint8)


def as_mask(truth: ArrayLike) -> Mask:
    """Booleans as they are; floats and 0-255 greys cut at their middle; small whole numbers as labels."""
    array = _as_plane(truth, "ground truth")
    peak = array.max()
    if not np.isfinite(peak):
        raise VcodError(f"ground truth must be finite, but holds {peak}")
    return _objects(array) if _holds_ids_and_void(array) else array > (128 if peak > 128 else 0.5)


def _holds_ids_and_void(array: np.ndarray) -> bool:
    """Soft edges would have greys in between, and a 0/255 mask has more at 255 than stray low values."""
    if array.dtype.kind not in "iu" or array.max() != VOID:
        return False
    ids = array[_objects(array)]
    return bool(ids.size > np.count_nonzero(array == VOID) and ids.max() <= _LARGEST_GUESSED_ID)


def _objects(instances: np.ndarray) -> Mask:
    return (instances > 0) & (instances != VOID)


def _as_plane(values: ArrayLike, role: str) -> np.ndarray:
    tensor: Any = values
    if hasattr(tensor, "detach"):  # From torch: perhaps on a GPU, in bfloat16 or with gradients.
        values = (tensor.float() if tensor.is_floating_point() else tensor).detach().cpu()
    array = np.asarray(values)
    if array.ndim < 2 or array.size == 0 or array.size != array.shape[-2] * array.shape[-1]:
        raise VcodError(f"{role} must be one frame of shape (height, width), not {array.shape}")
    return array.reshape(array.shape[-2:])
