"""The stroke classifier: a 3D-CNN, a 2D-CNN, and their fusion with position and timing."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from videoproc.play.features import track_features
from videoproc.play.heat_maps import CLIP_CELLS, stroke_clips
from videoproc.records.results import STROKE_TYPES
from videoproc.training.hit_net import type_loss
from videoproc.training.layers import conv_block
from videoproc.training.track_data import LabelledTracks, given_hits

_BATCH = 96
EMBEDDING = 64


def _conv3d(
    inputs: int, outputs: int, size: tuple[int, int, int], padding: tuple[int, int, int]
) -> nn.Sequential:
    conv = nn.Conv3d(inputs, outputs, size, 2, padding, bias=False)
    return nn.Sequential(conv, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    linear = nn.Linear(inputs, outputs, bias=False)
    return nn.Sequential(
        nn.Flatten(), nn.Dropout(dropout), linear, nn.BatchNorm1d(outputs), nn.ReLU()
    )


def cnn3d(channels: int, cells: int) -> nn.Sequential:
    """Return a 3D-CNN for clips of 12 moments, whose side is 8 times `cells`."""
    return nn.Sequential(
        _conv3d(channels, 16, (2, 3, 3), (0, 1, 1)),
        _conv3d(16, 24, (2, 3, 3), (0, 1, 1)),
        _conv3d(24, 48, (3, 3, 3), (0, 1, 1)),
        _dense(48 * cells**2, EMBEDDING, 0.1),
    )


def cnn2d(channels: int, cells: int) -> nn.Sequential:
    blocks = (conv_block(*widths, 2) for widths in ((channels, 16), (16, 32), (32, 48)))
    return nn.Sequential(*blocks, _dense(48 * cells**2, EMBEDDING, 0.1))


def motion_history(clips: Tensor) -> Tensor:
    """Return clips (n, channels, moments, rows, columns) as images in which later is brighter."""
    return (clips * torch.linspace(0.25, 1, clips.shape[2]).view(-1, 1, 1)).amax(dim=2)


class StrokeNet(nn.Module):
    """Maps the output of `stroke_clips` to logits: fused, backhand, the 3D-CNN's, the 2D-CNN's."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.cnn3d, self.cnn2d = cnn3d(4, CLIP_CELLS // 8), cnn2d(4, CLIP_CELLS // 8)
        self.context = nn.Sequential(_dense(measures, 192, 0.1), _dense(192, 128, 0.1))
        self.fusion = nn.Sequential(
            _dense(128 + 2 * EMBEDDING, 128, 0.15), nn.Linear(128, len(STROKE_TYPES) + 1)
        )
        self.alone3d, self.alone2d = (nn.Linear(EMBEDDING, len(STROKE_TYPES)) for _ in range(2))

    def branches(self, volumes: Tensor, context: Tensor) -> list[Tensor]:
        return [self.cnn3d(volumes), self.cnn2d(motion_history(volumes)), self.context(context)]

    def forward(self, volumes: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        seen3d, seen2d, _ = seen = self.branches(volumes, context)
        out = self.fusion(torch.cat(seen, dim=1))
        return out[:, :-1], out[:, -1], self.alone3d(seen3d), self.alone2d(seen2d)


def stroke_loss(
    net: StrokeNet, rallies: Iterator[LabelledTracks], rng: np.random.Generator
) -> Tensor:
    """Return the loss on the strokes of as many rallies as fill a batch."""
    parts: list[tuple[NDArray, ...]] = []
    while sum(len(part[0]) for part in parts) < _BATCH:
        rally = next(rallies)
        if (typed := rally.labels["types"].any(axis=1)).any():
            hits = given_hits(rally, rng.normal(0, 0.7, len(rally.labels)))
            clips = stroke_clips(rally.tracks, track_features(rally.tracks), hits)
            parts.append(
                tuple(
                    own[typed] for own in (*clips, rally.labels["types"], rally.labels["backhand"])
                )
            )
    volumes, context, allowed, backhand = (
        torch.from_numpy(np.concatenate(p)[:_BATCH]) for p in zip(*parts, strict=True)
    )
    fused, backhand_logit, alone3d, alone2d = net(volumes, context)
    hand = functional.binary_cross_entropy_with_logits(
        backhand_logit, backhand.nan_to_num().float(), backhand.isfinite().float()
    )
    return type_loss(fused, allowed) + 0.4 * (
        type_loss(alone3d, allowed) + type_loss(alone2d, allowed) + hand
    )
