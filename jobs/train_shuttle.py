"""Train the shuttle network: on labelled clips first, then also on its own paths elsewhere."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from videoproc.models.store import SHIPPED
from videoproc.tracking.spots import PATCH_PX
from videoproc.training.exporting import export
from videoproc.training.fitting import fit
from videoproc.training.layers import channels_last
from videoproc.training.scoring import shuttle_counts
from videoproc.training.shuttle_data import shuttle_labels, spot_video, traced
from videoproc.training.shuttle_net import ShuttleNet, score_video, shuttle_loss
from videoproc.training.sources import training_videos

_ROUND_SHARES = (0.1, 0.15, 0.25, 0.5)
_LABELLED_ROUNDS = 2


def main(
    data: Path,
    out: Path = SHIPPED,
    work: Path = Path("work"),
    steps: int = 16_000,
    hold_out: Annotated[str, typer.Option(help="Groups to score on until the last round.")] = "",
) -> None:
    labels = shuttle_labels(data / "rallies/shuttle.csv")
    cut = (spot_video(s, labels.get(s.path.name), work / "spots") for s in training_videos(data))
    videos = [video for video in cut if video]
    torch.manual_seed(0)
    net = channels_last(ShuttleNet())
    scores = [np.zeros((*video.patches.shape[:2], 3), np.float32) for video in videos]
    for number, share in enumerate(_ROUND_SHARES):
        held = hold_out.split(",") if number + 1 < len(_ROUND_SHARES) else []
        lessons = [
            (video, traced(video, score) if video.labelled_px is None else video.labelled_px, score)
            for video, score in zip(videos, scores, strict=True)
            if video.source.group not in held
            and (video.labelled_px is not None or number >= _LABELLED_ROUNDS)
        ]
        lessons = [lesson for lesson in lessons if np.isfinite(lesson[1]).any()]
        loss = shuttle_loss(net, *map(list, zip(*lessons, strict=True)))
        fit(net, loss, round(share * steps), work / f"shuttle{number}.pt", rate=3e-3)
        scores = [score_video(net, video) for video in videos]
        checked = [
            shuttle_counts(traced(video, score), video.labelled_px)
            for video, score in zip(videos, scores, strict=True)
            if video.source.group in held and video.labelled_px is not None
        ]
        if checked:
            print(f"held out: {sum(checked[1:], checked[0])}", flush=True)
        example = torch.zeros(2, 3, PATCH_PX, PATCH_PX, dtype=torch.uint8)
        export(net, [example], (0,), out, "shuttle", steps=steps)


if __name__ == "__main__":
    typer.run(main)
