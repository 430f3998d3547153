"""How should two frames meet? Trains `small` four ways on the same batches, and scores each.

    python benchmarks/streams.py --train camo/train davis-train --clips CLIPS --stills camo/test --out DIR

The training is short, so the rows compare with each other and not with the shipped weights. Each row is the
bare network, without fast mode's memory or crop refinement. The invisible objects are those of `motion.py`.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from motion import scenes, stills_of
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from vcod.datasets import open_dataset
from vcod.datasets.synthetic.materials import Materials
from vcod.detection.postprocess.base import as_probability
from vcod.masks import mask_iou
from vcod.media.images import read_image
from vcod.media.resizing import resize
from vcod.models.encoders.registry import PRESETS
from vcod.models.layers import zeroed
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import MOTION_CHANNELS
from vcod.progress import silent
from vcod.runtime.steps import StreamingStep
from vcod.training.data.examples import make_example
from vcod.training.data.preparation import prepare_examples
from vcod.training.data.splits import split_pools
from vcod.training.distributed import open_context
from vcod.training.loop import fit
from vcod.training.recipe import Recipe

SMALL = PRESETS["small"]
RECIPE = Recipe(
    side=280,
    most_examples=1200,
    steps=500,
    decoder_share=0.6,
    two_frame_share=1,
    close_share=0,
    large_share=0,
    validations=1,
)


class OneFrame(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner, self.embed, self.early_levels = inner, inner.embed, inner.early_levels

    def remember(self, embedding: list) -> list:
        return []

    def mix(self, embedding: list, previous: list | None) -> list:
        return self.inner.mix(embedding, None)


class TwoStreams(OneFrame):
    """Each frame is encoded alone, and an MLP then fuses their last levels."""

    def __init__(self, inner: nn.Module) -> None:
        super().__init__(inner)
        width = inner.widths[-1]
        self.fuse = nn.Sequential(
            nn.GroupNorm(1, 2 * width),
            nn.Conv2d(2 * width, width, 1),
            nn.GELU(),
            zeroed(nn.Conv2d(width, width, 1)),
        )
        self.latest = (None, None)

    def remember(self, embedding: list) -> list:
        tokens, level = self.latest  # In a stream, the frame has just been encoded.
        return [level if tokens is embedding[-1] else self.inner.mix(embedding, None)[-1]]

    def mix(self, embedding: list, previous: list | None) -> list:
        *early, last = self.inner.mix(embedding, None)
        self.latest = embedding[-1], last
        return [*early, last + self.fuse(torch.cat([last, last - (previous[0] if previous else last)], 1))]


class WithoutMotionCues(OSCNet):
    def decode(self, levels: list, cues: torch.Tensor) -> tuple:
        cues = cues.clone()
        cues[MOTION_CHANNELS] = 0
        return super().decode(levels, cues)


ROWS = {
    "one frame": (WithoutMotionCues, OneFrame),
    "two streams, fused afterwards": (WithoutMotionCues, TwoStreams),
    "one stream": (WithoutMotionCues, lambda encoder: encoder),
    "one stream and motion cues": (OSCNet, lambda encoder: encoder),
}


def build(row: str) -> OSCNet:
    torch.manual_seed(0)
    network = ROWS[row][0](SMALL)
    network.encoder = ROWS[row][1](network.encoder)
    return network


def score(networks: list[OSCNet], footage: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Each network's IoU on one clip. They share the frozen blocks, which therefore run once."""
    previous, memories, rows = None, [[] for _ in networks], []
    for pixels, truth in footage:
        current = resize(pixels, SMALL.input_size(*truth.shape))
        cues = torch.from_numpy(make_example(SMALL, current, previous, truth.astype(np.float32)).cues)[None]
        embedding, previous = networks[0].embed(torch.from_numpy(current)[None]), current
        for network, memory in zip(networks, memories, strict=True):
            maps, presence = network.decode(network.encoder.mix(embedding, memory), cues)
            memory[:] = network.encoder.remember(embedding)
            found = as_probability(maps[0][0, 0].float().numpy(), truth.shape) > 127
            rows.append(mask_iou(found, truth) * (presence.item() > 0))
    return np.reshape(rows, (-1, len(networks))).mean(0)


def cost(network: OSCNet) -> tuple[float, float, float]:
    """Millions of parameters, and the GFLOPs and processor seconds of a 16:9 frame in float32."""
    frame = np.zeros((*SMALL.input_size(9, 16), 3), np.uint8)
    cues = make_example(SMALL, frame, None, np.zeros((1, 1), np.float32)).cues
    step, inputs = StreamingStep(network), [torch.from_numpy(array)[None] for array in (frame, cues)]
    inputs += step(*inputs)[2:]
    with (
        sdpa_kernel(SDPBackend.MATH),
        FlopCounterMode(display=False) as counter,
    ):  # The one that it can count.
        step(*inputs)
    start = time.process_time()
    for _ in range(5):
        step(*inputs)
    seconds = (time.process_time() - start) / 5
    return sum(map(torch.numel, network.parameters())) / 1e6, counter.get_total_flops() / 1e9, seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--train", type=Path, nargs="+", required=True)
    for name in ("--clips", "--stills", "--out"):
        parser.add_argument(name, type=Path, required=True)
    arguments = parser.parse_args()
    pools = split_pools(
        [open_dataset(path) for path in arguments.train], RECIPE.validation_share, RECIPE.seed
    )
    work, networks = arguments.out.absolute() / "examples", [build(row) for row in ROWS]
    with open_context("cpu", RECIPE) as context:
        loader, checks = prepare_examples(OSCNet(SMALL), pools, RECIPE, work, work, context, silent)
        for number, network in enumerate(networks):
            fit(network, loader, checks, RECIPE, arguments.out / str(number), context, silent)
            network.eval().requires_grad_(False)
        clips = (
            [(read_image(one.image), one.read_mask()) for one in clip.frames]
            for clip in open_dataset(arguments.clips).clips
        )
        hidden = (
            [(frame.pixels, ids > 0) for frame, ids in scene.film(1, 6)]
            for scene in scenes(Materials(stills_of(arguments.stills)), 12, 0)
        )
        with context.autocast():
            scores = [np.mean([score(networks, one) for one in kind], axis=0) for kind in (clips, hidden)]
    print("design | clips IoU | invisible IoU | parameters, millions | GFLOPs | processor seconds")
    for row, network, *ious in zip(ROWS, networks, *scores, strict=True):
        print(row, *(f"{value:.3f}" for value in (*ious, *cost(network))), sep=" | ")


if __name__ == "__main__":
    main()
