"""The commands on videos: analyze, shots and evaluate."""

from pathlib import Path
from typing import Annotated

import typer

import videoproc
from videoproc.cli.terminal import progress_bar, reporting_errors, show_scores, show_summary
from videoproc.results.exports import FORMATS

Workers = Annotated[
    int | None, typer.Option(help="Local worker processes.", show_default="one a core")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use this running Dask scheduler.")
]


def analyze(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Videos, or folders to search for them.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The folder to write to.")] = None,
    clips: Annotated[
        str | None,
        typer.Option(
            metavar="highlights|all|strokes|none", help="What to cut.", show_default="highlights"
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(help="How many highlights a video gets.", show_default="15%, 1 to 10"),
    ] = None,
    length: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The longest that a reel may be, such as 3:00."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player's points or strokes.")
    ] = None,
    stroke: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="Only strokes of this type, or rallies with one."),
    ] = None,
    with_replay: Annotated[
        bool, typer.Option("--with-replay", help="Follow a highlight with its replay.")
    ] = False,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Draw the tracks and stroke names on clips.")
    ] = False,
    export: Annotated[
        list[str] | None, typer.Option(metavar="FORMAT,...", help=f"Any of {', '.join(FORMATS)}.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    models: Annotated[
        Path | None, typer.Option(help="A folder of models to use instead of ours.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="cpu|cuda", help="Where networks run.", show_default="cpu")
    ] = None,
    job: Annotated[
        Path | None, typer.Option(help="A TOML file of options; the command line wins.")
    ] = None,
) -> None:
    """Find rallies and strokes, and cut the highlights."""
    from videoproc.batch.options import read_job
    from videoproc.results.root import INDEX

    with reporting_errors():
        options = read_job(job) if job else {}
        cluster = {"workers": workers, "scheduler": scheduler}
        if workers is not None or scheduler:
            options |= cluster
        given = {
            "paths": paths or None,
            "out": out,
            "clips": clips,
            "top": top,
            "length": length,
            "player": player,
            "stroke": stroke,
            "with_replay": with_replay or None,
            "overlay": overlay or None,
            "export": export or None,
            "models": models,
            "device": device,
        }
        options |= {name: value for name, value in given.items() if value is not None}
        if not {"paths", "out"} <= options.keys():
            raise videoproc.UsageError(
                "name the videos and the output folder: videoproc analyze PATH... -o OUT"
            )
        with progress_bar() as progress:
            analysis = videoproc.analyze(**options, progress=progress)
    raise typer.Exit(show_summary(analysis, options["out"] / INDEX, "rallies", "strokes"))


def shots(
    video: Path,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write to.")],
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """List every shot to the frame, with its view, keyframe and camera motion."""
    with reporting_errors(), progress_bar() as progress:
        analysis = videoproc.shots(
            video, out, workers=workers, scheduler=scheduler, progress=progress
        )
    raise typer.Exit(show_summary(analysis, out, "shots"))


def evaluate(
    out: Annotated[Path, typer.Argument(help="A folder that analyze wrote.")],
    labels: Annotated[
        Path, typer.Argument(help="A folder with strokes.csv, and perhaps clips.csv.")
    ],
) -> None:
    """Score a run against labelled strokes."""
    with reporting_errors():
        show_scores(videoproc.evaluate(out, labels))
