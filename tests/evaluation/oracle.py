"""PySODMetrics' scores under our names."""

import warnings

import py_sod_metrics as sod
import pytest


def oracle_scores(pairs, *, stretch):
    """The pooled scores of (uint8 prediction, boolean truth) pairs."""
    handlers = {
        "dice": sod.DICEHandler(with_dynamic=True, with_adaptive=False, with_binary=True),
        "iou": sod.IOUHandler(with_dynamic=True, with_adaptive=False, with_binary=True),
    }
    with warnings.catch_warnings(action="ignore"):
        measures = [
            sod.Smeasure(),
            sod.WeightedFmeasure(),
            sod.MAE(),
            sod.Emeasure(),
            sod.FmeasureV2(handlers),
        ]
        for prediction, truth in pairs:
            arguments = (prediction, truth * 255) if stretch else (prediction / 255, truth)
            for measure in measures:
                measure.step(*arguments, normalize=stretch)
        found = {key: value for measure in measures for key, value in measure.get_results().items()}
    return {
        "s_measure": found["sm"],
        "weighted_f": found["wfm"],
        "mae": found["mae"],
        "mean_dice": found["dice"]["dynamic"].mean(),
        "mean_iou": found["iou"]["dynamic"].mean(),
        "e_measure": found["em"]["curve"].mean(),
        "dice": found["dice"]["binary"],
        "iou": found["iou"]["binary"],
    }


def assert_agrees(ours, theirs):
    for measure, value in theirs.items():
        assert ours[measure] == pytest.approx(value, abs=1e-4 if measure == "weighted_f" else 1e-6), measure
