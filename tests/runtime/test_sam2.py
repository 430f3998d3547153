import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoInferenceSession

from tests.tracking.scenes import RED, SIZE, disc, scene, segmenter
from vcod.errors import VcodError
from vcod.media.resizing import resize
from vcod.models.hub import find_backbone
from vcod.models.sam2.networks import load_model
from vcod.runtime.sam2 import MODELS, eager_networks, open_networks
from vcod.tracking import Segmenter
from vcod.tracking.memory import Memory
from vcod.tracking.windows import whole

FRAMES = [resize(scene((100 + 8 * step, 90, RED)), (SIZE, SIZE), linear=True) for step in range(4)]
MASK = resize(disc(100, 90).astype(np.float32), (SIZE, SIZE), linear=True) > 0.5


@pytest.fixture(scope="module")
def stock_logits():
    model = load_model(find_backbone(MODELS["tiny"]), SIZE)
    # We memorise only frames that show the object, so we never use the stock pointer for "no object".
    model.mask_decoder.pred_obj_score_head.proj_out.bias += 100
    session = Sam2VideoInferenceSession(video_height=SIZE, video_width=SIZE, dtype=torch.float32)
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, torch.tensor(MASK)[None, None].float())
    session.obj_with_new_inputs = [1]
    pictures = (np.array(FRAMES) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    outputs = [
        model(session, frame=picture) for picture in torch.tensor(pictures).float().permute(0, 3, 1, 2)
    ]
    return np.array([output.pred_masks[0, 0].numpy() for output in outputs[1:]])


def our_logits(model):
    first, *views = (model.view(frame, whole(frame.shape)) for frame in FRAMES)
    memory, logits = Memory(model, first, MASK), []
    for view in views:
        answer = memory.find(view)
        memory.add(answer)
        logits.append(answer.segment.logits)
    return np.array(logits)


def test_eager_parts_give_the_stock_models_logits(stock_logits, monkeypatch):
    networks = eager_networks(find_backbone(MODELS["tiny"]), SIZE, "cpu")
    monkeypatch.setattr("vcod.tracking.sam2.open_networks", lambda *_: networks)
    # The stock model rounds its memories to bfloat16.
    np.testing.assert_allclose(our_logits(Segmenter(size=SIZE)), stock_logits, atol=0.05)


def test_compiled_parts_give_the_stock_models_masks(stock_logits):
    ours, stock = our_logits(segmenter()) > 0, stock_logits > 0
    assert (ours & stock).sum() > 0.97 * (ours | stock).sum() > 0


def test_a_warm_start_needs_neither_torch_nor_transformers():
    assert segmenter().networks
    code = (
        "import sys, vcod; vcod.track; from vcod.tracking import Segmenter;"
        f"Segmenter(size={SIZE}, device='cpu').networks;"
        "sys.exit('torch' in sys.modules or 'transformers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_bad_sizes_and_other_models_are_refused(tmp_path):
    with pytest.raises(VcodError, match="not 500"):
        open_networks(size=500)
    (tmp_path / "config.json").write_text('{"model_type": "dinov2"}')
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(VcodError, match="not a SAM"):
        open_networks(tmp_path)
