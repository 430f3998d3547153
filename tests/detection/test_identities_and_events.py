import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.painted import picture
from vcod.detection.detections import FrameDetections
from vcod.detection.postprocess.blobs import Blob, find_blobs
from vcod.detection.postprocess.events import EventFinder
from vcod.detection.postprocess.linking import Linker
from vcod.masks import Box
from vcod.media.frame import Frame

HERE = (20, 20, 12, 12)


def follow(pictures, cuts=(), step_seconds=1 / 6):
    """The ids on each frame from left to right, and the events."""
    ids, events = [], []
    linker, finder = Linker(), EventFinder()
    for number, pixels in enumerate(pictures):
        frame = Frame(pixels, f"{number:05d}", number, number * step_seconds)
        blobs = linker.link(find_blobs(pixels[..., 0], 0.5), frame.time_seconds, number in cuts)
        events += finder.add(
            FrameDetections(frame, pixels[..., 0], blobs, number in cuts, frame.time_seconds)
        )
        ids.append([key for key, _ in sorted(blobs.items(), key=lambda pair: pair[1].box.x)])
    return ids, [event for event, _ in events + finder.finish()]


def spans(events):
    return [(event.object_id, event.start.number, event.end.number) for event in events]


def test_two_objects_keep_their_ids_as_they_pass_and_swap_in_size():
    ids, _ = follow(picture((10 + 10 * n, 10, 14, 18 - n), (125 - 10 * n, 60, 14, 7 + n)) for n in range(12))
    assert ids == [[1, 2]] * 6 + [[2, 1]] * 6


def test_a_small_object_may_clear_its_own_length_between_frames():
    assert follow(picture((15 * n, 40, 8, 8)) for n in range(8))[0] == [[1]] * 8


def test_an_object_far_away_is_another_one():
    assert follow([picture(HERE), picture((140, 80, 12, 12))])[0] == [[1], [2]]


def test_neither_ids_nor_events_cross_a_cut():
    assert spans(follow([picture(HERE)] * 5, cuts={3})[1]) == [(1, 0, 2), (2, 3, 4)]


def test_a_short_gap_is_merged_and_a_long_one_is_not():
    _, events = follow(
        [picture(HERE)] + [picture()] * 6 + [picture(HERE)] + [picture()] * 7 + [picture(HERE)]
    )
    assert spans(events) == [(1, 0, 7), (2, 15, 15)]
    assert events[0].frames_seen == 2


def test_consecutive_frames_of_a_time_lapse_are_one_event():
    assert spans(follow([picture(HERE)] * 3, step_seconds=60)[1]) == [(1, 0, 2)]


def test_an_event_describes_its_most_confident_frame():
    (event,) = follow([picture(HERE, level=150), picture((22, 20, 10, 12), level=255), picture(HERE)])[1]
    assert (event.best.frame, event.confidence, event.box) == ("00001", 1, (22, 20, 10, 12))
    assert event.area_share == 120 / (96 * 160)


def test_a_sure_sliver_is_not_the_best_view_of_an_object():
    (event,) = follow([picture((0, 20, 3, 12), level=255), picture((0, 20, 30, 12), level=240)])[1]
    assert event.best.frame == "00001"


boxes = st.tuples(st.integers(0, 150), st.integers(0, 90), st.integers(3, 30), st.integers(3, 30))


@given(st.lists(st.lists(boxes, max_size=3), max_size=15), st.sets(st.integers(0, 14)))
def test_every_sighting_is_in_exactly_one_event(frames, cuts):
    pictures = [picture(*frame) for frame in frames]
    ids, events = follow(pictures, cuts)
    assert sum(event.frames_seen for event in events) == sum(
        len(find_blobs(p[..., 0], 0.5)) for p in pictures
    )
    for object_id, start, end in spans(events):
        seen = [number for number, present in enumerate(ids) if object_id in present]
        assert (seen[0], seen[-1]) == (start, end)
        assert not any(start < cut <= end for cut in cuts)


def test_a_followed_key_keeps_its_id_however_far_and_long_it_is_away():
    def ids(seconds, places_by_key):
        blobs = [Blob(Box(x, 0, 5, 5), np.ones((5, 5), bool), 1) for x in places_by_key.values()]
        return list(linker.link(blobs, seconds, False, list(places_by_key)))

    linker = Linker()
    assert ids(0, {7: 0, 9: 300}) == [1, 2]
    assert ids(5, {}) == []
    assert ids(6, {9: 0, 7: 300}) == [2, 1]
    # A new key in the same place takes the id over.
    assert ids(6.1, {11: 1}) == [2]
    assert ids(6.2, {9: 100, 11: 2}) == [3, 2]
