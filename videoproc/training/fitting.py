"""The training loop and the export that every network shares."""

import logging
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from videoproc.models.store import describe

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


def as_onnx(net: nn.Module, example: Sequence[Tensor], free_axes: Sequence[int]) -> bytes:
    """Return a network whose inputs may have any size along `free_axes`."""
    shapes = [dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC) for _ in example]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # within torch itself
        program = torch.onnx.export(
            net.eval(), tuple(example), dynamic_shapes=shapes, verbose=False
        )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the paths of the machine that trained it
    return program.model_proto.SerializeToString()


def export(
    net: nn.Module,
    example: Sequence[Tensor],
    free_axes: Sequence[int],
    folder: Path,
    name: str,
    **facts: object,
) -> None:
    """Put a network into a model folder."""
    describe(folder, name, "onnx", **facts)
    (folder / f"{name}.onnx").write_bytes(as_onnx(net, example, free_axes))


def channels_last(net: Any) -> Any:
    """Return a network in the layout in which its convolutions are quickest on a CPU."""
    return net.to(memory_format=torch.channels_last)


def conv_block(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    """Return a 2D convolution with batch normalisation and ReLU."""
    conv = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
