"""Generated H.264 videos for the benchmarks of `detect` and `track`."""

import tempfile
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from vcod.arrays import Pixels
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.datasets.synthetic.motion import Pose, handheld
from vcod.datasets.synthetic.scene import Body, Scene
from vcod.datasets.synthetic.silhouette import lizard
from vcod.datasets.synthetic.texture import gravel
from vcod.masks import Instances
from vcod.media.writer import VideoWriter, create_mp4

FPS = 30


def write(path: Path, pictures: Iterable[Pixels], fps: int = FPS) -> Path:
    with VideoWriter(path, fps, crf=22) as writer:
        for number, pixels in enumerate(pictures):
            writer.write(pixels, number / fps)
    return path


def to_and_fro(pictures: Sequence[Pixels], count: int) -> Iterable[Pixels]:
    return islice(cycle([*pictures, *pictures[-2:0:-1]]), count)


def moving_720p(path: Path, seconds: int) -> Path:
    """The camera and an animal move throughout."""
    pictures = [frame.pixels for frame, _ in hidden_lizard(seed=7, width=1280, height=720, fps=FPS)]
    return write(path, to_and_fro(pictures, FPS * seconds))


def herd(path: Path, frames: int, height: int, objects: int) -> Instances:
    """Up to twelve lizards under a moving camera, at 6 fps. Returns their ids on the first frame."""
    rng = np.random.default_rng(11)
    places = [complex(x, y) for y in (0, -0.18, 0.18) for x in (-0.14, 0.1, -0.38, 0.34)]
    bodies = [_lizard(rng, 190, place, 0.02, number) for number, place in enumerate(places[:objects], 1)]
    scene = Scene((720, 1280), gravel(rng, (820, 1380), 16), lambda time: handheld(time, 2), bodies)
    film = list(scene.film(min(frames, 12) / 6, 6))
    size = height * 16 // 9, height
    write(path, to_and_fro([cv2.resize(frame.pixels, size) for frame, _ in film], frames), 6)
    return cv2.resize(film[0][1], size, interpolation=cv2.INTER_NEAREST)


def camera_trap(path: Path, minutes: int, minutes_between_visits: int = 10) -> list[float]:
    """A fixed 720p camera with sensor noise, which a lizard crosses now and then. Returns when."""
    rng = np.random.default_rng(12)
    ground = gravel(rng, (720, 1280), 16, leaves=30)
    noises = [rng.normal(0, 2, ground.shape).astype(np.float32) for _ in range(7)]
    visitor = Scene((720, 1280), ground, lambda _: Pose(0, 0), [_lizard(rng, 300, -0.65, 0.13, 1)])
    visit = (frame.pixels + noise for (frame, _), noise in zip(visitor.film(10, FPS), cycle(noises)))
    nothing = islice(cycle([cv2.convertScaleAbs(ground + noise) for noise in noises]), 10 * FPS)
    starts = range(30, 60 * minutes, 60 * minutes_between_visits)
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "visit.mp4"), map(cv2.convertScaleAbs, visit))
        write(Path(folder, "nothing.mp4"), nothing)
        names = ("visit" if second in starts else "nothing" for second in range(0, 60 * minutes, 10))
        Path(folder, "list").write_text("".join(f"file {name}.mp4\n" for name in names))
        with av.open(Path(folder, "list"), format="concat") as pieces, create_mp4(path) as joined:
            stream = joined.add_stream_from_template(pieces.streams.video[0])
            for packet in pieces.demux():
                if packet.pts is not None:
                    packet.stream = stream
                    joined.mux(packet)
    return list(starts)


def _lizard(rng: np.random.Generator, length: int, start: complex, speed: float, object_id: int) -> Body:
    skin = gravel(rng, (length, length), length / 35) * np.float32([0.8, 0.9, 0.7])
    return Body(
        skin, lambda time: lizard(length, 1.3 * time), lambda time: Pose(start + speed * time, 0), object_id
    )
