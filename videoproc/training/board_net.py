"""The network that finds and reads the numbers of a scoreboard."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from videoproc.scenes.scoreboard import CELL_PX, MAX_POINTS, USUAL_HEIGHT_PX
from videoproc.training.board_data import DrawnNumber
from videoproc.training.layers import conv_block


class BoardNet(nn.Module):
    """Maps YUV (n, rows, columns, 3) to cells (n, [is, dx, dy, log height, marked, *values])."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv_block(3, 16, 2, 4), conv_block(16, 32, 2), conv_block(32, 48, 2)
        )
        self.around = conv_block(48, 48)
        wide = nn.Conv2d(48, 48, 3, padding=(1, 3), dilation=(1, 3), bias=False)
        self.beside = nn.Sequential(wide, nn.BatchNorm2d(48), nn.ReLU(inplace=True))
        self.mix, self.head = conv_block(48, 96, size=1), nn.Conv2d(96, 6 + MAX_POINTS, 1)

    def forward(self, patches: Tensor) -> Tensor:
        seen = self.around(self.fine((patches.float().permute(0, 3, 1, 2) - 128) / 64))
        return self.head(self.mix(seen + self.beside(seen)))


def board_loss(net: BoardNet, batch: Sequence[tuple[NDArray, list[DrawnNumber]]]) -> Tensor:
    """Return the loss on patches. The four cells around a number's centre all answer for it."""
    out = net(torch.from_numpy(np.stack([patch for patch, _ in batch]))).permute(0, 2, 3, 1)
    cells, targets = [], []
    for place, (_, numbers) in enumerate(batch):
        for number in numbers:
            x, y = number.x_px / CELL_PX, number.y_px / CELL_PX
            size = np.log(number.height_px / USUAL_HEIGHT_PX)
            for row, column in ((int(y) + i, int(x) + j) for i in (0, 1) for j in (0, 1)):
                if 0 <= row < out.shape[1] and 0 <= column < out.shape[2]:
                    cells.append((place, row, column))
                    targets.append((x - column, y - row, size, number.marked, number.value))
    at, target = tuple(torch.tensor(cells).T), torch.tensor(targets, dtype=torch.float32)
    present = torch.zeros(out.shape[:3])
    present[at] = (1.6 - 1.6 * target[:, :2].abs()).clamp(0, 1).prod(dim=1)
    return (
        20 * functional.binary_cross_entropy_with_logits(out[..., 0], present)
        + 2 * functional.smooth_l1_loss(out[at][:, 1:4], target[:, :3], beta=0.2)
        + functional.binary_cross_entropy_with_logits(out[at][:, 4], target[:, 3])
        + functional.cross_entropy(out[at][:, 5:], target[:, 4].long())
    )
