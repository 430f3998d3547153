from hypothesis import given
from hypothesis import strategies as st

from vcod.masks import Box
from vcod.tracking.windows import clearance, still_serves, swept, whole, window_around


@st.composite
def boxes_in_frames(draw):
    shape = draw(st.tuples(st.integers(1, 5000), st.integers(1, 5000)))
    y, x = (draw(st.integers(0, side - 1)) for side in shape)
    return Box(x, y, draw(st.integers(1, shape[1] - x)), draw(st.integers(1, shape[0] - y))), shape


@given(boxes_in_frames())
def test_a_window_holds_its_box_and_stays_in_the_frame(case):
    box, shape = case
    window = window_around(box, shape)
    assert all(isinstance(value, int) for value in window)
    assert window.intersection(box) == box
    assert whole(shape).intersection(window) == window
    assert still_serves(window, box, window, shape)


def test_the_frames_own_edge_does_not_cut_an_object():
    assert clearance(Box(0, 0, 10, 10), Box(0, 0, 30, 40), (100, 100)) == 20
    assert clearance(Box(5, 0, 10, 10), Box(5, 0, 30, 40), (100, 100)) == 0


def test_a_window_allows_for_motion():
    assert swept(Box(0, 0, 10, 10), Box(20, 0, 10, 10)) == Box(20, 0, 30, 10)
