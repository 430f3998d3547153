import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.evaluation.oracle import assert_agrees, oracle_scores
from vcod.errors import VcodError
from vcod.evaluation.frame import MaskScorer, score_frame
from vcod.evaluation.protocols import Protocol


@st.composite
def frames(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.integers(1, 40)), draw(st.integers(2, 40)))
    truth = np.zeros(shape, bool)
    row, column = rng.integers(shape)
    match draw(st.sampled_from(["box", "speckle", "pixel", "border", "empty", "full"])):
        case "box":
            truth[row : row + rng.integers(1, 20), column : column + rng.integers(1, 20)] = True
        case "speckle":
            truth = rng.random(shape) < rng.choice([0.02, 0.2, 0.9])
        case "pixel":
            truth[row, column] = True
        case "border":
            truth[draw(st.sampled_from([np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1], np.s_[-1, -1]]))] = (
                True
            )
        case "full":
            truth[:] = True
    low, high = sorted(rng.integers(0, 256, 2))
    predictions = [
        rng.integers(low, high + 1, shape),
        np.clip(truth * 180 + rng.normal(30, 30, shape), 0, 255),
        np.roll(truth, 1, axis=1) * 255,
        np.where(truth, high, low),
        np.full(shape, draw(st.sampled_from([0, 1, 128, 255, low]))),
    ]
    return predictions[draw(st.integers(0, 4))].astype(np.uint8), truth


@settings(max_examples=400)
@given(frames(), st.booleans())
def test_agrees_with_pysodmetrics(frame, stretch):
    ours = MaskScorer(frame[1], Protocol("test", stretch=stretch))(frame[0]).values
    theirs = oracle_scores([frame], stretch=stretch)
    assert all(math.isfinite(value) for value in ours.values())
    assert_agrees(ours, {measure: value for measure, value in theirs.items() if not math.isnan(value)})


@pytest.mark.parametrize("background", [0, 1, 51, 200])
def test_agrees_on_a_frame_far_wider_than_the_object(background):
    truth = np.zeros((300, 900), np.uint8)
    cv2.circle(truth, (60, 50), 30, 1, -1)
    cv2.circle(truth, (830, 250), 20, 1, -1)
    prediction = np.where(np.roll(truth, 4, axis=0), 230, background).astype(np.uint8)
    assert_agrees(score_frame(prediction, truth), oracle_scores([(prediction, truth > 0)], stretch=False))


def test_false_positives_just_out_of_reach_stay_within_the_stated_error():
    truth = np.zeros((40, 200), bool)
    truth[:, :20] = True
    prediction = truth * np.uint8(255)
    prediction[:, 84:104] = 255
    expected = oracle_scores([(prediction, truth)], stretch=False)["weighted_f"]
    assert score_frame(prediction, truth)["weighted_f"] == pytest.approx(expected, abs=2e-5)


def test_a_centroid_on_the_last_row_leaves_out_the_blocks_with_no_pixels():
    truth = np.zeros((8, 8), bool)
    truth[-1, 2:5] = True
    assert math.isnan(oracle_scores([(truth * np.uint8(255), truth)], stretch=False)["s_measure"])
    assert score_frame(truth, truth)["s_measure"] == pytest.approx(1)


def test_empty_frames_reward_silence_only_where_the_protocol_says():
    nothing = np.zeros((8, 8), bool)
    alarm = nothing.copy()
    alarm[3, 3] = True
    keys = ("iou", "weighted_f", "mean_dice", "false_alarm_rate")
    assert [score_frame(nothing, nothing)[key] for key in keys] == [1, 1, 255 / 256, 0]
    assert [score_frame(alarm, nothing)[key] for key in keys] == [0, 0, 0, 1]
    assert [score_frame(nothing, nothing, "moca-mask")[key] for key in keys] == [0, 0, 0, 0]


def test_counts_stay_exact_past_float32():
    prediction = np.full((4100, 4101), 255, np.uint8)
    prediction[0, :3] = 0
    mae = score_frame(prediction, np.zeros(prediction.shape, bool))["mae"]
    assert mae == (prediction.size - 3) / prediction.size


def test_floats_bytes_and_batches_of_one_score_alike():
    rng = np.random.default_rng(0)
    levels, truth = rng.integers(0, 256, (9, 12), np.uint8), rng.random((9, 12)) < 0.3
    expected = score_frame(levels, truth)
    assert score_frame(levels[None, None] / 255, truth.astype(np.float32)) == expected
    assert score_frame(np.asfortranarray(levels), truth * 255) == expected


@pytest.mark.parametrize(
    ("prediction", "message"),
    [(np.full((4, 4), -3.0), "sigmoid"), (np.full((4, 4), np.nan), "nan"), (np.zeros((4, 4, 3)), "4, 4, 3")],
)
def test_bad_arrays_are_refused(prediction, message):
    with pytest.raises(VcodError, match=message):
        score_frame(prediction, np.zeros((4, 4), bool))
