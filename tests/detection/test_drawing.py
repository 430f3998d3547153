import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.painted import picture
from vcod.detection.drawing import close_up, draw, object_colour
from vcod.detection.postprocess.blobs import Blob


def blob_of(pixels):
    return Blob.from_mask(pixels[..., 0] > 0, 0.9)


def test_the_object_is_tinted_and_outlined_at_the_drawn_scale_and_the_frame_is_untouched():
    pixels = picture((400, 300, 200, 100), shape=(600, 1000))
    original = pixels.copy()
    drawn = draw(pixels, {2: blob_of(pixels)}, 500)
    assert drawn.shape == (300, 500, 3)
    assert tuple(drawn[175, 200]) == object_colour(2)
    assert drawn[175, 250, 2] > pixels[350, 500, 2]
    assert (drawn[205:] == pixels[0, 0]).all()
    np.testing.assert_array_equal(pixels, original)


@given(st.integers(1, 700), st.integers(1, 700), st.data())
def test_any_object_in_any_frame_can_be_drawn_and_is_in_its_close_up(height, width, data):
    box = [data.draw(st.integers(low, side - 1 + low)) for low in (0, 1) for side in (width, height)]
    blob = blob_of(pixels := picture(box, shape=(height, width)))
    assert max(draw(pixels, {2: blob}, 64).shape[:2]) == min(64, max(height, width))
    assert (close_up(pixels, 2, blob, (240, 160)) != picture()[0, 0]).any()
