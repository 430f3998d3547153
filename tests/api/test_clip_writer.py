import numpy as np
from PIL import Image

from tests.painted import save_folder, walk
from vcod.api.clip_writer import ClipWriter
from vcod.api.inputs import find_sources
from vcod.api.jobs import Job
from vcod.detection.findings import Findings, clock_seconds
from vcod.detection.objects import Blob
from vcod.masks.png import write_instances
from vcod.reports.detect_files import ClipFiles


def test_a_caller_may_supply_its_own_ids_and_indexed_pngs(tmp_path):
    (source,) = find_sources(save_folder(tmp_path / "a", walk(10))).sources
    writer = ClipWriter(ClipFiles(tmp_path / "out", "a"), Job.of(source, "ids"), write_png=write_instances)
    with writer.writing():
        for position, frame in enumerate(source.frames()):
            mask = (frame.pixels[..., 0] > 0) & (position in (0, 9))
            objects = {7: Blob.from_mask(mask, 1)} if mask.any() else {}
            writer.add(
                Findings(frame, objects, position == 0, clock_seconds(frame, position)), mask * np.uint8(7)
            )
    assert [(event.object_id, event.start.frame) for event in writer.summary.events] == [
        (7, "000"),
        (7, "009"),
    ]
    with Image.open(tmp_path / "out/a/009.png") as image:
        assert (image.mode, np.unique(image).tolist()) == ("P", [0, 7])
