"""Runs a frozen encoder once per picture, and keeps the result on disk."""

import hashlib
import threading
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from vcod.arrays import Pixels
from vcod.files import replacing
from vcod.models.encoders.base import Embedding
from vcod.models.oscnet.network import OSCNet
from vcod.runtime import openvino
from vcod.runtime.devices import using


class _Embedder(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor) -> tuple[Tensor, ...]:
        """The embedding, then the last level as the adapters now give it, for epochs that leave them be."""
        embedding = self.network.embed(frame)
        return *embedding, self.network.encoder.mix(embedding, None)[-1]


class FeatureCache:
    """Files are named for the pixels and the weights behind them, so none can be stale."""

    def __init__(self, network: OSCNet, folder: Path) -> None:
        self._embedder, self._folder, self._device = _Embedder(network), folder, network.mean.device
        self._identity = hashlib.sha256(repr(network.architecture.taps).encode())
        for name, parameter in network.encoder.named_parameters():
            # Adapters that are still zero change nothing, whatever their random other half holds.
            if not parameter.requires_grad or (name.endswith(".up") and parameter.any()):
                self._identity.update(parameter.detach().cpu().numpy().tobytes())
        self._threads = threading.local()
        self._compiled = None
        if self._device.type == "cpu":
            example = torch.zeros(
                1, 6 * network.architecture.stride, 8 * network.architecture.stride, 3
            ).byte()
            graph = openvino.convert(self._embedder, [example], [[1, -1, -1, 3]])
            self._compiled = openvino.compile_for_cpu(graph, concurrent=True)

    def put(self, frame: Pixels) -> Path:
        """Safe to call from several threads."""
        digest = self._identity.copy()
        digest.update(repr(frame.shape).encode() + frame.tobytes())
        path = self._folder / f"{digest.hexdigest()[:32]}.safetensors"
        if not path.exists():
            tensors = {
                str(index): level.half().contiguous() for index, level in enumerate(self._embed(frame))
            }
            with replacing(path) as partial:
                partial.write_bytes(save(tensors))
        return path

    def _embed(self, frame: Pixels) -> Embedding:
        if self._compiled is None:
            with using(str(self._device)), torch.no_grad():
                levels = self._embedder(torch.from_numpy(frame[np.newaxis]).to(self._device))
                return [level.cpu() for level in levels]
        if not hasattr(self._threads, "request"):
            self._threads.request = self._compiled.create_infer_request()
        return [
            torch.from_numpy(level) for level in self._threads.request.infer([frame[np.newaxis]]).to_tuple()
        ]


def read_features(path: Path) -> Embedding:
    return [level for _, level in sorted(load_file(path).items())]
