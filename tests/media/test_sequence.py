from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.media.footage import stamp_of, stamped, write_image
from vcod.errors import VcodError
from vcod.media.listing import list_images
from vcod.media.names import disk_key, distinct_names, frame_numbers
from vcod.media.sequence import ArraySource, ImageSource


def folder_source(folder):
    return ImageSource("clip", folder, list_images(folder))


@pytest.mark.parametrize("pattern", ["{}.jpg", "frame_{}.PNG", "cam2_{}_v3.png"])
def test_natural_order_without_litter(tmp_path, pattern):
    for number in (10, 2, 1):
        write_image(tmp_path / pattern.format(number), number)
    for litter in (".DS_Store", "._1.jpg", "Thumbs.db", "notes.txt"):
        (tmp_path / litter).write_bytes(b"litter")
    source = folder_source(tmp_path)
    found = [(frame.name, frame.number, stamp_of(frame.pixels)) for frame in source.frames()]
    assert found == [(Path(pattern.format(number)).stem, number, number) for number in (1, 2, 10)]
    assert (source.stills, source.losses) == (False, [])
    assert [stamp_of(frame.pixels) for frame in source.fetch([10, 1])] == [1, 10]
    assert [frame.number for frame in source.frames(start=2)] == [2, 10]
    with pytest.raises(VcodError, match="no frame 3; the numbers run from 1 to 10"):
        list(source.fetch([3]))


def test_names_without_rising_numbers_are_numbered_by_position():
    assert frame_numbers([Path("fox_7.jpg"), Path("owl_7.jpg"), Path("toad.jpg")]) == [0, 1, 2]


def test_differing_sizes_are_stills(tmp_path):
    for number, height in enumerate((48, 48, 50)):
        write_image(tmp_path / f"{number}.png", number, height)
    assert folder_source(tmp_path).stills


def test_a_bad_image_is_a_loss_and_the_rest_go_on(tmp_path):
    for number in (2, 3):
        write_image(tmp_path / f"{number}.png", number)
    (tmp_path / "1.png").touch()
    source = folder_source(tmp_path)
    assert [frame.number for frame in source.frames()] == [2, 3]
    assert source.losses == [f"{tmp_path / '1.png'}: the file is empty"]


def test_the_unread_pages_of_a_stack_are_a_loss(tmp_path):
    page = Image.new("L", (8, 8))
    page.save(tmp_path / "stack.tif", save_all=True, append_images=[page, page])
    source = folder_source(tmp_path)
    assert len(list(source.frames())) == 1
    assert "only the first of its 3 pictures" in source.losses[0]


def test_equal_stems_gain_their_suffix():
    assert distinct_names(["a", "a", "b"], [".jpg", ".png", ".jpg"]) == ["a_jpg", "a_png", "b"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "A", "a_jpg", "a_2", "é", "e\u0301"]), st.sampled_from([".jpg", ".png"])
        )
    )
)
def test_no_two_names_are_one_file_on_any_disk(files):
    names = distinct_names([stem for stem, _ in files], [suffix for _, suffix in files])
    assert len(set(map(disk_key, names))) == len(files)


def test_arrays_are_numbered_and_never_shared():
    pictures = np.stack([stamped(number) for number in range(3)])
    frames = list(ArraySource("array", pictures).frames())
    assert [(frame.name, stamp_of(frame.pixels)) for frame in frames] == [(f"0000{n}", n) for n in range(3)]
    assert not np.shares_memory(frames[0].pixels, pictures)
