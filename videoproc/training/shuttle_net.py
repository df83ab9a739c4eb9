"""The network that tells the shuttle from other moving spots, and its training batches."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from videoproc.models.logits import sigmoid
from videoproc.tracking.spots import PATCH_PX
from videoproc.training.layers import conv_block
from videoproc.training.shuttle_data import STORED_PX, SpotVideo, spot_labels

_REAL, _DRAWN, _FALSE = 64, 24, 168  # patches of each kind in a batch


class ShuttleNet(nn.Module):
    """Maps patches (n, [before, now, after], side, side) to (n, [dx, dy, logit])."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv_block(3, 16, 2, 4),
            conv_block(16, 24, 2),
            conv_block(24, 40, 2),
            nn.Flatten(),
            nn.Linear(40 * (PATCH_PX // 8) ** 2, 64),
            nn.ReLU(),
            nn.Linear(64, 3),
        )

    def forward(self, patches: Tensor) -> Tensor:
        return self.layers((patches.float() - 110) / 50) * torch.tensor([4.0, 4.0, 1.0])


def score_video(net: ShuttleNet, video: SpotVideo) -> NDArray[np.float32]:
    """Return the network's output (frames, spots, [dx, dy, logit]) for a whole video."""
    middle = slice((STORED_PX - PATCH_PX) // 2, (STORED_PX + PATCH_PX) // 2)
    patches = torch.from_numpy(video.patches[..., middle, middle].copy())
    with torch.no_grad():
        out = torch.cat([net(part) for part in patches.flatten(0, 1).split(256)])
    return out.reshape(*patches.shape[:2], 3).numpy()


def _uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def _draw_shuttles(patches: Tensor) -> tuple[Tensor, Tensor]:
    """Return the patches with a motion-blurred shuttle flying through, and where it is."""
    n = len(patches)
    place = torch.view_as_complex(_uniform(-4, 4, n, 2))
    heading = torch.polar(torch.ones(n), _uniform(0, 2 * np.pi, n))
    step_px = _uniform(0.7, 4.2, n, 1, 1, 1).exp()
    smear = step_px * _uniform(0.03, 0.25, n, 1, 1, 1) + _uniform(0.3, 2, n, 1, 1, 1)
    radius = _uniform(1.3, 3.4, n, 1, 1, 1)
    axis = torch.arange(STORED_PX) - (STORED_PX - 1) / 2
    local = (axis + 1j * axis[:, None] - place.view(n, 1, 1, 1)) / heading.view(n, 1, 1, 1)
    along = local.real - torch.tensor([-2.0, 0, 2]).view(3, 1, 1) * step_px
    taper = 1 - 0.3 * (along / (smear + radius)).clamp(-1, 1)
    distance = torch.hypot((along.abs() - smear).relu(), local.imag)
    cover = torch.sigmoid(1.8 * (radius * taper - distance)) * (
        2.5 * radius / (radius + smear)
    ).clamp(0.3, 1)
    return torch.lerp(patches, _uniform(160, 240, n, 1, 1, 1), cover), torch.view_as_real(place)


def _augment(patches: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
    """Turn, scale, move, blur and relight stored patches, and cut them to the network's size."""
    n = len(patches)
    angle, scale = 0.35 * torch.randn(n), _uniform(-0.3, 0.25, n, 1, 1).exp()
    axes = (
        torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(n, 2, 2) * scale
    )
    axes = axes * torch.where(torch.rand(n, 1, 2) < torch.tensor([0.5, 0.2]), -1, 1)
    shift = _uniform(-2.5, 2.5, n, 2, 1)
    matrix = torch.cat([axes * PATCH_PX, 2 * shift], 2) / STORED_PX
    grid = functional.affine_grid(matrix, [n, 3, PATCH_PX, PATCH_PX], align_corners=False)
    out = functional.grid_sample(patches, grid, padding_mode="border", align_corners=False)
    soft = functional.avg_pool2d(out, 3, 1, 1, count_include_pad=False)
    out = torch.lerp(out, soft, _uniform(-0.8, 1, n, 1, 1, 1) * (torch.rand(n, 1, 1, 1) < 0.6))
    out = torch.where(torch.rand(n, 1, 1, 1) < 0.3, out.flip(1), out)
    out = (out - 110) * _uniform(0.65, 1.25, n, 1, 1, 1) + _uniform(85, 135, n, 1, 1, 1)
    return out.clamp(10, 245), torch.linalg.solve(axes, offsets[..., None] - shift)[..., 0]


def shuttle_loss(
    net: ShuttleNet, videos: list[SpotVideo], paths: list[NDArray], scores: list[NDArray]
) -> Callable[[np.random.Generator], Tensor]:
    """Return a batch loss that dwells on the spots which `scores` got most wrong."""
    labels = [spot_labels(video, path) for video, path in zip(videos, paths, strict=True)]
    true, false, offsets = (np.concatenate(part) for part in zip(*labels, strict=True))
    belief = sigmoid(np.concatenate(scores)[..., 2].astype(float))
    stored = [frame for video in videos for frame in np.asarray(video.patches)]
    odds = [
        np.cumsum(weight)
        for weight in (true * (1.4 - belief), false, false * (0.012 + belief.clip(0, 0.5)))
    ]

    def loss(rng: np.random.Generator) -> Tensor:
        picks = [
            np.searchsorted(o, rng.random(n) * o[-1])
            for o, n in zip(odds, (_REAL, _DRAWN, _FALSE), strict=True)
        ]
        frame, spot = np.divmod(np.concatenate(picks), true.shape[1])
        patches = torch.from_numpy(
            np.stack([stored[f][s] for f, s in zip(frame, spot, strict=True)])
        ).float()
        places = torch.from_numpy(np.nan_to_num(offsets[frame, spot])).float()
        shuttles = _REAL + _DRAWN
        patches[_REAL:shuttles], places[_REAL:shuttles] = _draw_shuttles(patches[_REAL:shuttles])
        patches, places = _augment(patches, places)
        out = net(patches.contiguous(memory_format=torch.channels_last))
        target = (torch.arange(len(out)) < shuttles).float()
        miss = functional.smooth_l1_loss(out[:shuttles, :2], places[:shuttles])
        return functional.binary_cross_entropy_with_logits(out[:, 2], target) + 0.08 * miss

    return loss
