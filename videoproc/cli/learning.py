"""The commands that learn from labels, and those on recordings."""

from pathlib import Path
from typing import Annotated, Any

import typer

import videoproc
from videoproc.cli.terminal import progress_bar, reporting_errors, say


def _for(kind: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=f"For {kind}")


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
Label = Annotated[str, _for("video", "The column of strokes.csv to learn.", "COLUMN")]
Videos = Annotated[
    Path | None, _for("video", "The videos' folder, if they are not with the labels.")
]
Cache = Annotated[Path | None, _for("video", "A folder in which to keep or find their tracks.")]
Workers = Annotated[int | None, _for("video", "Local worker processes.")]
Window = Annotated[
    str, _for("recordings", "How to cut out actions.", "event|hit|maxima|phases|whole")
]
Length = Annotated[float, _for("recordings", "An action's usual length in seconds.")]
Rate = Annotated[
    float | None, _for("recordings", "Samples a second, in place of a column of time.")
]
AccUnit = Annotated[str | None, _for("recordings", "The unit of acceleration.", "g|mg|m/s2")]
GyroUnit = Annotated[str | None, _for("recordings", "The unit of angular rate.", "deg/s|rad/s")]
TimeUnit = Annotated[str | None, _for("recordings", "The unit of time.", "s|ms|us|ns")]
Columns = Annotated[
    str | None, _for("recordings", "What some headings stand for.", "acc_x=NAME,...")
]
_MODELS = (
    "shipped, cnn2d, cnn3d, qcnn, svm, fisher, bayes or hmm; words may follow, as in svm-poly-pca."
)


def _layout(given: dict[str, Any]) -> "videoproc.Layout":
    return videoproc.Layout(
        *(given[name] for name in ("rate", "acc_unit", "gyro_unit", "time_unit", "columns"))
    )


def _source(given: dict[str, Any]) -> "videoproc.Source":
    names = ("label", "videos", "cache", "workers", "window", "length")
    return videoproc.Source(**{name: given[name] for name in names}, layout=_layout(given))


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


def classify(
    context: typer.Context,
    file: Path,
    models: Annotated[Path, typer.Option(help="A folder that train wrote.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A CSV file to write as well.")
    ] = None,
    rate: Rate = None,
    acc_unit: AccUnit = None,
    gyro_unit: GyroUnit = None,
    time_unit: TimeUnit = None,
    columns: Columns = None,
) -> None:
    """Find and name the actions in a continuous recording."""
    with reporting_errors():
        actions = videoproc.classify_motion(file, models, out, _layout(context.params))
    for own in actions:
        say(f"{own.start_s:8.2f} s to {own.end_s:8.2f} s  {own.action} ({own.confidence:.2f})")
    say(f"Actions: {len(actions)}")


def pace(
    context: typer.Context,
    file: Path,
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The CSV file to write; a plot goes beside it.")
    ],
    sensor: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of several, such as left.")
    ] = None,
    rate: Rate = None,
    acc_unit: AccUnit = None,
    gyro_unit: GyroUnit = None,
    time_unit: TimeUnit = None,
    columns: Columns = None,
) -> None:
    """Turn a foot sensor's recording into a path, with steps and distance."""
    with reporting_errors():
        walk = videoproc.pace(file, out, _layout(context.params), sensor)
    say(
        f"Steps of this foot: {walk.strides}. Distance: {walk.distance_m:.2f} m. "
        f"End: {walk.closure_m:.3f} m from the start."
    )
    say(f"Written to {out} and {out.with_suffix('.png')}")
