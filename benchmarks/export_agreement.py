"""Compares an exported model, run in a process without vcod, with the package's own float32 network.

python benchmarks/export_agreement.py camo/test CLIPS [--weights W] [--most 20]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import vcod
from vcod.detection.frame_output import FrameOutput
from vcod.detection.postprocess.base import prediction_of
from vcod.detection.preprocess import prepare
from vcod.masks import mask_iou
from vcod.media.frame import Frame
from vcod.media.images import read_image
from vcod.models.oscnet.network import OSCNet
from vcod.runtime.eager import EagerRuntime

WITHOUT_VCOD = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules.update(vcod=None, torch=None)
import numpy as np, onnxruntime
from oscnet_video import VideoDetector

onnxruntime.set_default_logger_severity(3)
if sys.argv[1] == "stills":
    session = onnxruntime.InferenceSession("model.onnx")
    detect = lambda frame: session.run(["probability"], {"frame": frame})[0]
else:
    detect = VideoDetector("model.onnx")
np.savez("found.npz", *map(detect, np.load("frames.npz").values()))
"""


def by_package(network: OSCNet, pictures: list[np.ndarray], stills: bool) -> Iterator[np.ndarray]:
    """As `--mode pairs`, without a still's flip augmentation."""
    runtime, memory = EagerRuntime(network, "cpu"), ()
    for view in prepare((Frame(pixels, "", 0) for pixels in pictures), network.architecture, stills):
        [logits], [presence], memory = runtime.run([view.pixels], [view.cues], memory if view.motion else ())
        yield prediction_of(FrameOutput(view.frame, logits, presence, view.cues)).probability / 255


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stills", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--weights", default="small")
    parser.add_argument("--most", type=int, default=20, help="stills, and frames over all clips")
    arguments = parser.parse_args()
    stills = [sample for _, sample in vcod.open_dataset(arguments.stills).samples()]
    clips = vcod.open_dataset(arguments.clips).clips
    samples = {
        "stills": stills[:: max(1, len(stills) // arguments.most)][: arguments.most],
        # Joined into one video, so that it has cuts.
        "video": [one for clip in clips for one in clip.frames[: max(2, arguments.most // len(clips))]],
    }
    network = OSCNet.from_pretrained(arguments.weights)
    with tempfile.TemporaryDirectory() as scratch:
        work = vcod.export(Path(scratch, "model.onnx"), weights=arguments.weights).model.parent
        for kind, chosen in samples.items():
            pictures = [read_image(sample.image) for sample in chosen]
            np.savez(work / "frames.npz", *pictures)
            subprocess.run([sys.executable, "-c", WITHOUT_VCOD, kind], cwd=work, check=True)
            with np.load(work / "found.npz") as found:
                pairs = list(
                    zip(found.values(), by_package(network, pictures, kind == "stills"), strict=True)
                )
            ious = [mask_iou(theirs > 0.5, ours > 0.5, both_empty=1) for theirs, ours in pairs]
            gap = np.mean([np.abs(theirs - ours).mean() for theirs, ours in pairs])
            print(
                f"{kind}: {len(pairs)} frames, {sum((ours > 0.5).any() for _, ours in pairs)} with a mask. "
                f"IoU: mean {np.mean(ious):.4f}, least {min(ious):.4f}. Mean gap in probability {gap:.5f}"
            )


if __name__ == "__main__":
    main()
