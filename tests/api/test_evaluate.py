import numpy as np
import pytest
from PIL import Image

import vcod
from tests.datasets.building import moca_boxes, write
from tests.evaluation.folders import SHAPE, grey, save, square, write_clips, write_predictions
from tests.evaluation.oracle import assert_agrees, oracle_scores
from tests.painted import RedPredictor, detect_red
from vcod import VcodError, evaluate, score_frame
from vcod.masks import write_instances

LENGTHS = {"fox": 4, "moth": 7, "ibex": 3}


@pytest.fixture
def masks(tmp_path):
    return write_clips(tmp_path / "gt", LENGTHS)


def scored(tmp_path, **options):
    return evaluate(tmp_path / "gt", tmp_path / "net", **options).methods["net"]


@pytest.mark.parametrize(
    ("protocol", "kept", "stretch", "pooled"),
    [
        ("strict", np.s_[:], False, False),
        ("moca-mask", np.s_[:-2], True, False),
        ("cad", np.s_[:], True, False),
        ("pysod", np.s_[:], True, True),
    ],
)
def test_protocols_against_pysodmetrics(tmp_path, masks, protocol, kept, stretch, pooled):
    predictions = write_predictions(tmp_path / "net", masks, shift=1, seed=0)
    clips = [[(predictions[key], masks[key]) for key in masks if key[0] == clip][kept] for clip in LENGTHS]
    units = [[pair for clip in clips for pair in clip]] if pooled else clips
    scores = [oracle_scores(pairs, stretch=stretch) for pairs in units]
    expected = {measure: np.mean([each[measure] for each in scores]) for measure in scores[0]}
    assert_agrees(scored(tmp_path, protocol=protocol).overall, expected)


@pytest.fixture
def two_objects(tmp_path):
    """A pair, whose second the method finds only in the unscored end frames, and a single object."""
    pair = square(2, 4) * np.uint8(1) + square(20, 10) * np.uint8(2)
    for clip, truth in (("pair", pair), ("single", pair % 2)):
        for index in range(4):
            write_instances(tmp_path / f"gt/Annotations/480p/{clip}/{index:05}.png", truth)
            save(tmp_path / f"gt/JPEGImages/480p/{clip}/{index:05}.jpg", np.zeros((*SHAPE, 3), np.uint8))
            write_instances(tmp_path / f"net/{clip}/{index:05}.png", truth % 2 if index in (1, 2) else truth)
            save(tmp_path / f"plain/{clip}/{index:05}.png", grey(truth > 0))


def test_davis_averages_over_objects_and_skips_both_ends(tmp_path, two_objects):
    result = scored(tmp_path, protocol="davis")
    assert result.clips["pair"]["j"] == 0.5
    assert [result.overall[key] for key in ("j", "boundary_f", "j_and_f")] == pytest.approx([2 / 3] * 3)


def test_davis_joins_objects_for_a_method_without_ids(tmp_path, two_objects, caplog):
    assert evaluate(tmp_path / "gt", tmp_path / "plain", protocol="davis").methods["plain"].overall["j"] == 1
    assert "no object ids" in caplog.text


def test_other_sizes_are_resized_in_memory(tmp_path):
    truth, small = square(), np.random.default_rng(0).integers(0, 256, (11, 11), np.uint8)
    save(tmp_path / "gt/fox/GT/00000.png", grey(truth))
    path = save(tmp_path / "net/fox/00000.png", small)
    before = path.read_bytes()
    enlarged = Image.fromarray(small).resize(SHAPE[::-1], Image.Resampling.BICUBIC)
    assert scored(tmp_path, protocol="cad").overall == pytest.approx(score_frame(enlarged, truth, "cad"))
    assert path.read_bytes() == before


def test_box_only_ground_truth_with_a_report(tmp_path):
    header = "metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates,metadata"
    lines = [f"# CSV_HEADER = {header}"]
    for index, left in enumerate((4, 20)):
        save(tmp_path / f"gt/JPEGImages/crab/{index:05}.jpg", np.zeros((48, 64, 3), np.uint8))
        save(tmp_path / f"net/crab/{index:05}.png", grey(square(left)))
        lines.append(f'"{index}","/crab/{index:05}.jpg",0,"[]","[2,8,12,16,16]","{{}}"')
    (tmp_path / "gt/Annotations").mkdir()
    (tmp_path / "gt/Annotations/annotations.csv").write_text("\n".join(lines))
    overall = scored(tmp_path, report=tmp_path / "report").overall
    assert (overall["box_iou"], overall["success_90"], "s_measure" in overall) == (0.5, 0.5, False)
    assert "crab/00001" in (tmp_path / "report/index.html").read_text("utf-8")


def test_false_alarms_are_counted_on_empty_frames_only(tmp_path):
    nothing = np.zeros(SHAPE, bool)
    frames = [(square(), square()), (nothing, square()), *[(nothing, nothing)] * 3]
    for index, (truth, prediction) in enumerate(frames):
        save(tmp_path / f"gt/fox/GT/{index:05}.png", grey(truth))
        save(tmp_path / f"net/fox/{index:05}.png", grey(prediction))
    result = scored(tmp_path, by="size")
    assert (result.overall["false_alarm_rate"], result.overall["iou"]) == (0.25, 0.8)
    sizes = {size: estimate.mean["iou"] for size, estimate in result.by["size"].items()}
    assert sizes == {"empty": 0.75, "medium (2–10%)": 1}


def test_groups_from_a_spreadsheet(tmp_path, masks):
    write_predictions(tmp_path / "net", masks, shift=2)
    (tmp_path / "clips.csv").write_text("clip,scene\nfox,snowfield\nibex,snowfield\nmoth,jungle\n")
    result = scored(tmp_path, by="scene", attributes=tmp_path / "clips.csv")
    snow = (result.clips["fox"]["iou"] + result.clips["ibex"]["iou"]) / 2
    assert result.by["scene"]["snowfield"].mean["iou"] == pytest.approx(snow)
    assert result.by["scene"]["jungle"].mean == result.clips["moth"]
    with pytest.raises(VcodError, match=r"'scene'.*--attributes"):
        scored(tmp_path, by="scene")


def test_differences_are_paired_and_runs_are_averaged(tmp_path, masks):
    for shift in (1, 2):
        write_predictions(tmp_path / str(shift), masks, shift)
    near, far = tmp_path / "1", tmp_path / "2"
    methods = evaluate(tmp_path / "gt", {"near": near, "far": far, "both": [near, far]}).methods
    ious = [methods[name].overall["iou"] for name in ("near", "far")]
    assert methods["both"].overall["iou"] == pytest.approx(np.mean(ious))
    assert methods["both"].spread["iou"] == pytest.approx(np.std(ious, ddof=1))
    gaps = [methods["far"].clips[clip]["iou"] - methods["near"].clips[clip]["iou"] for clip in LENGTHS]
    # With three clips, one draw in 27 is all the least and one all the greatest.
    assert methods["far"].difference.interval["iou"] == pytest.approx((min(gaps), max(gaps)))
    assert methods["far"].difference.mean["iou"] == pytest.approx(ious[1] - ious[0])


def test_stills_are_resampled_one_by_one_and_none_is_skipped(tmp_path):
    for name, left in (("owl", 4), ("hare", 20)):
        save(tmp_path / f"gt/GT/{name}.png", grey(square()))
        save(tmp_path / f"net/{name}.png", grey(square(left)))
    result = scored(tmp_path, protocol="moca-mask")
    assert (result.overall["iou"], result.interval["iou"]) == (0.5, (0, 1))


def test_training_clips_stay_out_unless_asked_for(tmp_path):
    write_predictions(tmp_path / "net", write_clips(tmp_path / "gt/TestDataset_per_sq", {"fox": 2}))
    write_predictions(tmp_path / "net", write_clips(tmp_path / "gt/TrainDataset_per_sq", {"moth": 2}))
    assert list(scored(tmp_path).clips) == ["fox"]
    assert list(scored(tmp_path, split="all").clips) == ["fox", "moth"]


def test_folders_of_one_name_are_separate_methods(tmp_path, masks):
    folders = [tmp_path / "a/results", tmp_path / "b/results"]
    for folder in folders:
        write_predictions(folder, masks)
    assert list(evaluate(tmp_path / "gt", folders).methods) == ["a/results", "b/results"]


def test_outputs_replace_earlier_results_but_never_an_input(tmp_path, masks):
    write_predictions(tmp_path / "net", masks)
    outputs = {kind: tmp_path / "net" / f"scores.{kind}" for kind in ("json", "csv", "markdown", "latex")}
    for _ in range(2):
        scored(tmp_path, **outputs)
    (tmp_path / "net/index.html").write_text("the method's own report")
    for name in ("site/index.html", "thesis/evaluation/scores.csv"):
        write(tmp_path / name, "mine")
    reports = ({"report": tmp_path / name} for name in ("net", "site", "thesis"))
    for output in (*reports, {"json": tmp_path / "gt/fox/GT/00000.png"}):
        with pytest.raises(VcodError, match="would be overwritten"):
            scored(tmp_path, **output)


def test_boxes_beside_masks_are_left_out_aloud(tmp_path, masks, caplog):
    moca_boxes(tmp_path / "gt/boxed")
    write_predictions(tmp_path / "net", masks)
    assert list(scored(tmp_path).clips) == sorted(LENGTHS)
    assert "3 frames have only boxes" in caplog.text


def test_an_interrupted_detection_is_not_scored_until_it_is_finished(tmp_path):
    write_clips(tmp_path / "gt", {"fox": 4}, images=True)
    with pytest.raises(KeyboardInterrupt):
        detect_red(tmp_path / "gt", tmp_path / "net", RedPredictor(limit=3))
    with pytest.raises(VcodError, match="fox is unfinished"):
        scored(tmp_path)
    detect_red(tmp_path / "gt", tmp_path / "net")
    assert scored(tmp_path).overall["iou"] > 0.9


@pytest.mark.parametrize("folder", ["Annotations", "Annotations/480p"])
def test_the_annotations_of_davis_stand_for_the_data_set(tmp_path, two_objects, folder):
    result = evaluate(tmp_path / "gt" / folder, tmp_path / "net", protocol="davis")
    assert result.methods["net"].overall == scored(tmp_path, protocol="davis").overall


def test_a_measure_of_one_s_own_is_averaged_compared_and_reported(tmp_path, masks):
    for name, shift in (("near", 1), ("far", 5)):
        write_predictions(tmp_path / name, masks, shift)
    error = vcod.Measure("my error", lambda probability, truth: abs(probability - truth).mean(), True)
    outputs = {"markdown": tmp_path / "table.md", "report": tmp_path / "report"}
    result = vcod.evaluate(
        tmp_path / "gt", [tmp_path / "far", tmp_path / "near"], measures=[error], **outputs
    )
    near = result.methods["near"]
    for figures in (near.overall, near.interval, near.difference.mean):
        assert figures["my error"] == pytest.approx(figures["mae"], abs=1e-6)
    assert "my error↓" in outputs["markdown"].read_text("utf-8")
    assert "my error" in (tmp_path / "report/evaluation/frames.csv").read_text("utf-8")
    assert vcod.score_frame([[0.2]], [[0]], measures=[error])["my error"] == pytest.approx(0.2)
