import csv
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import Image

import vcod
from tests.annotation.following import Copier
from tests.painted import detect_red, picture, save_folder, save_video, walk
from tests.project.building import NOTHING, block, draw, new_project
from vcod.annotation import StepKind, next_step, propagate
from vcod.datasets import open_dataset
from vcod.errors import VcodError
from vcod.masks import bounding_box, write_instances
from vcod.project import Origin, Project


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "project", create=True) as opened:
        yield opened


def panning(seed, count):
    noise = np.random.default_rng(seed).integers(0, 256, (12, 30, 3), np.uint8)
    ground = cv2.resize(noise, (240, 96), interpolation=cv2.INTER_CUBIC)
    return [np.ascontiguousarray(ground[:, step : step + 160]) for step in range(count)]


def save_dataset(folder, masks, save=write_instances):
    save_folder(folder / "crab" / "Imgs", np.zeros((len(masks), *NOTHING.shape, 3), np.uint8))
    (folder / "crab" / "GT").mkdir()
    for number, mask in enumerate(masks):
        if mask is not None:
            save(folder / "crab" / "GT" / f"{number:03d}.png", mask)
    return folder


def approve_all(project, clip_id=1):
    project.labels.approve(project.state(clip_id).labels.values(), by="rae")


def test_a_video_is_sampled_and_cut_into_scenes_once(project, tmp_path):
    video = save_video(tmp_path / "dive.mp4", panning(0, 12) + panning(1, 12), fps=12)
    first, second = map(project.state, vcod.import_inputs(project, video).clip_ids)
    assert (first.clip.name, second.clip.name, second.clip.attributes) == (
        "dive_1",
        "dive_2",
        {"source": "dive"},
    )
    assert [(frame.name, frame.number) for frame in second.frames[:2]] == [("00012", 12), ("00014", 14)]
    assert second.frames[1].time_seconds == pytest.approx(14 / 12, abs=0.002)

    again = vcod.import_inputs(project, video.rename(tmp_path / "moved.mp4"))
    assert (again.clip_ids, again.skipped, len(project.progress())) == ([], ["moved"], 2)
    assert project.pixels(second.frames[0]).shape == (96, 160, 3)


def test_a_bad_file_does_not_stop_the_rest_and_the_project_is_not_its_own_input(project, tmp_path):
    (tmp_path / "empty.mp4").touch()
    save_folder(tmp_path / "walk", walk(3))
    for _ in range(2):
        [failure] = vcod.import_inputs(project, tmp_path).failures
        assert "empty.mp4" in failure.message and [c.clip.name for c in project.progress()] == ["walk"]
    assert "the project itself" in vcod.import_inputs(project, project.folder).failures[0].message


def test_a_data_set_among_other_footage_keeps_its_masks(project, tmp_path):
    save_dataset(tmp_path / "set", [block(0).astype(np.uint8)] * 2)
    save_video(tmp_path / "walk.mp4", walk(2))
    assert not vcod.import_inputs(project, tmp_path).failures
    assert [(listed.clip.name, listed.labelled) for listed in project.progress()] == [
        ("crab", 2),
        ("walk", 0),
    ]


def test_a_cancelled_import_leaves_nothing(project, tmp_path):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vcod.import_inputs(project, save_folder(tmp_path / "walk", walk(3)), progress=interrupt)
    assert project.progress() == [] and not list((project.folder / "frames").iterdir())


def test_a_turned_photograph_is_stored_upright(project, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(picture()).save(tmp_path / "trap.jpg", exif=exif)
    vcod.import_inputs(project, tmp_path / "trap.jpg")
    with Image.open(project.path_of(project.frame(1))) as stored:
        assert stored.size == (96, 160) == (project.frame(1).width, project.frame(1).height)


@pytest.mark.parametrize("save", [save_folder, save_video])
def test_detections_arrive_model_labelled_and_a_correction_replaces_only_those_near_it(
    project, tmp_path, save
):
    footage = save(tmp_path / "walk.mp4", [picture(), *walk(11)])
    detect_red(footage, tmp_path / "results")
    assert vcod.import_inputs(project, [tmp_path / "results", footage]).clip_ids == [1]
    found = project.state(1).labels
    assert {label.origin for label in found.values()} == {Origin.MODEL} and found[1, 1].is_absent
    assert bounding_box(found[2, 1].mask()).iou(vcod.masks.Box(10, 30, 24, 16)) > 0.8
    assert next_step(project.state(1)).kind == StepKind.REVIEW

    def authors():
        propagate(project, 1, Copier())
        return [project.labels_on(frame)[1].author for frame in range(1, 13)]

    draw(project, 2, block(0, shape=(96, 160)))
    assert authors() == ["copier", "ana", *["copier"] * 6, *["import"] * 4]
    project.history.undo("ana")
    assert authors() == ["import"] * 12 and project.labels_on(5)[1].rle == found[5, 1].rle


def test_results_with_more_visitors_than_a_clip_can_hold_become_several_clips(project, tmp_path):
    detect_red(save_video(tmp_path / "walk.mp4", walk(1) * 300), tmp_path / "results")
    path = tmp_path / "results" / "walk.jsonl"
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for number, line in enumerate(lines, 1):
        line["objects"][0]["id"] = number
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert not vcod.import_inputs(project, tmp_path / "results").failures
    assert [(clip.frames, clip.objects, clip.labelled) for clip in project.progress()] == [(10, 10, 10)] * 30


def test_results_without_their_footage_are_refused(project, tmp_path):
    detect_red(save_folder(tmp_path / "walk", walk(2)), tmp_path / "results")
    shutil.rmtree(tmp_path / "walk")
    assert "no longer at" in vcod.import_inputs(project, tmp_path / "results").failures[0].message


@pytest.mark.parametrize("kind", ["P", "1", "L 0/1", "L", "LA", "RGB", "RGBA", "JPEG", "soft"])
def test_one_mask_in_any_encoding_is_the_same_single_object(project, tmp_path, kind):
    def save(path, mask):
        levels = mask * np.uint8(1 if kind == "L 0/1" else 255)
        image = Image.fromarray(cv2.GaussianBlur(levels, (3, 3), 0.5) if kind == "soft" else levels)
        if kind == "P":
            write_instances(path, mask.astype(np.uint8))
        else:
            image.convert(kind if kind in Image.MODES else "L").save(
                path, "JPEG" if kind == "JPEG" else "PNG"
            )

    vcod.import_inputs(project, save_dataset(tmp_path / "set", [block(5, side=11)] * 2, save))
    assert list(project.state(1).objects) == [1]
    assert (project.labels_on(1)[1].mask() == block(5, side=11)).all()


def test_a_data_set_keeps_its_ids_categories_and_attributes(project, tmp_path):
    both = (3 * block(0) + 7 * block(12)).astype(np.uint8)
    plain = save_dataset(tmp_path / "plain", [both, None, np.where(both == 3, both, 0)])
    vcod.convert_dataset(plain, "msvcod", tmp_path / "set")
    manifest = json.loads((tmp_path / "set" / "msvcod.json").read_text())
    manifest["clips"][0]["attributes"] = {"scene": "aquatic", "category": "animal", "split": "test"}
    manifest["clips"][0]["frames"][0]["categories"] = {"7": "diver"}
    (tmp_path / "set" / "msvcod.json").write_text(json.dumps(manifest))

    vcod.import_inputs(project, tmp_path / "set")
    state = project.state(1)
    assert state.objects == {3: None, 7: "diver"} and state.labels[3, 7].is_absent
    assert state.labels[1, 3].author == "set" and not state.labels_on(state.frames[1])
    approve_all(project)
    [before], [after] = open_dataset(tmp_path / "set").clips, open_dataset(project.folder).clips
    assert after.attributes == before.attributes
    assert [(f.name, f.number, f.labelled, f.categories) for f in after.frames] == [
        (f.name, f.number, f.labelled, f.categories) for f in before.frames
    ]
    assert (after.frames[0].read_instances() == both).all()


def test_only_frames_with_every_object_approved_are_labelled(tmp_path):
    project = new_project(tmp_path / "project", objects=2)
    for frame in range(1, 6):
        project.labels.approve([draw(project, frame, block(0))], by="rae")
    with pytest.raises(VcodError, match="no frame has an approved mask for every object"):
        vcod.convert_dataset(project.folder, "coco", tmp_path / "early")
    seconds = [draw(project, frame, NOTHING, object_id=2) for frame in range(1, 5)]
    project.labels.approve(seconds[:2], by="rae")
    project.labels.send_back(seconds[3:], "It is there", by="rae")
    project.clips.exclude(2, 2, by="rae")

    def labelled(**options):
        return [frame.number for frame in open_dataset(project.folder, **options).clips[0].labelled_frames]

    assert (labelled(), labelled(unapproved=True)) == ([0], [0, 2])
    vcod.convert_dataset(project.folder, "coco", tmp_path / "coco")
    assert len(json.loads((tmp_path / "coco" / "annotations.json").read_text())["images"]) == 1


@pytest.mark.parametrize("to", ["msvcod", "moca-mask", "davis", "coco", "ytvis", "yolo", "mots", "cvat"])
def test_a_ring_with_an_island_two_blobs_and_a_line_survive_export(tmp_path, to):
    shape = (block(1, 1, 12) & ~block(3, 3, 8)) | block(6, 6, 2) | block(20, 2, 4)
    shape[20, 2:30] = True
    project = new_project(tmp_path / "project")
    project.labels.approve([draw(project, 2, shape)], by="rae")
    vcod.convert_dataset(project.folder, to, tmp_path / "out")
    [frame] = open_dataset(tmp_path / "out").clips[0].labelled_frames
    assert (frame.read_mask() == shape).all()


@pytest.mark.unix
@pytest.mark.parametrize("name", ["<script>", "=1+1"])
def test_names_stay_text(tmp_path, name):
    project = new_project(tmp_path / "project")
    project.clips.rename(1, name, by=name)
    project.clips.set_category(1, 1, name, by=name)
    project.labels.approve([draw(project, 1, block(0), by=name)], by=name)
    assert project.people()[0].name == name

    vcod.convert_dataset(project.folder, "cvat", tmp_path / "cvat")
    [xml] = (tmp_path / "cvat").rglob("*.xml")
    assert ElementTree.parse(xml).find("track").get("label") == name
    vcod.convert_dataset(project.folder, "moca-mask", tmp_path / "masks")
    [masks] = (tmp_path / "masks").rglob("GT")
    shutil.copytree(masks, tmp_path / "method" / name)
    outputs = {"csv": tmp_path / "scores.csv", "latex": tmp_path / "scores.tex"}
    vcod.evaluate(project.folder, tmp_path / "method", by="clip", **outputs)
    cells = [cell for row in csv.reader(outputs["csv"].read_text().splitlines()) for cell in row]
    assert any(name in cell for cell in cells) and not any(cell.startswith("=") for cell in cells)
    assert "<script>" not in outputs["latex"].read_text()


def test_the_commands_read_a_project_without_torch(tmp_path):
    project = new_project(tmp_path / "project")
    draw(project, 1, block(0))
    script = "from vcod.cli.main import *; app(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = [
        "dataset",
        "convert",
        project.folder,
        "--to",
        "davis",
        "--out",
        tmp_path / "out",
        "--unapproved",
    ]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert len(open_dataset(tmp_path / "out").clips[0].labelled_frames) == 1
    assert not vcod.check_dataset(open_dataset(project.folder, unapproved=True)).errors
    assert vcod.describe_dataset(
        open_dataset(project.folder, unapproved=True), tmp_path / "stats"
    ).page.exists()
