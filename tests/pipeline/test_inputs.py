import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.media.footage import stamped, write_image, write_video
from tests.painted import RedPredictor, detect_red, picture
from vcod.api.inputs import find_sources
from vcod.pipeline.inputs.found import Footage
from vcod.pipeline.inputs.names import name_clips


def make(root, *names):
    for name in names:
        if name.lower().endswith((".mp4", ".mov")):
            write_video(root / name, 11)
        else:
            write_image(root / name)
    return root


def found(inputs, **options):
    result = find_sources(inputs, **options)
    assert result.failures == []
    return {source.name: [frame.name for frame in source.frames()] for source in result.sources}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["a/IMG_0001.MP4", "b/IMG_0001.MP4", "b/fox.mp4"], ["a_IMG_0001", "fox", "b_IMG_0001"]),
        (["a/day/x.mp4", "b/day/X.mp4"], ["a_day_x", "b_day_X"]),
        (["x.mp4", "x.mov", "x/1.png"], ["x_mov", "x_mp4", "x"]),
        (["index.html.mp4", "Events.csv/1.png"], ["in_index.html", "in_Events.csv"]),
        (["é 森 [1] 100%.mp4", "snow_leopard_4.1/1.png"], ["é 森 [1] 100%", "snow_leopard_4.1"]),
        (["__MACOSX/x.mp4", ".Trashes/x.mp4", "._x.mp4", "x.mp4"], ["x"]),
    ],
)
def test_names(tmp_path, files, names):
    assert list(found(make(tmp_path / "in", *files), out=tmp_path / "out")) == names


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["/", "/a", "/A", "/a/a", "/b/a"]),
            st.sampled_from(
                ["a", "A", "a_a", "a_2", "a.jsonl", "a.overlay.mp4", "index.html", "..", "森" * 85]
            ),
        ),
        max_size=12,
    )
)
def test_no_two_outputs_are_one_file(places):
    names = name_clips([Footage(stem, None, None, parent=Path(parent)) for parent, stem in places], None)
    outputs = [name + ending for name in names for ending in ("", ".jsonl", ".overlay.mp4")]
    assert len({output.lower() for output in [*outputs, "index.html"]}) == 3 * len(places) + 1
    assert all(len(output.encode()) <= 255 and not output.startswith(".") for output in outputs)


def test_images_of_one_stem_are_both_kept(tmp_path):
    folder = make(tmp_path / "in", "a.jpg", "a.png")
    assert found(folder) == {"in": ["a_jpg", "a_png"]}
    assert found([folder / "a.jpg", str(folder / "a.png")]) == {"a_jpg": ["a"], "a_png": ["a"]}


def test_what_is_stills(tmp_path):
    make(tmp_path, "frames/1.png", "frames/2.png", "trap/1.jpg", "trap/2.jpg", "trap/3.mp4")
    kinds = {source.name: source.stills for source in find_sources(tmp_path).sources}
    assert kinds == {"frames": False, "trap": True, "3": False}
    assert find_sources(tmp_path / "frames", stills=True).sources[0].stills


def test_the_current_folder_has_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(make(tmp_path / "reef", "1.png"))
    assert found(".") == {"reef": ["1"]}


@pytest.mark.unix
def test_footage_reached_twice_counts_once(tmp_path):
    make(tmp_path, "a/x.mp4")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert list(found([tmp_path, tmp_path / "a" / "x.mp4"])) == ["x"]


@pytest.mark.unix
def test_bad_inputs_are_named_and_the_rest_go_on(tmp_path):
    folder = make(tmp_path / "in", "good.mp4")
    (folder / "empty.mp4").touch()
    (folder / "phone.heic").touch()
    (tmp_path / "nothing").mkdir()
    os.mkfifo(tmp_path / "pipe.mp4")
    result = find_sources([folder, tmp_path / "nothing", tmp_path / "absent.mp4", tmp_path / "pipe.mp4", ""])
    assert [source.name for source in result.sources] == ["good"]
    assert {failure.message.replace(f"{tmp_path}/", "") for failure in result.failures} == {
        "in/empty.mp4: the file is empty",
        "in: phone.heic cannot be read without converting to JPEG, PNG or MP4",
        "nothing: the folder holds no videos or images",
        "absent.mp4: no such file or folder",
        "pipe.mp4: not a regular file",
        "an input's path is empty",
    }


def test_a_data_set_of_stills_is_named_after_its_folder_and_its_masks_are_no_footage(tmp_path):
    make(tmp_path / "test", "Imgs/001.jpg", "Imgs/002.jpg", "GT/001.png", "GT/002.png")
    [source] = find_sources(tmp_path / "test").sources
    assert (source.name, source.stills) == ("test", True)
    assert {file.parent.name for file in source.files} == {"Imgs"}


def test_a_data_set_beside_videos(tmp_path):
    make(tmp_path, "set/fox/Imgs/00005.jpg", "set/fox/GT/00005.png", "set/teaser.png", "owl.mp4")
    assert found(tmp_path) == {"owl": ["00000", "00005", "00010"], "fox": ["00005"]}


def test_masks_alone_are_not_footage(tmp_path):
    result = find_sources(make(tmp_path, "GT/1.png"))
    assert result.sources == []
    assert "labels but no images" in result.failures[0].message


LAYOUTS = {
    "videos": ["a.mp4", "a.overlay.mp4", "site/b.mp4", "mask.mp4"],
    "frames": ["1.png", "2.png"],
    "folders of frames": ["a/1.png", "a/2.png", "b/1.jpg"],
    "data set": [f"{clip}/{kind}/00000.png" for clip in ("fox", "owl") for kind in ("Imgs", "GT")],
}


@pytest.mark.parametrize("out_name", [".", "results", "masks", ".."])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_second_run_finds_the_same_inputs_untouched(tmp_path, layout, out_name):
    folder = make(tmp_path / "in", *LAYOUTS[layout])
    out = folder / out_name
    originals = {name: (folder / name).read_bytes() for name in LAYOUTS[layout]}
    before = found(folder, out=out)
    assert detect_red(folder, out).is_complete
    assert found(folder, out=out) == before
    assert {name: (folder / name).read_bytes() for name in originals} == originals


def test_outputs_are_known_after_an_interruption_in_a_glob_and_without_hidden_files(tmp_path):
    make(tmp_path, "a.mp4")
    with pytest.raises(KeyboardInterrupt):
        detect_red(tmp_path, tmp_path, RedPredictor(limit=2))
    assert list((tmp_path / "a").glob("*.png"))
    assert list(found(tmp_path, out=tmp_path)) == list(found(tmp_path.glob("[!.]*"))) == ["a"]
    detect_red(tmp_path, tmp_path)
    assert list(found(tmp_path.glob("[!.]*"), out=tmp_path)) == ["a"]
    assert "earlier run's output" in find_sources(tmp_path / "a.overlay.mp4").failures[0].message
    shutil.rmtree(tmp_path / ".vcod")
    assert list(found(tmp_path)) == ["a"]


def test_the_results_of_other_footage_keep_their_name(tmp_path):
    make(tmp_path, "monday/x.mp4", "tuesday/x.mp4")
    detect_red(tmp_path / "monday", tmp_path / "out")
    assert list(found(tmp_path / "monday", out=tmp_path / "out")) == ["x"]
    assert list(found(tmp_path / "tuesday", out=tmp_path / "out")) == ["tuesday_x"]


def test_arrays():
    clip = np.stack([stamped(0), stamped(1)])
    assert found(clip) == found(list(clip)) == {"array": ["00000", "00001"]}
    assert found([clip, clip[0]]) == {"array": ["00000", "00001"], "array_2": ["00000"]}
    assert "not float64 shaped (48, 64, 3)" in find_sources(clip / 255).failures[0].message


def save_masks(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture((9, 9, 20, 20), shape=(48, 64), level=255)[..., 0]).save(root / name)


@pytest.mark.parametrize(
    ("photos", "masks", "others"),
    [
        (["map.jpg", "cam1/1.JPG", "cam1/2.JPG"], ["masks/roi.png"], []),
        (["images/1.jpg", "new_photos/7.jpg", "new_photos/8.png"], ["masks/1.png"], []),
        (["1.jpg", "2.jpg"], ["GT/1.png", "GT/2.png"], []),
        (["1.jpg", "2.jpg"], [], ["annotations.xml"]),
        (["raw/a/1.jpg", "raw/b/1.png"], ["label/a/1.png", "label/b/1.jpg"], []),
        (["GT/1.jpg", "GT/2.jpg", "to_label/1.png"], [], ["notes.txt", "GT/1.ORF", "GT/README"]),
    ],
)
def test_all_footage_is_examined_and_every_other_file_is_named(tmp_path, photos, masks, others):
    save_masks(make(tmp_path, *photos), *masks)
    for name in others:
        (tmp_path / name).write_text("<notes>")
    result = find_sources(tmp_path)
    assert result.failures == []
    assert sorted(file for one in result.sources for file in one.files) == sorted(
        tmp_path / n for n in photos
    )
    skipped = [group.folder / name for group in result.skipped for name in group.names]
    assert sorted(skipped) == sorted(tmp_path / name for name in masks + others)


def test_camcorder_files_are_read_and_raw_photos_are_named(tmp_path):
    write_video(tmp_path / "a.MOD", codec="mpeg2video", container="vob")
    write_video(tmp_path / "b.m2t", container="mpegts")
    write_video(tmp_path / "c.insv", container="mp4")
    for name in ("d.ORF", "e.RW2"):
        (tmp_path / name).touch()
    results = detect_red(tmp_path, tmp_path / "out")
    assert [clip.name for clip in results.clips] == ["a", "b", "c"]
    assert not results.is_complete
    assert "d.ORF, e.RW2" in results.report.read_text()
