"""Print every ratio of docs/speed.md, for a stitched broadcast and a folder of rally clips.

PySceneDetect brings its own OpenCV, so install it in another environment and name its command.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Annotated

import av
import typer

import videoproc
from benchmarking.floors import encoder_s, stage_lines
from benchmarking.inputs import joined_copies, nonstop_play, short_clips
from benchmarking.timing import Cost, measure
from rendering.encoding import images_of, write_video
from videoproc.training.scoring import Counts
from videoproc.training.sources import read_rows

_VIDEOPROC = (sys.executable, "-m", "videoproc")
_CUT_SLACK_S = 0.05


class Bench:
    """Each method measures one part, always into a new folder."""

    def __init__(self, video: Path, clip: Path, peer: str, repeats: int, work: Path) -> None:
        self._video, self._clip, self._peer, self._repeats, self._work = (
            video,
            clip,
            peer,
            repeats,
            work,
        )
        self._out = work / "out"

    def _ours(self, *words: object, cold: bool = True) -> Cost:
        if cold:
            shutil.rmtree(self._out, ignore_errors=True)
        return measure([*_VIDEOPROC, *words, "-o", self._out])

    def _bare(self, video: Path, *words: object, cold: bool = True) -> Cost:
        return self._ours("analyze", video, "--clips", "none", *words, cold=cold)

    def _theirs(self, video: Path, *words: object) -> Cost:
        return measure([self._peer, "-q", "-i", video, "detect-adaptive", *words])

    def ratio(self, video: Path | None = None) -> None:
        video = video or self._video
        pairs = [(self._bare(video), self._theirs(video)) for _ in range(self._repeats)]
        ratios = sorted(ours.wall_s / theirs.wall_s for ours, theirs in pairs)
        print(f"{video.name}: analyze --clips none {pairs[-1][0]}; scenedetect {pairs[-1][1]}")
        print(f"  ratio {median(ratios):.2f} (from {ratios[0]:.2f} to {ratios[-1]:.2f})")

    def commands(self) -> None:
        cuts = self._work / "cuts.csv"
        peer = self._theirs(self._video, "list-scenes", "--skip-cuts", "-q", "-f", cuts)
        for words in (["analyze"], ["shots"]):
            ours = self._ours(*words, self._video)
            print(f"{words[0]}: {ours}; ratio {ours.wall_s / peer.wall_s:.2f}")
        true_s = [
            float(row["start_s"]) for row in read_rows(self._video.with_name("timeline.csv"))
        ][1:]
        tables = {
            "ours": (self._out / self._video.name / "shots.csv", "start_s"),
            "scenedetect": (cuts, "Start Time (seconds)"),
        }
        for name, (table, column) in tables.items():
            found_s = [float(row[column]) for row in read_rows(table)][1:]
            right = sum(
                any(abs(found - true) < _CUT_SLACK_S for found in found_s) for true in true_s
            )
            print(f"  cut F1, {name}: {Counts(right, len(found_s), len(true_s))}")

    def clips(self) -> None:
        self._bare(self._video)
        again = self._bare(self._video, cold=False)
        cutting = self._ours("analyze", self._video, "--clips", "all", cold=False)
        alone_s = encoder_s(self._video, videoproc.load(self._out).rallies)
        print(f"A second run: {again}")
        print(
            f"Adding all clips: {cutting}; the codecs alone {alone_s:.1f} s; "
            f"ratio {cutting.wall_s / alone_s:.2f}"
        )

    def stages(self) -> None:
        print(*stage_lines(self._video, self._work / "stages"), sep="\n")

    def small(self) -> None:
        ten = write_video(self._work / "ten.mp4", images_of(self._clip, 0, 10), options={"g": "90"})
        print(f"--help: {median(measure([*_VIDEOPROC, '--help']).wall_s for _ in range(5)):.2f} s")
        print(f"Ten seconds: {median(self._bare(ten).wall_s for _ in range(3)):.1f} s")
        one, many = (self._bare(short_clips(self._clip, n, self._work / f"{n}")) for n in (1, 200))
        print(f"200 clips of 2 s: {many}; one alone {one.wall_s:.1f} s")
        with av.open(str(nonstop := nonstop_play(self._clip, self._work))) as container:
            length_s = (container.duration or 0) / av.time_base
        print(f"Nonstop play: {length_s / self._bare(nonstop).wall_s:.1f} times real time")

    def long(self) -> None:
        once, two = (
            self._bare(self._video),
            self._bare(tenfold := joined_copies(self._video, 10, self._work)),
        )
        print(f"Ten times the length: {two}")
        print(f"  time x{two.wall_s / once.wall_s:.1f}, memory x{two.peak_mb / once.peak_mb:.2f}")
        one = self._bare(tenfold, "--workers", "1")
        print(f"  with one worker: {one}; two are {one.wall_s / two.wall_s:.2f} times as fast")


def main(
    broadcast: Annotated[Path, typer.Argument(help="At 720p, with its timeline.csv beside it.")],
    clip: Annotated[Path, typer.Argument(help="A rally of ten seconds or more, at 720p30.")],
    full_hd: Annotated[Path | None, typer.Option(help="The broadcast at 1080p.")] = None,
    scenedetect: str = "scenedetect",
    repeats: int = 3,
    only: str = "ratio,commands,clips,stages,small,long",
) -> None:
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(broadcast, clip, scenedetect, repeats, Path(work))
        for part in only.split(","):
            getattr(bench, part)()
        if full_hd:
            bench.ratio(full_hd)


if __name__ == "__main__":
    typer.run(main)
