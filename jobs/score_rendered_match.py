"""Render a three-game match, analyse it, and count the rallies with exact score and players."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

import videoproc
from rendering.encoding import write_video
from rendering.hall import MAIN_CAMERA, Camera, draw_scene, draw_scoreboard
from rendering.rally import Play, Rally
from videoproc.training.scoring import Share

_FPS = 25
_BREAK_S = 3.6
_CROWD = Camera((0, -4, 4.5), (0, 12, 2.6), 2100)
# Each game's final score. The laws are written out here again, to check the product's own.
_GAMES = {21: ((21, 4), (6, 21), (22, 20)), 15: ((3, 15), (15, 5), (20, 21))}


@dataclass(frozen=True, slots=True)
class Point:
    """Players are 0 for A, who begins at the near end, and 1 for B."""

    game: int
    score: tuple[int, int]
    near: int
    server: int
    winner: int


def played_points(points: int, rng: np.random.Generator) -> Iterator[Point]:
    server = 0
    for game, final in enumerate(_GAMES[points], 1):
        last, (a, b) = int(final[1] > final[0]), np.minimum(final, points - 1)
        winners = rng.permutation([0] * a + [1] * b).tolist()
        winners += [1 - last, last] * max(0, min(final) - points + 1)
        winners += [last] * (sum(final) - len(winners))
        score = [0, 0]
        for winner in winners:
            near = game == 2 or (game == 3 and max(score) >= {21: 11, 15: 8}[points])
            yield Point(game, (score[0], score[1]), int(near), server, winner)
            score[winner] += 1
            server = winner


def _rally(point: Point, rng: np.random.Generator) -> Rally:
    """Return a serve, a lift and a smash that lands in or out."""
    end = -1 if point.server == point.near else 1
    court = end * (1 if point.score[point.server] % 2 else -1)
    plays = [
        Play("short_serve", (0.25 * court, 2.1 * end, 1.1), 0.95),
        Play("lift", (-rng.uniform(0.3, 1.6) * court, -1.9 * end, 1.0), rng.uniform(1.3, 1.55)),
        Play("smash", (rng.uniform(-2.2, 2.2), rng.uniform(4.3, 5.4) * end, 2.75), 0.45),
    ]
    wide_m = 2.1 if point.winner == point.server else 3.2
    return Rally(plays, (rng.choice([-1, 1]) * wide_m, -4 * end))


def _images(played: list[Point], rng: np.random.Generator) -> Iterator[NDArray[np.uint8]]:
    for point in played:
        rally = _rally(point, rng)
        for time_s in np.arange(-1, rally.hits_s[-1] + 0.6, 1 / _FPS):
            image = draw_scene(rally, time_s, MAIN_CAMERA, changed_ends=bool(point.near))
            draw_scoreboard(image, point.score[::-1])
            yield image
        yield from [draw_scene(rally, 9, _CROWD)] * round(_BREAK_S * _FPS)


def main(work: Path = Path("work")) -> None:
    work.mkdir(exist_ok=True)
    for points in _GAMES:
        rng, video = np.random.default_rng(points), work / f"match_to_{points}.mp4"
        played = list(played_points(points, rng))
        if not video.exists():
            options = {"preset": "ultrafast", "g": "50"}
            write_video(work / "new.mp4", _images(played, rng), rate=_FPS, options=options).rename(
                video
            )
        found = videoproc.analyze(video, work / f"match_to_{points}", clips="none").rallies
        exact = Share.of(
            (r.game, (r.score_a_before, r.score_b_before), r.near_player, r.server, r.winner)
            == (p.game, p.score, "AB"[p.near], "AB"[p.server], "AB"[p.winner])
            for r, p in zip(found, played, strict=False)
        )
        print(f"Games to {points}: {len(found)} of {len(played)} rallies found; exact {exact}")


if __name__ == "__main__":
    typer.run(main)
