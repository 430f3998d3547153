"""What other tools see in our files, and what we see in theirs."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from pycocotools.coco import COCO

from tests.datasets.building import davis_2017, moca_boxes, names, photo, save, write
from tests.masks.shapes import awkward
from vcod import VcodError, convert_dataset
from vcod.datasets import open_dataset
from vcod.masks import VOID, Box

VERSION_1 = Path(__file__).parents[1] / "fixtures/msvcod-1"
TINY = [[1, 0, 0], [1, 1, 0]]


@pytest.fixture
def converted(tmp_path):
    return lambda to: convert_dataset(davis_2017(tmp_path / "source"), to, tmp_path / "out").folder


@pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
def test_pycocotools_reads_our_coco_to_the_same_masks(converted, tmp_path):
    out = converted("coco")
    coco, samples = COCO(out / "annotations.json"), list(open_dataset(tmp_path / "source").samples())
    for image, (clip, frame) in zip(coco.dataset["images"], samples, strict=True):
        assert image["file_name"].endswith(f"{clip.name}/{frame.name}.jpg")
        assert (out / image["file_name"]).read_bytes() == frame.image.read_bytes()
        instances = np.zeros((image["height"], image["width"]), np.uint8)
        for annotation in coco.imgToAnns[image["id"]]:
            mask = coco.annToMask(annotation)
            assert annotation["area"] == mask.sum()
            instances += mask * np.uint8(annotation["instance_id"])
        assert np.array_equal(instances, frame.read_instances())


def test_ytvis_has_null_where_an_object_is_absent(converted):
    track = json.loads((converted("ytvis") / "annotations.json").read_text())["annotations"][1]
    assert (track["areas"], track["bboxes"]) == ([72, None, None], [[5, 30, 59, 18], None, None])
    assert track["segmentations"][1:] == [None, None]


def test_yolo_has_a_line_per_object_whose_area_is_the_masks(converted):
    out = converted("yolo")
    assert yaml.safe_load((out / "data.yaml").read_text())["names"] == {0: "object"}
    lines = (out / "labels/val/owl_4.1/00000.txt").read_text().splitlines()
    index, *values = map(float, lines[0].split())
    x, y = (np.reshape(values, (-1, 2)) * (64, 48)).T
    assert (len(lines), index) == (3, 0)
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx((awkward() == 1).sum(), abs=0.01)


def test_mots_ids_carry_the_class(converted):
    lines = (converted("mots") / "val/instances_txt/owl_4.1.txt").read_text().splitlines()
    assert [line.split()[:5] for line in lines[2:4]] == [
        ["0", "1007", "1", "48", "64"],
        ["5", "1001", "1", "48", "64"],
    ]


def test_cvat_has_one_closed_track_per_mask(converted):
    tracks = ElementTree.parse(converted("cvat") / "val/owl_4.1/annotations.xml").findall("track")
    assert [track[0].findtext("attribute") for track in tracks] == ["1", "2", "7", "1", "7"]
    assert [(shape.get("frame"), shape.get("outside")) for shape in tracks[0]] == [("0", "0"), ("1", "1")]
    assert tracks[1][0].get("rle").startswith("0, 6, 53, 6, 53")


def plain_coco(root, segmentation, file_name="a.jpg"):
    document = {
        "images": [{"id": 9, "file_name": file_name, "height": 2, "width": 3}],
        "annotations": [{"id": 500, "image_id": 9, "category_id": 3, "segmentation": segmentation}],
        "categories": [{"id": 3, "name": "moth"}],
    }
    return write(root / "annotations.json", json.dumps(document)).parent


@pytest.mark.parametrize(
    "segmentation",
    [
        {"size": [2, 3], "counts": "021O1"},
        {"size": [2, 3], "counts": [0, 2, 1, 1, 2]},
        [[0, 0, 1, 0, 1, 2, 0, 2], [0, 1, 2, 1, 2, 2, 0, 2]],
    ],
)
def test_plain_coco(tmp_path, segmentation):
    (clip,) = open_dataset(plain_coco(tmp_path, segmentation)).clips
    assert (clip.stills, clip.attributes) == (True, {"category": "moth"})
    assert clip.frames[0].read_instances().tolist() == TINY


def test_files_outside_the_data_set_are_not_its_images(tmp_path):
    save(tmp_path / "private.jpg", photo(0))
    (clip,) = open_dataset(plain_coco(tmp_path / "set", [], "../private.jpg")).clips
    assert clip.frames[0].image is None


def test_plain_yolo(tmp_path):
    write(tmp_path / "data.yaml", "names: [crab, 7]\n")
    for name in "abc":
        save(tmp_path / f"valid/images/{name}.jpg", photo(name))
    write(tmp_path / "valid/labels/a.txt", "0 0.25 0.25 0.5 0.25 0.5 0.5 0.25 0.5\n")
    write(tmp_path / "valid/labels/b.txt", "1 0.5 0.5 0.5 0.25\n")
    (clip,) = open_dataset(tmp_path).clips
    assert [frame.read_boxes() for frame in clip.frames] == [
        {1: Box(16, 12, 16, 12)},
        {1: Box(16, 18, 32, 12)},
        {},
    ]
    assert (clip.split, clip.category_of(1, clip.frames[1])) == ("val", "7")


def test_plain_mots(tmp_path):
    write(
        tmp_path / "instances_txt/0002.txt", "0 1000 1 2 3 021O1\n1 2000 2 2 3 021O1\n2 10000 10 2 3 021O1\n"
    )
    (clip,) = open_dataset(tmp_path).clips
    assert [frame.read_instances()[0, 0] for frame in clip.frames] == [1, 2, VOID]
    assert [frame.categories for frame in clip.frames] == [{1: "car"}, {2: "pedestrian"}, {}]


def test_plain_cvat(tmp_path):
    write(
        tmp_path / "annotations.xml",
        "<annotations><meta><job><size>3</size></job>"
        "<original_size><width>3</width><height>2</height></original_size></meta><track id='0' label='moth'>"
        "<mask frame='0' rle='0, 1, 1, 2' left='0' top='0' width='2' height='2'/>"
        "<polygon frame='1' points='0,0;1,0;1,1;2,1;2,2;0,2'/>"
        "<polygon frame='2' outside='1' points='0,0;3,0;3,2'/>"
        "</track></annotations>",
    )
    frames = open_dataset(tmp_path).clips[0].frames
    assert [frame.read_instances().tolist() for frame in frames] == [TINY, TINY, [[0] * 3] * 2]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("annotations.json", '{"file_name": ', "Invalid JSON"),
        ("annotations.xml", "<annotations>", "no element found"),
        ("instances_txt/a.txt", "0 1001 1 2 3 021O1\n0 1002", "line 2"),
        ("Annotations/annotations.csv", "1,a.jpg", "CSV_HEADER"),
        ("msvcod.json", '{"format": "msvcod", "version": 2}', "version 2"),
    ],
)
def test_a_broken_file_is_named(tmp_path, file, text, message):
    write(tmp_path / file, text)
    with pytest.raises(VcodError, match=f"{Path(file).name}.*{message}"):
        open_dataset(tmp_path)


def test_msvcod_version_1_still_opens():
    dataset = open_dataset(VERSION_1)
    (clip,) = dataset.clips
    masked, boxed, unlabelled = clip.frames
    assert names(clip.frames) == ["00000", "00004", "00008"]
    assert clip.attributes == {
        "split": "test",
        "category": "animal",
        "scene": "cave",
        "motion": "camera",
        "source": "a.mp4",
    }
    assert masked.read_instances().tolist() == [[1, 0, VOID], [1, 3, 0]]
    assert (clip.category_of(1, masked), clip.category_of(3, masked)) == ("animal", "human")
    assert (boxed.boxes, boxed.number, boxed.time_seconds) == ({1: Box(0.5, 0, 2, 1)}, 4, 0.16)
    assert (unlabelled.labelled, unlabelled.boxes) == (False, None)
    assert dataset.vocabulary("scene")[-2:] == ("cave", "tundra")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"name": "bat"', '"name": "../bat"', "not a plain file name"),
        ('"image": "', '"image": "../', "leaves the data set"),
        ('"time_seconds"', '"time"', "frames.0.time"),
    ],
)
def test_a_faulty_manifest_is_refused(tmp_path, old, new, message):
    manifest = shutil.copytree(VERSION_1, tmp_path / "set") / "msvcod.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(VcodError, match=message):
        open_dataset(manifest.parent)


def test_terms_typed_into_a_manifest_are_the_usual_ones(tmp_path):
    manifest = shutil.copytree(VERSION_1, tmp_path / "set") / "msvcod.json"
    manifest.write_text(manifest.read_text().replace('"split": "test"', '"split": " Test"'))
    assert '" Test"' in manifest.read_text()
    assert open_dataset(manifest.parent).clips[0].split == "test"


def test_coco_as_it_is_published_with_boxes_alone(tmp_path):
    document = {
        "images": [{"id": n, "file_name": f"{n}.jpg", "height": 48, "width": 64} for n in (1, 2)],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": [1, 2, 3, 4]}],
        "categories": [{"id": 7, "name": "owl"}],
    }
    write(tmp_path / "annotations/instances_val2017.json", json.dumps(document))
    save(tmp_path / "val2017/1.jpg", photo(1))
    (clip,) = open_dataset(tmp_path).clips
    assert (clip.name, clip.split, clip.frames[0].image) == ("val2017", "val", tmp_path / "val2017/1.jpg")
    assert [(f.labelled, f.boxes) for f in clip.frames] == [(False, {1: Box(1, 2, 3, 4)}), (False, {})]


@pytest.mark.parametrize("to", ["coco", "ytvis", "yolo", "cvat"])
def test_a_clip_with_no_box_gains_no_masks(tmp_path, to):
    source = moca_boxes(tmp_path / "source")
    save(source / "JPEGImages/sand/00000.jpg", photo(0))
    with (source / "Annotations/annotations.csv").open("a") as table:
        table.write("4_d,/sand/00000.jpg,0,[],[],{}\n")
    sand = open_dataset(convert_dataset(source, to, tmp_path / "out").folder).clips[1]
    assert [(frame.labelled, frame.boxes) for frame in sand.frames] == [(False, {})]


def test_yolo_images_with_no_label_folder_are_unlabelled(tmp_path):
    write(tmp_path / "data.yaml", "names: [owl]")
    write(tmp_path / "labels/val/a.txt", "0 0 0 1 0 1 1")
    for name in ("val/a", "val/b", "test/c"):
        save(tmp_path / f"images/{name}.jpg", photo(name))
    labelled = {frame.name: frame.labelled for _, frame in open_dataset(tmp_path).samples()}
    assert labelled == {"a": True, "b": True, "c": False}


def test_mots_class_names_are_trimmed(converted):
    out = converted("mots")
    write(out / "val/labels.txt", "owl \n")
    assert open_dataset(out / "val").clips[0].attributes["category"] == "owl"
