"""The training loop that every network shares."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

_REPORT_STEPS = 200


def _orthogonal(update: Tensor) -> Tensor:
    """Even out a weight update's singular values, by Newton-Schulz iteration."""
    matrix = update.flatten(1)
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-9)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    return (x.T if tall else x).reshape(update.shape) * (0.2 * max(matrix.shape) ** 0.5)


class _Muon(torch.optim.Optimizer):
    """Muon for convolutions, in float32; torch's own takes only matrices, and works in bfloat16."""

    def __init__(self, weights: list[nn.Parameter], rate: float, decay: float) -> None:
        super().__init__(weights, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.07)
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.sub_(_orthogonal(weight.grad.lerp(momentum, 0.93)), alpha=group["lr"])


def fit(
    net: nn.Module,
    batch_loss: Callable[[np.random.Generator], Tensor],
    steps: int,
    checkpoint: Path | None = None,
    *,
    rate: float = 4e-3,
    decay: float = 0.05,
) -> None:
    """Train a network in place. With a checkpoint it reports, and resumes if interrupted."""
    torch.set_flush_denormal(True)
    weights = [p for p in net.parameters() if p.requires_grad]
    optimisers = [
        _Muon([p for p in weights if p.ndim > 1], rate, decay),
        torch.optim.Adam([p for p in weights if p.ndim == 1], rate),
    ]
    parts: list[nn.Module | torch.optim.Optimizer] = [net, *optimisers]
    done = 0
    if checkpoint and checkpoint.exists():
        done, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    net.train()
    losses, began = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        loss = batch_loss(np.random.default_rng(step))
        net.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 60, 1, (1.005 - step / steps) / 0.7)
            optimiser.step()
        losses.append(loss.item())
        if checkpoint and (step % _REPORT_STEPS == 0 or step == steps):
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            partial = checkpoint.with_suffix(".partial")
            torch.save((step, [part.state_dict() for part in parts]), partial)
            partial.replace(checkpoint)
            print(
                f"{step}/{steps} loss {np.mean(losses):.4f} {time.monotonic() - began:.0f} s",
                flush=True,
            )
            losses = []
    net.eval()
