import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vcod.datasets.synthetic.fields import smooth_noise
from vcod.motion.cues import MOTION_CHANNELS, pair_cues, still_cues
from vcod.motion.cuts import is_cut
from vcod.motion.flow import estimate_motion, pixel_grid

shifts = st.integers(-8, 8)


def ground(seed):
    rng = np.random.default_rng(seed)
    noise = sum(smooth_noise(rng, (160, 240), wavelength, 3) for wavelength in (3, 8, 24))
    return cv2.convertScaleAbs(128 + 30 * noise)


def view(picture, x, y):
    return picture[16 + y : 144 + y, 16 + x : 224 + x].copy()


@given(shifts, shifts)
def test_only_the_object_stands_out_under_a_moving_camera(x, y):
    before, after = ground(0), ground(0)
    before[60:90, 100:130] = after[60:90, 104:134] = ground(1)[:30, :30]
    previous, current = view(before, x, y), view(after, 0, 0)
    motion = estimate_motion(previous, current)
    assert np.abs(motion.camera - pixel_grid(128, 208) + (x, y)).max() < 1
    speed = pair_cues(previous, current, motion)[..., 3]
    assert speed[50:68, 94:112].mean() > 4 * speed[90:].mean()
    assert not is_cut(previous, current, motion)


def test_a_still_differs_from_a_pair_in_which_nothing_moved():
    frame = ground(0)
    assert not still_cues(frame)[MOTION_CHANNELS].any()
    assert pair_cues(frame, frame, estimate_motion(frame, frame))[..., -1].all()


def test_a_cut_is_another_scene_and_not_other_light_or_noise():
    def cut(previous, current):
        return is_cut(previous, current, estimate_motion(previous, current))

    night = np.random.default_rng(0).integers(0, 30, (2, 160, 240, 3), np.uint8)
    assert cut(ground(0), ground(1))
    assert not cut(ground(0), ground(0) // 2)
    assert not cut(*night)
    assert not cut(night[0] * 0, night[0] * 0)
