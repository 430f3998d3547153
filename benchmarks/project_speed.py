"""Time a labelling project and its server as one clip grows, with a tracker that costs nothing.

    python benchmarks/project_speed.py [FRAMESxOBJECTS ...]

Each clip is 4K, with a detector's mask for every object on every frame. Times are in milliseconds of CPU, for
the server and its client together.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parent.parent))

from tests.annotation.following import Copier
from tests.studio.serving import client_of
from vcod.annotation import propagate
from vcod.masks import encode_rle
from vcod.project import Project
from vcod.project.additions import NewClip, NewFrame, NewLabel
from vcod.studio.server import Studio

SHAPE = (2160, 3840)
SIZES = ["100x1", "10000x1", "10000x10"]


def disc(object_id: int, shift: int = 0) -> np.ndarray:
    return cv2.circle(np.zeros(SHAPE, np.uint8), (350 * object_id, 900 + shift), 100, 1, -1) > 0


def long_clip(frames: int, objects: int) -> NewClip:
    clip = NewClip(
        "long", [NewFrame(f"{n:05d}", n, n / 6, f"frames/long/{n}.jpg", *SHAPE) for n in range(frames)]
    )
    for object_id in range(1, objects + 1):
        clip.objects[object_id], label = None, NewLabel(encode_rle(disc(object_id)), 0.9)
        clip.labels.update({(position, object_id): label for position in range(frames)})
    return clip


def actions(studio: Studio, clip: NewClip) -> Iterator[str]:
    """Does each action, and then yields its name."""
    project: Project = studio.project
    middle, stroke = len(clip.frames) // 2, encode_rle(disc(1, shift=9))
    with client_of(studio.url) as client:
        yield ""
        project.add_source("long", [clip])
        yield "store the imported clip"
        version = client.get("/api/clips/1").json()["version"]
        yield "open the clip"
        client.put(f"/api/frames/{middle}/labels/1", json={"rle": stroke, "revision": 0}).raise_for_status()
        yield "save a stroke"
        version = client.get(f"/api/clips/1?since={version}").json()["version"]
        yield "learn the next step after it"
        with patch.object(Project, "pixels", return_value=np.zeros((1, 1, 3), np.uint8)):
            propagate(project, 1, Copier())
        yield "propagate the correction"
        version = client.get(f"/api/clips/1?since={version}").json()["version"]
        yield "learn the next step after that"
        client.get(f"/api/frames/{middle + 1}/candidates/1").raise_for_status()
        yield "get a frame's candidates"
        client.post("/api/history/undo").raise_for_status()
        yield "undo"
        revisions = [(frame_id, 0) for frame_id in range(1, 101)]
        client.post("/api/absences", json={"object_id": 1, "revisions": revisions}).raise_for_status()
        yield "mark 100 frames absent"
        seen = [(*key, label.revision) for key, label in project.state(1).labels.items()]
        client.post("/api/approvals", json={"seen": seen}).raise_for_status()
        yield "approve the whole clip"


def main() -> None:
    sizes, times = sys.argv[1:] or SIZES, {}
    for size in sizes:
        clip, before = long_clip(*map(int, size.split("x"))), 0.0
        with tempfile.TemporaryDirectory() as folder, Studio(folder, port=0) as studio:
            for name in actions(studio, clip):
                if name:
                    times.setdefault(name, []).append(1000 * (time.process_time() - before))
                before = time.process_time()
    print(f"{'frames x objects':32}", *(f"{size:>10}" for size in sizes))
    for name, row in times.items():
        print(f"{name:32}", *(f"{milliseconds:10,.0f}" for milliseconds in row))


if __name__ == "__main__":
    main()
