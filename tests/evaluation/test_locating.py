import shutil

import pytest

from tests.evaluation.folders import grey, save, square, write_clips, write_predictions
from vcod import VcodError, evaluate


@pytest.fixture
def masks(tmp_path):
    return write_clips(tmp_path / "gt", {"snow_leopard_4.1": 3, "snow_leopard_4.2": 3})


def iou(tmp_path, gt="gt", **options):
    return evaluate(tmp_path / gt, tmp_path / "net", **options).methods["net"].overall["iou"]


@pytest.mark.parametrize(
    "pattern",
    [
        "{clip}/{frame}.png",
        "{clip}/Pred/{frame}.png",
        "results/MoCA/{clip}/{frame}.PNG",
        "{clip}/Imgs/{frame}.bmp",
        "{clip}_Imgs/{frame}.png",
        "{clip}/{number}.png",
    ],
)
def test_layouts_that_methods_use(tmp_path, masks, pattern):
    write_predictions(tmp_path / "net", masks, pattern=pattern)
    assert iou(tmp_path) == 1


@pytest.mark.parametrize("folder", ["", "Imgs", "test", "CAMO"])
def test_stills(tmp_path, folder):
    for name, left in (("owl", 2), ("cod.1", 12)):
        save(tmp_path / "test" / "GT" / f"{name}.png", grey(square(left)))
        save(tmp_path / "net" / folder / f"{name}.png", grey(square(left)))
    save(tmp_path / "net" / "other" / "hare.png", grey(square()))
    assert iou(tmp_path, "test") == 1


def test_clips_of_one_name_are_told_apart_by_their_parents(tmp_path):
    for site, shift in (("north", 0), ("south", 16)):
        write_predictions(tmp_path / "net" / site, write_clips(tmp_path / "gt" / site, {"cam": 2}), shift)
    clips = evaluate(tmp_path / "gt", tmp_path / "net").methods["net"].clips
    assert [scores["iou"] for scores in clips.values()] == [1, 0]


def test_a_copy_of_the_ground_truth_is_never_the_prediction(tmp_path, masks):
    shutil.copytree(tmp_path / "gt", tmp_path / "net")
    with pytest.raises(VcodError, match="no prediction for 6"):
        iou(tmp_path)
    write_predictions(tmp_path / "net", masks, shift=16, pattern="{clip}/Pred/{frame}.png")
    assert iou(tmp_path) == 0


def test_a_missing_prediction_is_named(tmp_path, masks):
    write_predictions(tmp_path / "net", masks)
    (tmp_path / "net/snow_leopard_4.2/00005.png").unlink()
    with pytest.raises(VcodError, match=r"snow_leopard_4\.2/00005"):
        iou(tmp_path)


def test_another_clip_never_stands_in_for_a_missing_one(tmp_path, masks):
    write_predictions(tmp_path / "net", masks)
    shutil.rmtree(tmp_path / "net/snow_leopard_4.2")
    for gt in ("gt", "gt/snow_leopard_4.2"):
        with pytest.raises(VcodError, match=r"snow_leopard_4\.2/00000"):
            iou(tmp_path, gt)


def test_a_prompted_method_is_told_how_to_leave_out_first_frames(tmp_path, masks):
    write_predictions(tmp_path / "net", {key: mask for key, mask in masks.items() if key[1] != "00000"})
    with pytest.raises(VcodError, match="--skip-first"):
        iou(tmp_path)
    assert iou(tmp_path, skip_first=True) == 1


def test_files_counted_from_one_are_not_paired_with_frames_counted_from_zero(tmp_path):
    for index in range(3):
        save(tmp_path / "gt/fox/GT" / f"{index:05}.png", grey(square()))
        save(tmp_path / "net/fox" / f"{index + 1}.png", grey(square()))
    with pytest.raises(VcodError, match="no prediction for 2"):
        iou(tmp_path, skip_first=True)


def test_two_methods_in_one_folder_are_refused(tmp_path, masks):
    for method in "ab":
        write_predictions(tmp_path / "net" / method, masks)
    with pytest.raises(VcodError, match="its own --pred"):
        iou(tmp_path)
