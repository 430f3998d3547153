"""Each layout as it is downloaded, with its traps."""

import csv
import pickle

import numpy as np
import pytest

from tests.datasets.building import davis_2017, moca_boxes, names, pairs, photo, save, square, write
from vcod import VcodError
from vcod.datasets import is_dataset, open_dataset
from vcod.masks import Box, write_instances


def test_moca_mask(tmp_path):
    pairs(tmp_path / "MoCA_Video/TrainDataset_per_sq/snow_leopard_4.1", ["00000", "00005", "00007"])
    pairs(tmp_path / "MoCA_Video/TrainDataset_per_sq/snow_leopard_4.2", size=(32, 40))
    pairs(tmp_path / "MoCA_Video/TestDataset_per_sq/train")
    clips = open_dataset(tmp_path).clips
    assert [(clip.name, clip.split, clip.stills) for clip in clips] == [
        ("snow_leopard_4.1", "train", False),
        ("snow_leopard_4.2", "train", False),
        ("train", "test", False),
    ]
    assert [frame.number for frame in clips[0].frames] == [0, 5, 7]
    assert pickle.loads(pickle.dumps(clips[1].frames[0])).read_mask().shape == (32, 40)
    for below in ("TestDataset_per_sq", "TestDataset_per_sq/train", "TestDataset_per_sq/train/GT"):
        assert [clip.split for clip in open_dataset(tmp_path / "MoCA_Video" / below).clips] == ["test"]


def test_dense_moca_mask(tmp_path):
    pairs(tmp_path / "MoCA-Video-Test/ibex", ["00000", "00001", "00002"], images="Frame")
    (clip,) = open_dataset(tmp_path).clips
    assert (clip.split, clip.stills, [frame.number for frame in clip.frames]) == ("test", False, [0, 1, 2])


@pytest.mark.parametrize("values", [(1, 1), (1, 2), (255, 255), (1, 255)])
@pytest.mark.parametrize("with_images", [True, False])
def test_cad(tmp_path, values, with_images):
    for number in range(1, 7) if with_images else ():
        save(tmp_path / f"scorpion1/frames/scorpion1_{number:03d}.png", photo(number))
    mask = square(values[0])
    mask[8:12, 16:32] = values[1]
    save(tmp_path / "scorpion1/groundtruth/001_gt.png", mask)
    save(tmp_path / "scorpion1/groundtruth/006_gt.png", square(0))
    write(tmp_path / "scorpion1/groundtruth/notes.txt", "stray")
    (clip,) = open_dataset(tmp_path).clips
    assert len(clip.frames) == (6 if with_images else 2)
    assert names(clip.labelled_frames) == ["scorpion1_001", "scorpion1_006"]
    assert [frame.read_mask().sum() for frame in clip.labelled_frames] == [256, 0]


def test_moca_boxes(tmp_path):
    (clip,) = open_dataset(moca_boxes(tmp_path)).clips
    assert [frame.boxes for frame in clip.frames] == [
        {1: Box(4.5, 6, 20, 10)},
        {1: Box(0, 0, 16, 9)},
        {},
        None,
    ]
    assert not clip.labelled_frames


def test_cod10k(tmp_path, caplog):
    cam, non_cam = "COD10K-CAM-1-Aquatic-3-Crab-19", "COD10K-NonCAM-1-Amphibian-1-Frog-5070"
    folder = pairs(tmp_path / "COD10K-v3/Test", [cam, non_cam], images="Image", masks="GT_Object")
    save(folder / f"GT_Object/{non_cam}.png", square(0))
    shades = square(100)
    shades[16:23, 16:32], shades[23] = 200, 0  # The last row of the object belongs to no instance.
    save(folder / f"GT_Instance/{cam}.png", shades)
    (clip,) = open_dataset(tmp_path).clips
    assert (clip.stills, clip.split, names(clip.frames)) == (True, "test", [cam])
    assert clip.frames[0].read_boxes() == {1: Box(16, 8, 16, 8), 2: Box(16, 16, 16, 8)}
    assert "left out 1 NonCAM" in caplog.text


def test_plain_clips_may_lack_images_or_masks(tmp_path):
    save(tmp_path / "ibex/GT/00000.png", square())
    save(tmp_path / "moth/Imgs/00000.jpg", photo(0))
    ibex, moth = (clip.frames[0] for clip in open_dataset(tmp_path).clips)
    assert (ibex.image, ibex.labelled, moth.labelled) == (None, True, False)


@pytest.mark.parametrize(
    ("images", "masks"),
    [("Imgs", "GT"), ("Image", "Mask"), ("images", "masks"), ("Original", "Ground Truth")],
)
def test_other_stills(tmp_path, images, masks):
    folder = pairs(tmp_path / "test", ["1", "10"], images=images, masks=masks)
    save(folder / images / "2.jpg", photo(2), format="PNG")
    save(folder / masks / "002_mask.jpg", np.dstack([square()] * 3), format="PNG")
    save(folder / masks / "11.png", square(size=(30, 40)))
    write(folder / masks / "._1.png", "litter")
    (clip,) = open_dataset(folder).clips
    assert (clip.name, clip.stills, clip.split, names(clip.frames)) == (
        "test",
        True,
        "test",
        ["1", "2", "10", "11"],
    )
    assert [bool(frame.image) for frame in clip.frames] == [True, True, True, False]
    assert [frame.read_mask().sum() for frame in clip.frames] == [256] * 4


def test_a_lone_folder_is_a_clip_only_if_numbered_and_of_one_size(tmp_path):
    pairs(tmp_path / "a")
    pairs(tmp_path / "b", ["crab", "owl"])
    pairs(pairs(tmp_path / "c", ["00000"]), ["00005"], size=(32, 40))
    pairs(tmp_path / "d", ["1", "2"], images="Original", masks="Ground Truth")
    assert [clip.stills for clip in open_dataset(tmp_path).clips] == [False, True, True, True]


def test_davis_is_decided_by_png_mode(tmp_path):
    davis_2017(tmp_path)
    write_instances(tmp_path / "Annotations/480p/bear/00000.png", square(255))
    save(tmp_path / "Annotations/480p/bear/00001.png", square(255))
    write(
        tmp_path / "ImageSets/480p/train.txt",
        "/JPEGImages/480p/bear/00000.jpg /Annotations/480p/bear/00000.png\n",
    )
    write(tmp_path / "ImageSets/2017/trainval.txt", "bear\nowl_4.1\n")
    _, bear, owl = open_dataset(tmp_path).clips
    assert [frame.read_mask().sum() for frame in bear.frames] == [0, 256]
    assert (bear.split, owl.split, list(owl.frames[0].read_boxes())) == ("train", "val", [1, 2, 7])


def test_sun_seg(tmp_path):
    stems = ["case_a2_image0002", "case_a2_image0010", "case_a10_image0001"]
    for part, case in [
        ("TrainDataset", "case2"),
        ("TestEasyDataset/Seen", "case2"),
        ("TestHardDataset/Unseen", "case10"),
    ]:
        pairs(tmp_path / part, stems, images=f"Frame/{case}", masks=f"GT/{case}")
    clips = open_dataset(tmp_path).clips
    assert [(clip.name, clip.split) for clip in clips] == [
        ("case10", "test"),
        ("Seen_case2", "test"),
        ("TrainDataset_case2", "train"),
    ]
    assert names(clips[0].frames) == stems
    assert clips[0].attributes["subset"] == "TestHardDataset/Unseen"


def test_other_footage_beside_a_data_set_is_not_swallowed(tmp_path):
    pairs(tmp_path / "set/ibex")
    assert is_dataset(tmp_path)
    save(tmp_path / "trap/0001.jpg", photo(0))
    assert [is_dataset(tmp_path / name) for name in ("", "set", "trap")] == [False, True, False]


def test_faults_are_named(tmp_path):
    with pytest.raises(VcodError, match="no such folder"):
        open_dataset(tmp_path / "typo")
    with pytest.raises(VcodError, match="no data set found"):
        open_dataset(tmp_path)
    save(pairs(tmp_path / "ibex") / "Imgs/00000.png", photo(0))
    with pytest.raises(VcodError, match="name the same frame"):
        open_dataset(tmp_path)


@pytest.mark.parametrize(("others", "split"), [(["bus", "car"], None), (["bus", "car", "test"], "train")])
def test_a_lone_train_among_clips_is_a_clip(tmp_path, others, split):
    for name in ("train", *others):
        pairs(tmp_path / name)
    train = open_dataset(tmp_path).clips[-1]
    assert (train.name, train.split, train.stills) == ("train", split, split is not None)


def test_the_mask_folder_given_is_not_swapped_for_its_neighbour(tmp_path):
    pairs(tmp_path)
    pairs(tmp_path, masks="masks")
    assert open_dataset(tmp_path / "GT").clips[0].frames[0].labels.path.parent.name == "GT"
    with pytest.raises(VcodError, match=r"are in .*GT"):
        open_dataset(tmp_path / "masks")


@pytest.mark.parametrize("delimiter", ";\t")
def test_moca_boxes_saved_again_by_a_spreadsheet(tmp_path, delimiter):
    expected = open_dataset(moca_boxes(tmp_path)).clips
    table = tmp_path / "Annotations/annotations.csv"
    rows = list(csv.reader(table.read_text().splitlines()))
    with table.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["My boxes"], *rows])
    assert open_dataset(tmp_path).clips == expected
