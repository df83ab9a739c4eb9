"""The commands that learn from labels: train and compare."""

from pathlib import Path
from typing import Annotated, Any

import typer

import videoproc
from videoproc.cli.options import (
    AccUnit,
    Columns,
    GyroUnit,
    Rate,
    TimeUnit,
    layout_of,
    panel_option,
)
from videoproc.cli.terminal import progress_bar, reporting_errors, say

Labels = Annotated[
    Path,
    typer.Argument(
        help="A folder with strokes.csv, or with a folder of recordings for each class."
    ),
]
Tune = Annotated[
    str | None, typer.Option(metavar="grid|pso|qga", help="Seek the model's settings.")
]
Fits = Annotated[int | None, typer.Option(help="How many settings the tuner tries.")]
Label = Annotated[str, panel_option("video", "The column of strokes.csv to learn.", "COLUMN")]
Videos = Annotated[
    Path | None, panel_option("video", "The videos' folder, if they are not with the labels.")
]
Cache = Annotated[
    Path | None, panel_option("video", "A folder in which to keep or find their tracks.")
]
Workers = Annotated[int | None, panel_option("video", "Local worker processes.")]
Window = Annotated[
    str, panel_option("recordings", "How to cut out actions.", "event|hit|maxima|phases|whole")
]
Length = Annotated[float, panel_option("recordings", "An action's usual length in seconds.")]
_MODELS = (
    "shipped, cnn2d, cnn3d, qcnn, svm, fisher, bayes or hmm; words may follow, as in svm-poly-pca."
)


def _source(given: dict[str, Any]) -> "videoproc.Source":
    names = ("label", "videos", "cache", "workers", "window", "length")
    return videoproc.Source(**{name: given[name] for name in names}, layout=layout_of(given))


def train(
    context: typer.Context,
    labels: Labels,
    out: Annotated[Path, typer.Option("--out", "-o", help="The model folder to write.")],
    model: Annotated[
        str | None, typer.Option(help=_MODELS, show_default="shipped; svm for recordings")
    ] = None,
    tune: Tune = None,
    fits: Fits = None,
    label: Label = "type",
    videos: Videos = None,
    cache: Cache = None,
    workers: Workers = None,
    window: Window = "event",
    length: Length = 1.5,
    rate: Rate = None,
    acc_unit: AccUnit = None,
    gyro_unit: GyroUnit = None,
    time_unit: TimeUnit = None,
    columns: Columns = None,
) -> None:
    """Learn your own classes of stroke or action."""
    with reporting_errors(), progress_bar() as progress:
        made = videoproc.train(
            labels,
            out,
            model,
            tune=tune,
            fits=fits,
            source=_source(context.params),
            progress=progress,
        )
    say("Learned from " + ", ".join(f"{count} {name}" for name, count in made.classes.items()))
    if made.settings:
        say("Chose " + ", ".join(f"{name} {value:.3g}" for name, value in made.settings.items()))
    if made.trial:
        say(
            f"Accuracy {made.trial.accuracy:.3f} on {made.trial.examples} held out, "
            f"over {made.trial.split}"
        )
    else:
        say("Accuracy is not measured: that takes examples from more matches or people")
    say(f"Written to {out}")


def compare(
    context: typer.Context,
    labels: Labels,
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The CSV file to write; pictures go beside it.")
    ],
    models: Annotated[str, typer.Option(metavar="A,B,...", help=_MODELS)] = "svm,fisher,bayes,hmm",
    tune: Tune = None,
    fits: Fits = None,
    label: Label = "type",
    videos: Videos = None,
    cache: Cache = None,
    workers: Workers = None,
    window: Window = "event",
    length: Length = 1.5,
    rate: Rate = None,
    acc_unit: AccUnit = None,
    gyro_unit: GyroUnit = None,
    time_unit: TimeUnit = None,
    columns: Columns = None,
) -> None:
    """Score models on matches or people that they did not learn from."""
    with reporting_errors(), progress_bar() as progress:
        trials = videoproc.compare(
            labels,
            out,
            models,
            tune=tune,
            fits=fits,
            source=_source(context.params),
            progress=progress,
        )
    for own in trials:
        say(f"{own.model:<20} accuracy {own.accuracy:.3f}  macro F1 {own.macro_f1:.3f}")
    say(f"On {trials[0].examples} examples, over {trials[0].split}. Written to {out}")
