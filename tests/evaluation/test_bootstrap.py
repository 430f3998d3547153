import numpy as np
import pytest

from vcod.evaluation.bootstrap import intervals
from vcod.evaluation.frame import FrameScores
from vcod.evaluation.protocols import PROTOCOLS
from vcod.evaluation.sheet import ScoreSheet


def sheet_of(clip_scores, frames_each=1):
    sheet = ScoreSheet(PROTOCOLS["strict"])
    for clip, score in enumerate(clip_scores):
        for frame in range(frames_each):
            sheet.add(str(clip), str(frame), FrameScores({"iou": score}, 0.1))
    return sheet


def test_many_clips_give_the_normal_interval():
    scores = np.random.default_rng(0).random(300)
    half_width = 1.96 * scores.std() / np.sqrt(len(scores))
    expected = (scores.mean() - half_width, scores.mean() + half_width)
    assert intervals(sheet_of(scores).totals())["iou"] == pytest.approx(expected, abs=0.003)


def test_more_frames_of_the_same_clips_do_not_narrow_it():
    scores = [0.25, 0.5, 0.75, 1.0]
    assert intervals(sheet_of(scores, frames_each=20).totals()) == intervals(sheet_of(scores).totals())


def test_one_clip_has_none():
    assert intervals(sheet_of([0.5], frames_each=9).totals()) == {}
