"""Score how rallies end: the winner from pixels, and the reason and landing from given tracks."""

import tempfile
from pathlib import Path

import numpy as np
import typer

import videoproc
from videoproc.models.store import Models
from videoproc.play.endings import read_endings, with_opinion
from videoproc.play.last_stroke import end_beliefs
from videoproc.records.results import END_REASONS
from videoproc.training.ending_data import real_endings
from videoproc.training.scoring import Share
from videoproc.training.sources import read_rows
from videoproc.training.track_data import given_hits, load_rallies


def winners(clips: list[dict[str, str]], analysis: videoproc.Analysis) -> tuple[Share, Share]:
    """Return for how many clips of one rally a winner is given, and how many of those are right."""
    found = {rally.video: rally.winner_side for rally in analysis.rallies}
    given = [clip for clip in clips if found.get(clip["video"])]
    return Share(len(given), len(clips)), Share.of(
        found[c["video"]] == c["winner_side"] for c in given
    )


def main(data: Path, split: str = "test") -> None:
    clips = [
        c for c in read_rows(data / "rallies/clips.csv") if c["split"] == split and c["winner_side"]
    ]
    with tempfile.TemporaryDirectory() as out:
        analysis = videoproc.analyze(
            [data / "rallies" / c["video"] for c in clips], out, clips="none"
        )
    print("Winner, from pixels: given {}, right {}".format(*winners(clips, analysis)))

    real, ended = real_endings(data, load_rallies(data, split))
    endings = read_endings(real.flights, np.zeros(len(real.end), bool), Models())
    reasons = []
    for ending, rally, side in zip(endings, ended, real.flights.side, strict=True):
        opinion = end_beliefs(rally.tracks, given_hits(rally), Models())
        reasons.append(with_opinion(ending, side, opinion).beliefs[side].argmax())
    misses_m = np.linalg.norm([own.landing_m for own in endings] - real.landing_m, axis=1)
    print(
        f"End reason, from given tracks: {Share.of(np.equal(reasons, real.end % len(END_REASONS)))}"
    )
    print(
        f"Median landing error: {np.nanmedian(misses_m):.2f} m over {np.isfinite(misses_m).sum()}"
    )


if __name__ == "__main__":
    typer.run(main)
