"""Where the animal and the camera are at each moment. Places are x + iy from the centre, in frame widths."""

from dataclasses import dataclass

import numpy as np

from vcod.arrays import Floats


@dataclass(frozen=True)
class Pose:
    place: complex
    heading_radians: float
    zoom: float = 1

    def seen_from(self, camera: "Pose") -> "Pose":
        place = (self.place - camera.place) * np.exp(-1j * camera.heading_radians)
        return Pose(
            camera.zoom * place, self.heading_radians - camera.heading_radians, camera.zoom * self.zoom
        )

    def matrix(self, picture_shape: tuple[int, ...], frame_shape: tuple[int, int]) -> Floats:
        """The 2×3 affine map that puts the centre of a picture at this pose in a frame."""
        turn = self.zoom * np.exp(1j * self.heading_radians)
        shift = _centre(frame_shape) + self.place * frame_shape[1] - turn * _centre(picture_shape)
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float32)


def _centre(shape: tuple[int, ...]) -> complex:
    return complex(shape[1] - 1, shape[0] - 1) / 2


def walk(progress: float, phase: float) -> Pose:
    """A winding path from left to right as `progress` goes from 0 to 1."""
    angle = 4 * progress + phase
    place = complex(0.42 * (progress - 0.5), 0.06 * np.sin(angle))
    return Pose(place, float(np.arctan2(0.06 * 4 * np.cos(angle), 0.42)))


def handheld(time_seconds: float, phase: float) -> Pose:
    """A camera that drifts and rolls a little, never more than 0.03 from the centre."""
    place = complex(
        0.022 * np.sin(0.9 * time_seconds + phase), 0.012 * np.sin(1.4 * time_seconds + 2 * phase)
    )
    return Pose(place, 0.012 * np.sin(1.1 * time_seconds + 3 * phase))
