import shutil
import tempfile
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.datasets.building import davis_2017, moca_boxes, names, pairs, photo, save, snapshot, write
from vcod import VcodError, convert_dataset
from vcod.datasets import open_dataset
from vcod.datasets.converting import FORMATS
from vcod.masks import write_instances

WITHOUT_IDS = ("moca-mask", "yolo")
VERSION_1 = Path(__file__).parent / "fixtures/msvcod-1"


def assert_same_labels(source, copy, *, ids):
    before, after = (list(open_dataset(folder).samples()) for folder in (source, copy))
    for (clip, frame), (twin_clip, twin) in zip(before, after, strict=True):
        assert (clip.name, clip.split, frame.name) == (twin_clip.name, twin_clip.split, twin.name)
        assert np.array_equal(frame.read_mask(), twin.read_mask())
        assert not ids or np.array_equal(frame.read_instances(), twin.read_instances())
        assert (frame.image and frame.image.read_bytes()) == (twin.image and twin.image.read_bytes())


@pytest.mark.parametrize("to", FORMATS)
def test_awkward_shapes_and_names_come_back(tmp_path, to):
    before = snapshot(source := davis_2017(tmp_path / "source"))
    conversion = convert_dataset(source, to, tmp_path / "out")
    assert_same_labels(source, conversion.folder, ids=to not in WITHOUT_IDS)
    assert conversion.dropped == (["object ids (4 frames)"] if to in WITHOUT_IDS else [])
    assert snapshot(source) == before


@pytest.mark.parametrize("to", FORMATS)
@settings(max_examples=8)
@given(arrays(np.uint8, (2, 5, 7), elements=st.sampled_from([0, 1, 9, 254]), fill=st.nothing()))
def test_any_instances_come_back(to, frames):
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for number, instances in enumerate(frames):
            save(source / f"JPEGImages/a/{number:05d}.png", photo(number, (5, 7)))
            write_instances(source / f"Annotations/a/{number:05d}.png", instances)
        assert_same_labels(
            source, convert_dataset(source, to, Path(scratch, "out")).folder, ids=to not in WITHOUT_IDS
        )


@pytest.mark.parametrize("to", FORMATS)
def test_stills_of_many_sizes_come_back(tmp_path, to):
    for name, size in [("crab", (30, 40)), ("owl 1", (48, 64)), ("moth.1", (40, 36))]:
        source = pairs(tmp_path / "source/test", [name], size)
    assert convert_dataset(source, to, tmp_path / "out").dropped == []
    assert_same_labels(source, tmp_path / "out", ids=True)


@pytest.mark.parametrize("to", sorted(FORMATS.keys() - {"yolo"}))
def test_masks_without_images_come_back(tmp_path, to):
    shutil.rmtree((source := pairs(tmp_path / "source/ibex")) / "Imgs")
    assert_same_labels(source, convert_dataset(source, to, tmp_path / "out").folder, ids=True)


@pytest.mark.parametrize("to", ["msvcod", "coco", "ytvis", "yolo", "cvat"])
def test_boxes_stay_boxes(tmp_path, to):
    source = moca_boxes(tmp_path / "source")
    conversion = convert_dataset(source, to, tmp_path / "out")
    frames = open_dataset(conversion.folder).clips[0].frames
    assert frames[0].boxes[1] == pytest.approx((4.5, 6, 20, 10), abs=1e-4)
    assert frames[2].boxes == {}
    assert conversion.dropped == ([] if to == "msvcod" else ["frames without labels (1 frame)"])


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("msvcod", set()),
        ("coco", {"frames without labels", "void pixels, now background"}),
        (
            "davis",
            {"boxes", "source times", "the categories of single objects"}
            | {"the category", "the motion", "the scene", "the source"},
        ),
    ],
)
def test_what_is_dropped_is_said(tmp_path, caplog, to, expected):
    dropped = convert_dataset(VERSION_1, to, tmp_path).dropped
    assert {phrase.partition(" (")[0] for phrase in dropped} == expected
    assert caplog.messages == [f"{to} dropped {phrase}" for phrase in dropped]


def test_msvcod_is_written_as_version_1_was(tmp_path):
    convert_dataset(VERSION_1, "msvcod", tmp_path)
    assert (tmp_path / "msvcod.json").read_text() == (VERSION_1 / "msvcod.json").read_text()


def test_nothing_is_overwritten_or_left_half_done(tmp_path):
    source = pairs(tmp_path / "source")
    with pytest.raises(VcodError, match="inside the data set"):
        convert_dataset(source, "coco", source / "coco")
    with pytest.raises(VcodError, match="not an empty folder"):
        convert_dataset(source, "coco", tmp_path)
    with pytest.raises(VcodError, match="only masks"):
        convert_dataset(moca_boxes(tmp_path / "boxes"), "davis", tmp_path / "out")
    (source / "GT/00005.png").write_bytes(b"")
    with pytest.raises(VcodError, match=r"00005\.png"):
        convert_dataset(source, "coco", tmp_path / "out")
    assert names((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("to", FORMATS)
def test_accents_respelt_by_a_copy_to_a_mac_still_match(tmp_path, to):
    source, copy = pairs(tmp_path / "set/train/hérisson", ["été_00", "été_05"]).parents[1], tmp_path / "copy"
    convert_dataset(source, to, copy)
    for path in sorted(copy.rglob("*"), reverse=True):
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    assert_same_labels(source, copy, ids=False)


def test_what_no_text_file_can_hold_is_refused_by_name(tmp_path):
    source = pairs(tmp_path / "set/owl").parent
    write(source / "attributes.csv", "clip,category\nowl,a\x1bb\n")
    with pytest.raises(VcodError, match=r"'a\\x1bb' is not one line of UTF-8 text"):
        convert_dataset(source, "cvat", tmp_path / "out")


def test_a_listed_image_that_is_gone_is_named(tmp_path):
    convert_dataset(pairs(tmp_path / "set/owl").parent, "msvcod", tmp_path / "copy")
    next((tmp_path / "copy").rglob("00005.jpg")).unlink()
    with pytest.raises(VcodError, match=r"00005\.jpg: the data set lists this image"):
        convert_dataset(tmp_path / "copy", "coco", tmp_path / "out")


@pytest.mark.parametrize("to", FORMATS)
def test_exported_names_are_safe_on_every_system(tmp_path, to):
    source = open_dataset(pairs(tmp_path / "source/fox"))
    [clip] = source.clips
    awkward = ["fox 21:30", "fox?", "fox_", "FOX_", "NUL", "com1.b", "D:x", "GT", "end.", ".hidden"]
    dataset = replace(source, clips=tuple(replace(clip, name=name) for name in awkward))
    [loss] = convert_dataset(dataset, to, tmp_path / "out").dropped
    assert loss.startswith("names that are not safe on every system (9 clips")
    safe = {"fox 21_30", "fox__3", "fox_", "FOX__2", "NUL_", "com1_.b", "D_x", "GT_2", "end_", "_hidden"}
    assert set(names(open_dataset(tmp_path / "out").clips)) == safe


def test_an_export_is_not_made_in_a_private_folder_whose_permissions_windows_would_keep(tmp_path):
    modes = set()

    def note_modes(*_):
        modes.update(path.stat().st_mode for path in (tmp_path / "out").glob(".*"))

    convert_dataset(pairs(tmp_path / "source"), "davis", tmp_path / "out", progress=note_modes)
    assert modes == {(tmp_path / "out").stat().st_mode}
