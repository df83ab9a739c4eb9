"""What the convolutional networks are built from."""

from typing import Any

import torch
from torch import nn


def channels_last(net: Any) -> Any:
    """Return a network in the layout in which its convolutions are quickest on a CPU."""
    return net.to(memory_format=torch.channels_last)


def conv_block(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    """Return a 2D convolution with batch normalisation and ReLU."""
    conv = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
