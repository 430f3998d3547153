"""Whatever an annotation file holds, the tools work or say in a line what is wrong with it."""

import json
import shutil

import pytest

from tests.datasets.building import davis_2017, moca_boxes, photo, save, write
from tests.fuzzing import generators, mutate_text, works_or_names
from vcod import VcodError, convert_dataset, open_dataset
from vcod.datasets.checking import check
from vcod.datasets.converting import FORMATS, write_dataset
from vcod.datasets.coverage import coverage
from vcod.datasets.splitting import split
from vcod.datasets.statistics import measure

COCO = {
    "images": [{"id": n, "file_name": f"{n}.jpg", "height": 48, "width": 64} for n in (1, 2, 3)],
    "annotations": [
        {"image_id": 1, "category_id": 7, "segmentation": [[1, 1, 30, 2.5, 9, 40]], "bbox": [1, 1, 29, 39]},
        {"image_id": 2, "category_id": 7, "segmentation": {"size": [48, 64], "counts": [70, 2, 3000]}},
        {"image_id": 3, "category_id": 7, "bbox": [1, 2, 3, 4]},
    ],
    "categories": [{"id": 7, "name": "owl"}],
}
CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><meta><job><size>3</size></job>
<original_size><width>64</width><height>48</height></original_size></meta>
<track id="0" label="moth">
<polygon frame="1" z_order="2" points="0,0;10.5,0;10,10"/>
<box frame="2" outside="0" xtl="1" ytl="2" xbr="30.5" ybr="40"/>
</track></annotations>
"""
TABLE = "clip,frame,scene,split,source\nowl_4.1,,jungle,test,a.mp4\nowl_4.1,00005,,test,\n"
EXPORTED = {
    "msvcod": "msvcod.json",
    "coco": "annotations.json",
    "ytvis": "annotations.json",
    "cvat": "val/owl_4.1/annotations.xml",
    "yolo": "labels/val/owl_4.1/00000.txt",
    "yolo names": "data.yaml",
    "mots": "val/instances_txt/owl_4.1.txt",
    "mots names": "val/labels.txt",
    "davis": "ImageSets/2017/val.txt",
}
WRITTEN = {
    "plain coco": lambda root: write(root / "annotations.json", json.dumps(COCO)),
    "plain cvat": lambda root: write(root / "annotations.xml", CVAT),
    "moca": lambda root: moca_boxes(root) / "Annotations/annotations.csv",
    "attributes": lambda root: write(davis_2017(root) / "attributes.csv", TABLE),
}


def valid_file(kind, root):
    if kind in WRITTEN:
        return WRITTEN[kind](root)
    convert_dataset(davis_2017(root.with_name("source")), kind.split()[0], root)
    return root / EXPORTED[kind]


@pytest.mark.parametrize("kind", [*EXPORTED, *WRITTEN])
def test_fuzzed_annotations(tmp_path, kind):
    root, out = tmp_path / "set", tmp_path / "out"
    path = valid_file(kind, root)
    text = path.read_text(encoding="utf-8")
    assert not any(finding.kind.name == "UNREADABLE" for finding in check(open_dataset(root)).findings)
    for rng in generators(20):
        write(path, mutate_text(text, rng))
        shutil.rmtree(out, ignore_errors=True)
        with works_or_names(root):
            dataset = open_dataset(root)
            if sum(len(clip.frames) for clip in dataset.clips) < 20:
                tool = rng.choice([check, split, lambda dataset: coverage(measure(dataset)), None, None])
                tool(dataset) if tool else write_dataset(dataset, rng.choice(list(FORMATS)), out)


def coco_with(**changes):
    """The changes go to the first image or annotation, whichever has the key."""
    document = json.loads(json.dumps(COCO))
    for record in (document["images"][0], document["annotations"][0]):
        record.update({key: value for key, value in changes.items() if key in record})
    return json.dumps(document)


def manifest_with(**frame):
    clips = [{"name": "a", "frames": [{"name": "b"} | frame]}]
    return json.dumps({"format": "msvcod", "version": 1, "clips": clips})


def doubling(first, later):
    """Forty definitions, each of which uses the one before it twice."""
    return first + "".join(later.format(n + 1, n) for n in range(40))


ENTITIES = doubling('<!ENTITY e0 "ha">', '<!ENTITY e{0} "&e{1};&e{1};">')
BEYOND_LIMITS = {
    "size": ("annotations.json", coco_with(width=10**9), "beyond the limit of 67 megapixels"),
    "no size": ("annotations.json", coco_with(height=0), "64×0 pixels is not a size"),
    "box": ("annotations.json", coco_with(bbox=[0, 0, 1e308, 1]), "beyond the limit of 1,000,000 pixels"),
    "backward box": ("annotations.json", coco_with(bbox=[9, 9, -1, 1]), "negative width"),
    "shared id": ("annotations.json", coco_with(id=2), "2 images have the id 2"),
    "name": ("annotations.json", coco_with(file_name="x" * 300 + ".jpg"), "over 251 bytes"),
    "outline": (
        "annotations.json",
        coco_with(height=8000, width=8000, segmentation=[[0, 0, 8000, 8000] * 200]),
        "an outline of 3,200,000 pixels is beyond the limit",
    ),
    "zigzag": (
        "annotations.xml",
        CVAT.replace("48", "16000").replace("0,0;", "0,0;9,16000;" * 100),
        "an outline of .* is beyond the limit",
    ),
    "frames": ("annotations.xml", CVAT.replace(">3<", ">200001<"), "1 to 200,000"),
    "entities": ("annotations.xml", f"<!DOCTYPE a [{ENTITIES}]><a>&e40;</a>", "amplification"),
    "outside entity": ("annotations.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.txt">]><a>&e;</a>', "entity"),
    "nesting": ("msvcod.json", "[" * 100_000, "Invalid JSON"),
    "frame number": ("msvcod.json", manifest_with(number=2**63), "less than or equal to 9{18}"),
    "time": ("msvcod.json", manifest_with(time_seconds=1e300), "less than or equal to 10{11}"),
    "aliases": (
        "data.yaml",
        doubling("a0: &a0 [x]\n", "a{0}: &a{0} [*a{1}, *a{1}]\n") + "names: *a40",
        "names",
    ),
    "merges": (
        "data.yaml",
        doubling("a0: &a0 {x: 1}\n", "a{0}: &a{0} {{<<: [*a{1}, *a{1}]}}\n") + "names: 1",
        "names",
    ),
    "deep yaml": ("data.yaml", "names:\n  " + "- " * 2000, "nested too deeply"),
    "objects": ("instances_txt/a.txt", "".join(f"0 {n} 1 2 3 021O1\n" for n in range(255)), "255 objects"),
    "two sizes": ("instances_txt/a.txt", "0 1001 1 2 3 021O1\n0 1002 1 3 2 021O1", "line 2: .* another size"),
    "boxes": (
        "Annotations/annotations.csv",
        "file_list,spatial_coordinates\n" + '/a/1.jpg,"[2,1,1,1,1]"\n' * 255,
        "more than the 254 boxes",
    ),
}


@pytest.mark.parametrize("case", BEYOND_LIMITS)
def test_a_small_file_cannot_ask_for_too_much(tmp_path, case):
    file, text, cause = BEYOND_LIMITS[case]
    write(tmp_path / file, text)
    (tmp_path / "labels").mkdir()
    with pytest.raises(VcodError, match=f"{file}.*{cause}"):
        [frame.read_boxes() for clip in open_dataset(tmp_path).clips for frame in clip.annotated_frames]


def test_yolo_class_names_stay_as_typed(tmp_path):
    write(tmp_path / "data.yaml", "names:\n  0: no\n  1: 1.10\n")
    save(tmp_path / "images/a.jpg", photo(0))
    write(tmp_path / "labels/a.txt", "0 0.5 0.5 0.1 0.1\n1 0.2 0.2 0.1 0.1\n")
    assert open_dataset(tmp_path).clips[0].frames[0].categories == {1: "no", 2: "1.10"}
