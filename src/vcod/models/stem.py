"""A small convolutional path that shows the decoder what 14-pixel patches hide: edges and motion."""

from torch import Tensor, nn

from vcod.models.decoder import FINE_WIDTH, Details


def _layer(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class DetailStem(nn.Module):
    """Takes cues at eight cells to a patch, and gives features at four cells and at one."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.fine = _layer(channels, FINE_WIDTH, 2)
        self.coarse = nn.Sequential(
            _layer(FINE_WIDTH, 32, 2), _layer(32, 48, 2), _layer(48, 48, 1), nn.Conv2d(48, width, 1)
        )

    def forward(self, cues: Tensor) -> Details:
        fine = self.fine(cues)
        return Details(fine, self.coarse(fine))
