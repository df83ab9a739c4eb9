"""The temporal network that finds hits, and its training batches."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from videoproc.play.features import track_features
from videoproc.records.results import STROKE_TYPES
from videoproc.training.track_data import LabelledTracks

_WIDTH = 96
_BATCH_STEPS = 4096
_BREAK_STEPS = 24
_HIT_SPREAD_STEPS = 1.5


def _conv(inputs: int, size: int, dilation: int = 1) -> nn.Sequential:
    # Two-dimensional, because torch and ONNX Runtime are both much faster at those on a CPU.
    conv = nn.Conv2d(
        inputs, _WIDTH, (1, size), padding=(0, size // 2 * dilation), dilation=dilation, bias=False
    )
    return nn.Sequential(conv, nn.BatchNorm2d(_WIDTH), nn.ReLU(inplace=True))


class HitNet(nn.Module):
    """Maps features (steps, measures) to logits for each side's hit and for the stroke's type."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.entry = _conv(measures, 1)
        self.blocks = nn.ModuleList(
            _conv(_WIDTH, 3, dilation) for dilation in (1, 2, 4, 8, 16, 27, 6, 3, 1)
        )
        self.heads = nn.Linear(_WIDTH, 2 + len(STROKE_TYPES))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        state = self.entry(features[None, None].permute(0, 3, 1, 2))
        for block in self.blocks:
            state = state + block(state)
        out = self.heads(state[0, :, 0].T / 3)
        return out[:, :2] - 4, out[:, 2:]


def type_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Return the smoothed cross entropy where any of the allowed types is right."""
    logs = logits.log_softmax(dim=1)
    return -0.96 * logs.masked_fill(~allowed, -1e4).logsumexp(dim=1).mean() - 0.04 * logs.mean()


def hit_loss(net: HitNet, rallies: Iterator[LabelledTracks]) -> Tensor:
    """Return the loss on as many rallies, laid end to end, as fill a batch."""
    parts, own_labels, steps = [], [], 0
    while steps < _BATCH_STEPS:
        rally = next(rallies)
        labels = rally.labels.copy()
        labels["step"] += steps
        own_labels.append(labels)
        parts.append(np.pad(track_features(rally.tracks).flat(), ((0, _BREAK_STEPS), (0, 0))))
        steps += len(parts[-1])
    labels = np.concatenate(own_labels)
    labels = labels[labels["step"] < _BATCH_STEPS - 3]
    around = (
        np.rint(labels["step"][:, None] + np.arange(-4, 5)).astype(int).clip(0, _BATCH_STEPS - 1)
    )
    bump = np.exp(-0.5 * ((around - labels["step"][:, None]) / _HIT_SPREAD_STEPS) ** 2)
    target = np.zeros((_BATCH_STEPS, 2), np.float32)
    np.add.at(target, (around, labels["side"][:, None]), bump / bump.sum(axis=1, keepdims=True))

    hit_logits, type_logits = net(torch.from_numpy(np.concatenate(parts)[:_BATCH_STEPS]))
    typed = labels["types"].any(axis=1)
    contact = around[typed, 2:-2]
    allowed = torch.from_numpy(labels["types"][typed].repeat(contact.shape[1], axis=0))
    found = functional.binary_cross_entropy_with_logits(hit_logits, torch.from_numpy(target))
    return 60 * found + 0.5 * type_loss(type_logits[contact.ravel()], allowed)
