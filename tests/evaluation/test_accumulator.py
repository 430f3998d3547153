import numpy as np
import pytest
import torch

import vcod
from tests.evaluation.folders import square, write_clips, write_predictions
from vcod.evaluation.protocols import PROTOCOLS


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_interleaved_arrays_score_as_their_files_do(tmp_path, protocol):
    masks = write_clips(tmp_path / "gt", {"fox": 4, "moth": 7})
    predictions = write_predictions(tmp_path / "net", masks, shift=1, seed=0)
    accumulator = vcod.Accumulator(protocol)
    for clip, frame in sorted(masks, key=lambda key: key[1]):
        accumulator.add(predictions[clip, frame] / 255, masks[clip, frame], clip)
    expected = vcod.evaluate(tmp_path / "gt", tmp_path / "net", protocol=protocol).methods["net"]
    assert accumulator.overall() == pytest.approx(expected.overall)
    assert accumulator.clips()["fox"] == pytest.approx(expected.clips["fox"])


def test_stills_are_never_skipped_and_results_can_be_read_midway():
    accumulator = vcod.Accumulator("moca-mask")
    with pytest.raises(vcod.VcodError, match="no frame"):
        accumulator.overall()
    accumulator.add(square(), square())
    assert accumulator.overall()["iou"] == 1
    accumulator.add(square(left=20), square())
    assert accumulator.overall()["iou"] == 0.5


def test_perfect_predictions_score_1_however_they_are_held():
    ids = square().astype(bool) * np.uint8(3)
    ids[0, 0] = 255
    mask = ids == 3
    logits = torch.tensor(40.0 * mask - 20, requires_grad=True)
    tensors = logits.sigmoid()[None, None], torch.tensor(mask).bfloat16()
    for prediction in (mask, mask.astype(np.uint8), ids, *tensors):
        for truth in (mask, ids, torch.tensor(ids).long()):
            assert vcod.score_frame(prediction, truth)["iou"] == 1
            assert vcod.Accumulator().add(prediction, truth)["iou"] == 1


def test_among_probability_maps_one_that_reaches_1_of_255_is_no_mask():
    accumulator, mask = vcod.Accumulator(), square().astype(bool)
    accumulator.add(mask * np.uint8(200), mask)
    assert accumulator.add(mask.astype(np.uint8), np.zeros_like(mask))["false_alarm_rate"] == 0
