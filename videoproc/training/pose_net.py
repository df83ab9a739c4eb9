"""The pose network: joint heat maps and part affinity fields, in the manner of OpenPose."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from videoproc.records.skeleton import JOINTS, LIMBS
from videoproc.training.layers import conv_block


class PoseNet(nn.Module):
    """Maps YUV crops (n, height, width, 3), sides a multiple of 16, to maps a quarter the size."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv_block(3, 16, 2, 4), conv_block(16, 32, 2), conv_block(32, 32)
        )
        self.middle = nn.Sequential(conv_block(32, 48, 2), conv_block(48, 48))
        self.coarse = conv_block(48, 80, 2)
        self.context = nn.Sequential(conv_block(80, 80), conv_block(80, 80))
        self.to_middle, self.merge_middle = conv_block(80, 48, size=1), conv_block(48, 48)
        self.to_fine, self.merge_fine = conv_block(48, 32, size=1), conv_block(32, 32)
        self.heat = nn.Conv2d(32, len(JOINTS), 1)
        self.fields = nn.Conv2d(32, 2 * len(LIMBS), 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4.5)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Return the heat maps, as logits, and the fields."""
        fine = self.fine((crops.float().permute(0, 3, 1, 2) - 128) / 64)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        coarse = coarse + self.context(coarse)
        middle = self.merge_middle(
            middle + functional.interpolate(self.to_middle(coarse), scale_factor=2.0)
        )
        fine = self.merge_fine(
            fine + functional.interpolate(self.to_fine(middle), scale_factor=2.0)
        )
        return self.heat(fine), self.fields(fine)


def pose_loss(net: PoseNet, batch: list) -> Tensor:
    """Return the loss on one batch of `pose_data.pose_batch`."""
    crops, heat, heat_weight, fields, field_weight = map(torch.from_numpy, batch)
    heat_logits, field_guess = net(crops)
    heat_loss = functional.binary_cross_entropy_with_logits(heat_logits, heat, heat_weight)
    return 100 * heat_loss + 25 * ((field_guess - fields) ** 2 * field_weight).mean()
