"""Train the hit or stroke network: on the tracks, then briefly on our tracks of the clips too."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
import typer

from videoproc.models.store import SHIPPED, Models
from videoproc.play.features import track_features
from videoproc.play.heat_maps import stroke_clips
from videoproc.records.results import STROKE_TYPES
from videoproc.training.exporting import export
from videoproc.training.fitting import fit
from videoproc.training.hit_net import HitNet, hit_loss
from videoproc.training.layers import channels_last
from videoproc.training.own_tracks import tracked_clips
from videoproc.training.stroke_net import StrokeNet, stroke_loss
from videoproc.training.track_data import LabelledTracks, given_hits, load_rallies, type_follows
from videoproc.training.track_noise import not_play, varied

_IDLE_SHARE = 0.07
_CLIP_SHARE = 0.12
_DECAY = 0.15


def _takes(
    rallies: list[LabelledTracks],
    clips: list[LabelledTracks],
    idle_share: float,
    rng: np.random.Generator,
) -> Iterator[LabelledTracks]:
    while True:
        ours = bool(clips) and rng.random() < _CLIP_SHARE
        pool = clips if ours else rallies
        rally = pool[rng.integers(len(pool))]
        yield not_play(rally, rng) if rng.random() < idle_share else varied(rally, rng, ours=ours)


def main(
    model: Literal["hits", "strokes"],
    data: Path,
    out: Path = SHIPPED,
    work: Path = Path("work"),
    steps: int = 7000,
    finish_steps: int = 700,
    hold_out: Annotated[str, typer.Option(help="Matches and venue groups to leave out.")] = "",
) -> None:
    held = hold_out.split(",")
    rallies = [
        r
        for r in load_rallies(data, "train")
        if r.group not in held and (r.complete or model == "strokes")
    ]
    torch.manual_seed(0)
    sample = max(rallies, key=lambda rally: len(rally.labels))
    features = track_features(sample.tracks)
    net: HitNet | StrokeNet
    if model == "hits":
        example = [torch.from_numpy(features.flat())]
        net = channels_last(HitNet(example[0].shape[1]))
    else:
        example = [
            *map(torch.from_numpy, stroke_clips(sample.tracks, features, given_hits(sample)))
        ]
        net = StrokeNet(example[1].shape[1])

    clips: list[LabelledTracks] = []

    def loss(rng: np.random.Generator) -> torch.Tensor:
        if isinstance(net, HitNet):
            return hit_loss(net, _takes(rallies, clips, _IDLE_SHARE, rng))
        return stroke_loss(net, _takes(rallies, clips, 0, rng), rng)

    fit(
        net, loss, steps, work / f"{model}.pt", rate=4e-3 if model == "hits" else 3e-3, decay=_DECAY
    )
    if finish_steps:
        clips += [
            clip for clip in tracked_clips(data / "rallies", Models(out)) if clip.group not in held
        ]
        fit(net, loss, finish_steps, work / f"{model}_finish.pt", rate=1e-3, decay=_DECAY)
    facts = {"follows": type_follows(rallies)} if model == "strokes" else {}
    export(net, example, (0,), out, model, types=STROKE_TYPES, steps=steps + finish_steps, **facts)


if __name__ == "__main__":
    typer.run(main)
