"""Sets how sure a trained network must be before it says that something is there."""

import numpy as np
import torch

from vcod.models.oscnet import OSCNet
from vcod.training.batches import group_into_batches
from vcod.training.loop import load_batches, predict
from vcod.training.store import Stored

# Hours of footage are mostly empty, and training examples mostly are not.
FALSE_ALARM_SHARE = 0.03


@torch.no_grad()
def calibrate_presence(network: OSCNet, validation: list[Stored]) -> float:
    """Lower the presence logit until few empty examples pass, with or without motion. Returns by how much."""
    network.eval()
    rng = np.random.default_rng(0)
    groups = group_into_batches([example for example in validation if example.is_empty], 8, rng)
    logits = [
        logit
        for still_share in (0, 1)
        for batch in load_batches(network, groups, still_share, rng)
        for logit in predict(network, batch).presence.tolist()
    ]
    shift = max(0, float(np.quantile(logits, 1 - FALSE_ALARM_SHARE))) if logits else 0
    network.decoder.presence.lower(shift)
    return shift
