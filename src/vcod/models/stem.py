"""A small convolutional path that shows the decoder what 14-pixel patches hide: edges and motion."""

from torch import Tensor, nn


def _layer(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


class DetailStem(nn.Module):
    """Takes cues at eight cells to a patch, and gives a map for each level of a plain ViT's decoder."""

    def __init__(self, channels: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(map(_layer, (channels, *widths[:-1]), widths, (2, 2, 2, 1)))

    def forward(self, cues: Tensor) -> list[Tensor]:
        details = []
        for layer in self.layers:
            cues = layer(cues)
            details.append(cues)
        return details
