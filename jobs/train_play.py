"""Train the hit network or the stroke network, on the tracks and on our own tracks of the clips."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
import typer

from videoproc.models.store import SHIPPED, Models
from videoproc.play.clips import stroke_clips
from videoproc.play.features import track_features
from videoproc.records.results import STROKE_TYPES
from videoproc.training.fitting import export, fit
from videoproc.training.hit_net import HitNet, hit_loss
from videoproc.training.own_tracks import tracked_clips
from videoproc.training.stroke_net import StrokeNet, stroke_loss
from videoproc.training.track_data import given_hits, load_rallies
from videoproc.training.track_noise import not_play, varied

_IDLE_SHARE = 0.07


def main(
    model: Literal["hits", "strokes"],
    data: Path,
    out: Path = SHIPPED,
    work: Path = Path("work"),
    steps: int = 8000,
    clip_share: Annotated[
        float, typer.Option(help="Share of rallies taken from the clips.")
    ] = 0.05,
    hold_out: Annotated[str, typer.Option(help="Matches and venue groups to leave out.")] = "",
) -> None:
    held = hold_out.split(",")
    rallies = [
        r
        for r in load_rallies(data, "train")
        if r.group not in held and (r.complete or model == "strokes")
    ]
    clips = (
        [r for r in tracked_clips(data / "rallies", Models(out)) if r.group not in held]
        if clip_share
        else []
    )

    def takes(rng: np.random.Generator, idle_share: float) -> Iterator:
        while True:
            ours = rng.random() < clip_share
            pool = clips if ours else rallies
            rally = pool[rng.integers(len(pool))]
            yield (
                not_play(rally, rng) if rng.random() < idle_share else varied(rally, rng, ours=ours)
            )

    torch.manual_seed(0)
    sample = max(rallies, key=lambda rally: len(rally.labels))
    features = track_features(sample.tracks)
    checkpoint = work / f"{model}.pt"
    if model == "hits":
        example = [torch.from_numpy(features.flat())]
        hit_net = HitNet(example[0].shape[1]).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        fit(
            hit_net,
            lambda rng: hit_loss(hit_net, takes(rng, _IDLE_SHARE)),
            steps,
            checkpoint,
            decay=0.15,
        )
        export(hit_net, example, (0,), out, model, types=STROKE_TYPES, steps=steps)
    else:
        example = [
            *map(torch.from_numpy, stroke_clips(sample.tracks, features, given_hits(sample)))
        ]
        net = StrokeNet(example[1].shape[1])
        fit(
            net,
            lambda rng: stroke_loss(net, takes(rng, 0), rng),
            steps,
            checkpoint,
            rate=3e-3,
            decay=0.15,
        )
        export(net, example, (0,), out, model, types=STROKE_TYPES, steps=steps)


if __name__ == "__main__":
    typer.run(main)
