"""Small convolutional paths that show the decoder what 14-pixel patches hide: edges and motion."""

from torch import Tensor, nn

from vcod.models.layers import zeroed
from vcod.models.oscnet.decoder import FINE_WIDTH, MIDDLE_WIDTH, Details


def _layer(inputs: int, outputs: int, stride: int, kernel: int = 3) -> nn.Sequential:
    # No batch norm: an update must not depend on how a batch is split between processes.
    convolution = nn.Conv2d(inputs, outputs, kernel, stride=stride, padding=1)
    nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
    return nn.Sequential(convolution, nn.ReLU())


class DetailStem(nn.Module):
    """Takes cues at eight cells to a patch, and gives features at four cells, at two and at one."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.fine = _layer(channels, FINE_WIDTH, 2)
        self.coarse = nn.Sequential(
            _layer(FINE_WIDTH, 32, 2), _layer(32, 48, 2), _layer(48, 48, 1), nn.Conv2d(48, width, 1)
        )
        self.middle = nn.Sequential(
            _layer(channels, MIDDLE_WIDTH, 4, 6), _layer(MIDDLE_WIDTH, MIDDLE_WIDTH, 1)
        )
        self.middle_to_coarse = zeroed(nn.Conv2d(MIDDLE_WIDTH, width, 2, stride=2))

    def forward(self, cues: Tensor) -> Details:
        fine, middle = self.fine(cues), self.middle(cues)
        return Details(fine, middle, self.coarse(fine) + self.middle_to_coarse(middle))
