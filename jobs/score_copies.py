"""Score altered copies of the labelled clips from pixels: mirrored, resized, shaken and so on."""

from pathlib import Path
from typing import Annotated

import typer

import videoproc
from rendering.alterations import ALTERATIONS
from videoproc.training.sources import read_rows


def main(
    data: Path,
    work: Path = Path("work"),
    split: str = "test",
    only: Annotated[list[str] | None, typer.Option(help=", ".join(ALTERATIONS))] = None,
) -> None:
    clips = [
        c
        for c in read_rows(data / "rallies/clips.csv")
        if c["split"] == split and c["has_strokes"] == "1"
    ]
    for name in only or ALTERATIONS:
        folder = work / "copies" / split / name
        folder.mkdir(parents=True, exist_ok=True)
        for clip in clips:
            if not (folder / clip["video"]).exists():
                made = ALTERATIONS[name].write(
                    data / "rallies" / clip["video"], int(clip["fps"]), folder / ".partial.mp4"
                )
                made.replace(folder / clip["video"])
        videoproc.analyze(folder, folder / "out", clips="none")
        scores = videoproc.evaluate(folder / "out", data / "rallies")[split]
        print(f"{name:<12}hit F1 {scores.hit_f1}  stroke F1 {scores.stroke_f1}", flush=True)


if __name__ == "__main__":
    typer.run(main)
