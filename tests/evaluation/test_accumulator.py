import pytest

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
