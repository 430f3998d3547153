import numpy as np
import pytest
from PIL import Image

import vcod
from tests.painted import save_folder, save_video
from tests.tracking.scenes import BLUE, RED, SHAPE, SIZE, disc, iou, scene, segmenter
from vcod import Mark, VcodError
from vcod.masks import write_instances, write_mask
from vcod.tracking.marks import gather_prompts

BOX = (10, 10, 20, 20)


@pytest.fixture(autouse=True)
def shared_model(monkeypatch):
    monkeypatch.setattr("vcod.tracking.segmenter.Segmenter", lambda *_: segmenter())


def test_two_objects_are_followed_both_ways_and_a_marked_frame_is_always_sampled(tmp_path):
    late = [[(200, 60, BLUE)] * (step >= 4) for step in range(9)]
    video = save_video(
        tmp_path / "pair.mp4", [scene((60 + 2 * n, 90, RED), *late[n]) for n in range(9)], fps=24
    )
    marks = [Mark(5, mask=disc(70, 90)), Mark(8, box=(184, 44, 33, 33), id=7)]
    results = vcod.track(video, tmp_path / "out", marks, size=SIZE)

    images = {int(path.stem): Image.open(path) for path in sorted((tmp_path / "out" / "pair").glob("*.png"))}
    assert list(images) == [0, 4, 5, 8]
    assert {image.mode for image in images.values()} == {"P"}
    assert np.array_equal(np.array(images[5]) == 1, disc(70, 90))
    assert iou(np.array(images[0]) == 1, disc(60, 90)) > 0.85
    assert iou(np.array(images[4]) == 7, disc(200, 60)) > 0.85
    [clip] = results.clips
    assert [[found.id for found in record.objects] for record in results.records(clip)] == [
        [1],
        *[[1, 7]] * 3,
    ]
    assert sorted(event.object_id for event in clip.events) == [1, 7]
    assert results.is_complete
    assert results.report.exists()


def test_a_second_run_replaces_the_first_but_never_its_own_prompt(tmp_path):
    pixels, out = scene((60, 90, RED)), tmp_path / "out"
    for object_id in (1, 2):
        vcod.track(pixels, out, [Mark(0, mask=disc(60, 90), id=object_id)])
    result = out / "array" / "00000.png"
    assert np.array(Image.open(result)).max() == 2
    with pytest.raises(VcodError, match="would replace the mask"):
        vcod.track(pixels, out, [Mark(0, mask=result)])


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([], "nothing to follow"),
        ([Mark(9, box=BOX)], "no frame 9"),
        ([Mark(0, box=(400, 0, 5, 5))], "outside the 320×180 frame"),
        ([Mark(0, box=(4, 4, 0, 5))], "at least 1 pixel"),
        ([Mark(1, point=(320, 5), id=3)], "object 3 on frame 1: the point 320,5 is outside"),
        ([Mark(0, point=(5, 5), negative=True)], "nothing marks the object"),
        ([Mark(0, box=BOX)] * 2, "two boxes"),
        ([Mark(0, mask=np.ones((9, 16), bool))], "is 16×9, but the frame is 320×180"),
        ([Mark(0, mask=np.zeros(SHAPE, bool))], "only empty masks"),
        ([Mark(0, mask=np.ones(SHAPE))], "not float64"),
        ([Mark(0, mask="missing.png")], "missing.png"),
    ],
)
def test_bad_marks_are_refused_before_anything_is_written(tmp_path, marks, message):
    folder = save_folder(tmp_path / "clip", [scene()] * 2)
    with pytest.raises(VcodError, match=message):
        vcod.track(folder, tmp_path / "out", marks)
    assert not (tmp_path / "out").exists()


def test_the_input_must_be_one_clip(tmp_path):
    for name in "ab":
        save_video(tmp_path / f"{name}.mp4", [scene()])
    with pytest.raises(VcodError, match="holds 2: a, b"):
        vcod.track(tmp_path, tmp_path / "out", [Mark(0, box=BOX)])
    with pytest.raises(VcodError, match="not a clip"):
        vcod.track([scene(), scene()[:99]], tmp_path / "out", [Mark(0, box=BOX)])


def test_a_mask_file_with_several_objects_marks_each_unless_one_is_named(tmp_path):
    write_instances(tmp_path / "two.png", disc(60, 90) * np.uint8(2) + disc(200, 60) * np.uint8(5))
    write_mask(tmp_path / "one.png", disc(60, 90))
    assert list(gather_prompts([Mark(0, mask=tmp_path / "two.png")])) == [2, 5]
    assert np.array_equal(
        gather_prompts([Mark(0, mask=tmp_path / "two.png", id=5)])[5][0].mask, disc(200, 60)
    )
    with pytest.raises(VcodError, match="none is 3"):
        gather_prompts([Mark(0, mask=tmp_path / "two.png", id=3)])
    for mask in (tmp_path / "one.png", disc(60, 90) * 255, disc(60, 90) * 1):
        assert np.array_equal(gather_prompts([Mark(0, mask=mask)])[1][0].mask, disc(60, 90))
