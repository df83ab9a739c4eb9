"""From a torch network to an ONNX file."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from videoproc.models.store import describe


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
