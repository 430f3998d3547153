import csv
import json
import weakref

import av
import numpy as np
import pytest
from PIL import ExifTags, Image
from pycocotools import mask as coco

from tests.painted import RedPredictor, detect_red, picture, save_folder, save_video, walk
from vcod.errors import VcodError
from vcod.masks.boxes import Box


def events_in(out):
    with (out / "events.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_video_gives_every_output_by_source_frame_and_time(tmp_path):
    video = save_video(tmp_path / "crab.mp4", [picture()] * 4 + walk(8), fps=12)
    out = tmp_path / "out"
    assert detect_red(video, out).is_complete

    assert names_in(out) == [".vcod", "crab", "crab.jsonl", "crab.overlay.mp4", "events.csv", "index.html"]
    assert names_in(out / "crab") == [f"{number:05d}.png" for number in range(0, 12, 2)]
    lines = lines_of(out / "crab.jsonl")
    assert [[found["id"] for found in line["objects"]] for line in lines] == [[], [], [1], [1], [1], [1]]
    with av.open(out / "crab.overlay.mp4") as overlay:
        times = [frame.time for frame in overlay.decode(video=0)]
    assert times == pytest.approx([line["time_seconds"] for line in lines], abs=1e-4)
    (event,) = events_in(out)
    assert (event["source"], event["start_frame"], event["end_frame"]) == (str(video), "00004", "00010")
    assert (event["start_seconds"], event["end_seconds"]) == ("0.333", "0.833")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # From within pycocotools.
def test_pngs_hold_the_probability_unstretched_and_pycocotools_reads_the_same_object(tmp_path):
    pixels = picture((7, 9, 30, 20), shape=(75, 101), level=153)
    results = detect_red(pixels[None], tmp_path)
    name = results.clips[0].name
    (png,) = (tmp_path / name).iterdir()
    with Image.open(png) as image:
        np.testing.assert_array_equal(image, pixels[..., 0])
    (found,) = lines_of(tmp_path / f"{name}.jsonl")[0]["objects"]
    assert (found["box"], found["confidence"]) == ([7, 9, 30, 20], 0.6)
    np.testing.assert_array_equal(coco.decode(found["rle"]), pixels[..., 0] > 0)
    assert next(results.records(results.clips[0])).objects[0].blob().area_pixels == 600


def test_a_higher_threshold_drops_the_object_and_keeps_its_png(tmp_path):
    detect_red(save_folder(tmp_path / "a", walk(2)), tmp_path / "out", threshold=0.95)
    assert events_in(tmp_path / "out") == []
    assert np.asarray(Image.open(tmp_path / "out/a/000.png")).max() == 230


def test_ignored_regions_are_empty_everywhere(tmp_path, caplog):
    folder = save_folder(tmp_path / "a", [picture((0, 0, 30, 10), (90, 50, 20, 20))])
    detect_red(folder, tmp_path / "out", ignore=(Box(-5, -5, 40, 20), Box(500, 0, 9, 9)))
    assert [event["x"] for event in events_in(tmp_path / "out")] == ["90"]
    assert np.count_nonzero(Image.open(tmp_path / "out/a/000.png")) == 400
    assert caplog.text.count("outside the picture") == 1


def test_events_only_gives_the_same_events_without_the_large_files(tmp_path):
    folder = save_folder(tmp_path / "a", walk(4))
    detect_red(folder, tmp_path / "full")
    detect_red(folder, tmp_path / "lean", events_only=True)
    assert names_in(tmp_path / "lean") == [".vcod", "a.jsonl", "events.csv", "index.html"]
    assert events_in(tmp_path / "lean") == events_in(tmp_path / "full") != []


def test_each_still_has_its_own_size_id_file_and_capture_time(tmp_path):
    (folder := tmp_path / "trap").mkdir()
    for day, shape in ((1, (96, 160)), (2, (121, 81))):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:05:0{day} 06:30:00"
        Image.fromarray(picture((10, 10, 30, 30), shape=shape)).save(folder / f"{day}.jpg", exif=exif)
    detect_red(folder, tmp_path / "out")
    assert [(row["source"], row["object"], row["capture_time"]) for row in events_in(tmp_path / "out")] == [
        (str(folder / f"{day}.jpg"), str(day), f"2024-05-0{day}T06:30:00") for day in (1, 2)
    ]
    assert Image.open(tmp_path / "out/trap/2.png").size == (81, 121)


def test_frames_are_let_go_as_the_clip_goes_on(tmp_path):
    alive, counts = weakref.WeakSet(), []

    detector = RedPredictor()
    observe = detector.predict

    def watch(*arguments, **options):
        for prediction in observe(*arguments, **options):
            alive.add(prediction.frame)
            counts.append(len(alive))
            yield prediction

    detector.predict = watch
    detect_red(np.stack((walk(10) + [picture()] * 10) * 6), tmp_path, detector)
    assert len(counts) == 120
    assert max(counts) < 12


@pytest.mark.parametrize(
    "settings",
    [
        {"fps": 0},
        {"fps": float("nan")},
        {"threshold": 0},
        {"threshold": 50},
        {"ignore": (Box(0, 0, 0.2, 0.1),)},
    ],
)
def test_senseless_settings_are_refused_before_anything_is_written(tmp_path, settings):
    with pytest.raises(VcodError, match=", not "):
        detect_red(np.stack(walk(1)), tmp_path, **settings)
    assert names_in(tmp_path) == []
