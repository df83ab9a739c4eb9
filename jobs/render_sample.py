"""Render the sample broadcast and its true labels: three rallies, cuts, a pan and a replay."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

from rendering.encoding import SOUND_RATE_HZ, write_video
from rendering.hall import MAIN_CAMERA, Camera, draw_scene, draw_scoreboard
from rendering.rally import Play, Rally

NAME = "rendered_broadcast.mp4"
_FPS = 30
_X264 = {"crf": "24", "preset": "fast", "g": "60", "sc_threshold": "0"}

_FIRST = [
    Play("short_serve", (0.25, -2.1, 1.1), 0.95),
    Play("lift", (-0.6, 1.9, 1.0), 1.5),
    Play("clear", (1.7, -5.7, 2.6), 1.45),
    Play("drop", (-1.6, 5.7, 2.6), 0.95),
    Play("net_shot", (-1.3, -1.3, 0.8), 0.95),
    Play("lift", (-1.4, 0.8, 0.8), 1.4),
    Play("smash", (-1.5, -5.0, 2.75), 0.45),
]
_SECOND = [
    Play("long_serve", (-0.3, -2.5, 0.9), 1.9),
    Play("clear", (1.0, 6.0, 2.55), 1.45),
    Play("smash", (-1.7, -5.3, 2.75), 0.45),
    Play("block", (-1.9, 3.4, 0.8), 0.9),
    Play("lift", (-1.2, -1.4, 0.7), 1.45),
    Play("drop", (1.6, 5.6, 2.6), 0.95),
    Play("net_shot", (1.4, -1.3, 0.8), 0.95),
    Play("net_shot", (1.3, 0.8, 0.95), 0.9),
    Play("lift", (1.2, -0.7, 0.8), 1.4),
    Play("smash", (1.5, 5.0, 2.75), 0.45),
]
_THIRD = [
    Play("short_serve", (0.25, 2.1, 1.1), 0.95),
    Play("net_shot", (-0.6, -1.8, 1.05), 0.95),
    Play("lift", (-1.0, 0.9, 0.8), 1.5),
    Play("drop", (1.6, -5.7, 2.6), 1.15),
]


def _main_camera(_: float) -> Camera:
    return MAIN_CAMERA


def _pan(share: float) -> Camera:
    return Camera((0, -4, 4.5), (8 * share - 4, 12, 2.6), 2100)


@dataclass(frozen=True, slots=True)
class Take:
    """One shot: a span of a rally through a camera, which may move as the shot goes by."""

    kind: str
    rally: Rally
    span_s: tuple[float, float]
    camera: Callable[[float], Camera]
    score: tuple[int, int]
    speed: float = 1.0

    @property
    def times_s(self) -> NDArray[np.float64]:
        return np.arange(*self.span_s, self.speed / _FPS)


def _live(rally: Rally, score: tuple[int, int]) -> Take:
    return Take("live", rally, (-1.5, rally.hits_s[-1] + 1.5), _main_camera, score)


def _close_up(rally: Rally, side: int, score: tuple[int, int]) -> Take:
    end_s = rally.hits_s[-1]
    x, y, _ = rally.players[side].pose(end_s + 2)[0][0]
    return Take(
        "cutaway",
        rally,
        (end_s + 1.5, end_s + 5),
        lambda share: Camera((x + 1.2, y - 2.8, 1.5), (x, y, 1.3), 1700 + 200 * share),
        score,
    )


def takes() -> list[Take]:
    first, second, third = (
        Rally(_FIRST, (2.2, 3.8)),
        Rally(_SECOND, (-2.2, -4.0)),
        Rally(_THIRD, (-1.9, 1.3)),
    )
    return [
        Take("cutaway", first, (-6, -2), _pan, (0, 0)),
        _live(first, (0, 0)),
        _close_up(first, 1, (0, 1)),
        _live(second, (0, 1)),
        _close_up(second, 0, (1, 1)),
        Take(
            "replay",
            second,
            (second.hits_s[-1] - 2.4, second.hits_s[-1]),
            _main_camera,
            (1, 1),
            0.4,
        ),
        Take("cutaway", third, (-6, -2.5), lambda share: _pan(1 - share), (1, 1)),
        _live(third, (1, 1)),
    ]


def _sound(hits_s: list[float], length_s: float) -> NDArray[np.float64]:
    """Return a murmur, with a crack at each hit."""
    rng = np.random.default_rng(0)
    samples = np.convolve(
        rng.normal(0, 0.002, round(length_s * SOUND_RATE_HZ)), np.ones(24), "same"
    )
    for hit_s in hits_s:
        samples[round(hit_s * SOUND_RATE_HZ) :][:2000] += rng.normal(0, 0.25, 2000) * np.exp(
            -np.arange(2000) / 300
        )
    return samples


def _images(take: Take) -> Iterator[NDArray[np.uint8]]:
    for place, time_s in enumerate(take.times_s):
        image = draw_scene(take.rally, time_s, take.camera(place / len(take.times_s)))
        if take.kind != "replay":
            draw_scoreboard(image, take.score)
        yield image


def main(out: Path = Path("sample_videos")) -> None:
    shown = takes()
    strokes: list[tuple] = [("video", "rally", "stroke", "frame", "time_s", "side", "type")]
    timeline: list[tuple] = [("first_frame", "start_s", "end_s", "kind")]
    count = rallies = 0
    for take in shown:
        start_s, end_s = count / _FPS, (count + len(take.times_s)) / _FPS
        timeline.append((count, round(start_s, 3), round(end_s, 3), take.kind))
        count += len(take.times_s)
        if take.kind == "live":
            rallies += 1
            for number, play in enumerate(take.rally.plays):
                time_s = round(start_s + take.rally.hits_s[number] - take.span_s[0], 3)
                side = "far" if play.contact_m[1] > 0 else "near"
                strokes.append(
                    (NAME, rallies, number + 1, round(time_s * _FPS), time_s, side, play.type)
                )

    out.mkdir(parents=True, exist_ok=True)
    images = (image for take in shown for image in _images(take))
    sound = _sound([row[4] for row in strokes[1:]], count / _FPS)
    write_video(out / NAME, images, rate=_FPS, options=_X264, sound=sound)
    for name, rows in (("strokes.csv", strokes), ("timeline.csv", timeline)):
        with (out / name).open("w", encoding="utf-8", newline="") as table:
            csv.writer(table, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    typer.run(main)
