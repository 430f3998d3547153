"""Scores against ground truth that has only boxes."""

from collections.abc import Collection

from vcod.arrays import Probability
from vcod.evaluation.frame import FrameScores, hard_mask
from vcod.evaluation.protocols import Protocol
from vcod.masks import Box, bounding_box

SUCCESS_PERCENTS = (50, 60, 70, 80, 90)


def score_boxes(
    prediction: Probability, boxes: Collection[Box], shape: tuple[int, ...], protocol: Protocol
) -> FrameScores:
    """Compare the box around all that is predicted with the box around all of `boxes`."""
    predicted = bounding_box(hard_mask(prediction, shape, protocol))
    true = _enclosing(boxes, Box(0, 0, shape[1], shape[0]))
    both_empty = protocol.rewards_empty and not (predicted or true)
    overlap = predicted.iou(true) if predicted and true else float(both_empty)
    successes = {f"success_{percent}": float(overlap > percent / 100) for percent in SUCCESS_PERCENTS}
    values = {"box_iou": overlap, **successes, "mean_success": sum(successes.values()) / len(successes)}
    if true is None:
        return FrameScores(values | {"false_alarm_rate": float(predicted is not None)}, 0.0)
    return FrameScores(values, true.area / (shape[0] * shape[1]))


def _enclosing(boxes: Collection[Box], frame: Box) -> Box | None:
    """Cut to the frame, since no mask can reach the part of a box that lies outside it."""
    if not boxes:
        return None
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top).intersection(frame)
