import cv2
import pytest

from tests.datasets.building import pairs, photo, save, square, write
from vcod import check_dataset
from vcod.datasets.checking import Kind


def found(root):
    return {(item.kind, item.where, item.is_error) for item in check_dataset(root).findings}


def test_each_fault_is_found_and_nothing_else(tmp_path):
    clip = pairs(tmp_path / "TrainDataset_per_sq/a", [f"{number:05d}" for number in range(9)])
    pairs(tmp_path / "TestDataset_per_sq/b")
    assert found(tmp_path) == set()
    (clip / "Imgs/00000.jpg").unlink()
    (clip / "GT/00001.png").unlink()
    (clip / "Imgs/00002.jpg").write_bytes((clip / "Imgs/00002.jpg").read_bytes()[:700])
    (clip / "GT/00003.png").write_bytes(b"")
    save(clip / "GT/00004.png", square(size=(30, 40)))
    save(clip / "GT/00005.png", square(1))
    save(clip / "GT/00006.png", square(0))
    save(tmp_path / "TrainDataset_per_sq/c/Imgs/00000.jpg", photo(0))
    write(tmp_path / "attributes.csv", "clip,source\na,dive.mp4\nb,dive.mp4\n")
    assert found(tmp_path) == {
        (Kind.NO_IMAGE, "a/00000", True),
        (Kind.NO_MASK, "a/00001", True),
        (Kind.UNREADABLE, "a/00002", True),
        (Kind.UNREADABLE, "a/00003", True),
        (Kind.SIZE_MISMATCH, "a/00004", True),
        (Kind.ODD_ENCODING, "a/00005", False),
        (Kind.EMPTY_MASK, "a/00006", False),
        (Kind.SHARED_SOURCE, "b", True),
        (Kind.NO_LABELS, "c", False),
    }


def test_sparse_labels_lack_a_mask_only_where_their_rhythm_breaks(tmp_path):
    clip = pairs(tmp_path / "a", [f"{number:05d}" for number in range(14)])
    for number in set(range(14)) - {0, 3, 9, 12}:
        (clip / f"GT/{number:05d}.png").unlink()
    assert found(tmp_path) == {(Kind.NO_MASK, "a/00006", False)}


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_smaller_darker_copy_in_another_split_is_a_leak(tmp_path, mirrored):
    pairs(tmp_path / "train", "abc")
    pairs(tmp_path / "test", "xy", size=(36, 48))
    for name in "ab":
        save(tmp_path / f"train/Imgs/{name}.jpg", photo("original" if name == "a" else "twice"))
    save(tmp_path / "train/Imgs/c.jpg", photo("twice"))
    copy = cv2.resize(photo("original"), (48, 36), interpolation=cv2.INTER_AREA) // 4 * 3
    save(tmp_path / "test/Imgs/x.jpg", copy[:, ::-1] if mirrored else copy, quality=50)
    (leak,) = check_dataset(tmp_path).findings
    assert (leak.kind, leak.where, leak.detail) == (
        Kind.DUPLICATE,
        "test/x",
        "in test, matches train/a in train",
    )
