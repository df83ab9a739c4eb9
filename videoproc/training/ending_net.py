"""The network that reads a rally's last flight."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from videoproc.play.endings import flight_features
from videoproc.records.results import END_REASONS
from videoproc.training.ending_data import LabelledFlights

_WIDTH = 64


def _layer(inputs: int, size: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv1d(inputs, _WIDTH, size, stride, size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(_WIDTH), nn.ReLU())


class EndingNet(nn.Module):
    """Maps `flight_features` to logits of side and reason, and (x, y, log error, log speed)."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [_layer(measures, 3), *(_layer(_WIDTH, 3, 2) for _ in range(4))]
        )
        self.refine = nn.ModuleList([_layer(_WIDTH, 3) for _ in range(4)])
        self.head = nn.Sequential(
            nn.Linear(8 * _WIDTH, 128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, 2 * len(END_REASONS) + 4),
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        seen, levels = self.stages[0](features.transpose(1, 2)), []
        for stage, refine in zip(list(self.stages)[1:], self.refine, strict=True):
            seen = stage(seen)
            seen = seen + refine(seen)
            levels.append(seen)
        out = self.head(torch.cat([seen.flatten(1), *(own.amax(2) for own in levels[:2])], dim=1))
        return out[:, :-4], out[:, -4:] * torch.tensor([1.5, 3, 1, 1]) + torch.tensor([0, 0, 0, 3])


def ending_loss(net: EndingNet, batches: list[LabelledFlights]) -> Tensor:
    """Return the loss on some batches of flights, taken as one."""
    logits, values = net(
        torch.from_numpy(np.concatenate([flight_features(b.flights) for b in batches]))
    )
    end, landing_m, speed = (
        torch.from_numpy(np.concatenate([getattr(batch, name) for batch in batches]))
        for name in ("end", "landing_m", "speed_m_per_s")
    )
    landed, timed = landing_m.isfinite().all(dim=1), speed.isfinite()
    miss_m, log_error = (values[landed, :2] - landing_m[landed]).norm(dim=1), values[landed, 2]
    return (
        functional.cross_entropy(logits, end, label_smoothing=0.02)
        + 0.3 * (miss_m * (1 + (-log_error).exp()) + log_error).mean()
        + (values[timed, 3] - speed[timed].log()).abs().mean()
    )
