import io
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import vcod
from tests.painted import save_video, walk
from tests.studio.serving import block, client_of, eventually, finished, save
from vcod.masks import encode_rle
from vcod.studio.server import Studio

BATCH = "/api/uploads/abcdefgh"


def test_a_stale_save_is_a_conflict_that_carries_the_other_version(studio, client):
    save(client, 1, block(5))
    with client_of(studio.url, "Bö 林") as other:
        refused = save(other, 1, block(50))
        theirs = refused.json()["theirs"]
        assert (refused.status_code, theirs["author"], theirs["rle"]) == (409, "Ada", encode_rle(block(5)))
        assert save(other, 1, block(50), theirs["revision"]).json()["author"] == "Bö 林"


def test_a_clip_is_read_again_without_the_frames_that_the_reader_has(client):
    def news(since):
        clip = client.get("/api/clips/1", params={"since": since}).json()
        return clip["version"], [frame["id"] for frame in clip["frames"]], [x["rle"] for x in clip["labels"]]

    save(client, 1, block(5))
    first = save(client, 2, block(7)).json()
    version, frames, _ = news(0)
    assert frames == list(range(1, 9))
    save(client, 2, block(9), first["revision"])
    version, *changed = news(version)
    assert changed == [[2], [encode_rle(block(9))]]
    client.post("/api/history/undo")
    assert news(version)[1:] == ([2], [first["rle"]])


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        (
            "PUT",
            "frames/1/labels/1",
            {"rle": {"size": [8000, 8000], "counts": ""}, "revision": 0},
            400,
            "160×96",
        ),
        ("PUT", "frames/1/labels/1", {"rle": {"size": [96, 160], "counts": "é"}, "revision": 0}, 400, "RLE"),
        ("PUT", "frames/1/labels/1", {"revision": 0}, 422, "rle"),
        ("GET", f"frames/{10**30}/picture", None, 404, "no frame"),
        ("GET", "clips/7", None, 404, "no clip 7"),
        ("PATCH", "clips/1", {"name": "../up"}, 400, "cannot name a clip"),
        ("POST", "exports?to=../up", None, 400, "unknown format"),
        ("POST", "frames/1/segment", {"clicks": [[500, 5, True]]}, 400, "outside"),
        ("PUT", "uploads/abcdefgh?name=../up.mp4", None, 400, "plain file name"),
        ("PUT", "uploads/abcdefgh?name=notes.txt", None, 400, "not a video"),
    ],
)
def test_bad_requests_are_told_why(client, method, path, body, status, words):
    response = client.request(method, f"/api/{path}", json=body)
    assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text


def test_a_picture_comes_whole_or_small(client):
    sizes = [
        Image.open(io.BytesIO(client.get(f"/api/frames/1/picture{q}").content)).size for q in ("", "?side=40")
    ]
    assert sizes == [(160, 96), (40, 24)]


def test_uploads_become_clips_and_a_bad_one_does_not_stop_the_rest(studio, client, tmp_path):
    video = save_video(tmp_path / "fox.mp4", walk(6)).read_bytes()
    for name, content in {"红狐 50%.MP4": video, "broken.mov": b"not a video"}.items():
        assert client.put(BATCH, params={"name": name}, content=content).status_code == 200
    result = finished(client, client.post(f"{BATCH}/import"))["result"]
    assert [studio.project.state(clip).clip.name for clip in result["clip_ids"]] == ["红狐 50%"]
    assert [failure.split(":")[0] for failure in result["failures"]] == ["broken.mov"]
    eventually(lambda: not any((studio.project.folder / ".uploads").iterdir()))


def test_a_long_upload_goes_to_the_disk_and_not_into_memory(studio, client):
    tracemalloc.start()
    response = client.put(BATCH, params={"name": "long.mp4"}, content=(bytes(10**6) for _ in range(40)))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert response.status_code == 200 and peak_bytes < 15e6
    assert next(studio.project.folder.rglob("long.mp4")).stat().st_size == 40e6
    client.delete(BATCH)
    assert not list(studio.project.folder.rglob("long.mp4"))


def test_an_export_holds_approved_masks_and_downloads_under_any_name(project, tmp_path):
    renamed = project.rename(tmp_path / 'a";\r\nb=1 é')
    with Studio(renamed, port=0) as studio, client_of(studio.url) as client:
        label = save(client, 1, block(5)).json()
        save(client, 2, block(9))
        assert "approved" in finished(client, client.post("/api/exports?to=davis"))["error"]
        client.post("/api/approvals", json={"seen": [[1, 1, label["revision"]]]})
        everything = finished(client, client.post("/api/exports?to=davis&unapproved=true"))["result"]
        result = finished(client, client.post("/api/exports?to=davis"))["result"]
        download = client.get(f"/api/exports/{result['name']}")
    assert (result["frames"], everything["frames"]) == (1, 2)
    assert "filename*=UTF-8''a%22%3B%0D%0Ab%3D1%20%C3%A9-davis-" in download.headers["content-disposition"]
    zipfile.ZipFile(io.BytesIO(download.content)).extractall(tmp_path / "unzipped")
    masks = [
        frame.read_mask() for _, frame in vcod.open_dataset(tmp_path / "unzipped").samples() if frame.labelled
    ]
    assert np.array_equal(masks, [block(5)])


def test_seven_editors_at_once_get_no_errors(studio):
    def edit(number):
        with client_of(studio.url, f"editor {number}") as client:
            revision = 0
            for x in range(10):
                revision = save(client, number, block(x), revision).raise_for_status().json()["revision"]
                client.get("/api/clips/1").raise_for_status()
            client.post("/api/history/undo").raise_for_status()

    with ThreadPoolExecutor(7) as pool:
        list(pool.map(edit, range(1, 8)))
    state = studio.project.state(1)
    assert list(state.objects) == [1]
    assert [label.rle for label in state.labels.values()] == [encode_rle(block(8))] * 7
