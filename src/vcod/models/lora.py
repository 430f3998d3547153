"""Low-rank adapters (LoRA, Hu et al. 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class AdaptedLinear(nn.Linear):
    """A linear layer plus a low-rank update that starts at zero."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__(inputs, outputs)
        self.down = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, tokens: Tensor) -> Tensor:
        if self.training:  # Apart, the frozen weight needs no gradient.
            return super().forward(tokens) + F.linear(F.linear(tokens, self.down), self.up)
        return F.linear(tokens, self.weight + self.up @ self.down, self.bias)  # Compilers fold this.
