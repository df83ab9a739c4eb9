"""Train the scoreboard network on boards drawn in the fonts of a folder."""

from pathlib import Path

import cv2
import numpy as np
import torch
import typer

from videoproc.media.pictures import read_still, to_bgr
from videoproc.models.store import SHIPPED
from videoproc.training.board_data import PATCH_SIZE, board_patch, load_font, with_open_four
from videoproc.training.board_net import BoardNet, board_loss
from videoproc.training.exporting import export
from videoproc.training.fitting import fit
from videoproc.training.layers import channels_last
from videoproc.training.sources import is_test_still

_BATCH = 24


def main(
    data: Path, fonts: Path, out: Path = SHIPPED, work: Path = Path("work"), steps: int = 7000
) -> None:
    faces = [load_font(path) for path in sorted(fonts.rglob("*.[ot]tf"))]
    faces += [with_open_four(face, 0.3 + 0.1 * (n % 3)) for n, face in enumerate(faces)]
    stills = [path for path in sorted(data.glob("stills/*/b*.jpg")) if not is_test_still(path)]
    pictures = [cv2.cvtColor(to_bgr(read_still(path)), cv2.COLOR_BGR2YUV) for path in stills]
    torch.manual_seed(0)
    net = channels_last(BoardNet())

    def loss(rng: np.random.Generator) -> torch.Tensor:
        return board_loss(net, [board_patch(faces, pictures, rng) for _ in range(_BATCH)])

    fit(net, loss, steps, work / "board.pt")
    example = torch.zeros((2, *PATCH_SIZE, 3), dtype=torch.uint8)
    export(net, [example], (0, 1, 2), out, "board", steps=steps)


if __name__ == "__main__":
    typer.run(main)
