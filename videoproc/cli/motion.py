"""The commands on one recording: classify and pace."""

from pathlib import Path
from typing import Annotated

import typer

import videoproc
from videoproc.cli.options import AccUnit, Columns, GyroUnit, Rate, TimeUnit, layout_of
from videoproc.cli.terminal import reporting_errors, say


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
        actions = videoproc.classify_motion(file, models, out, layout_of(context.params))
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
        walk = videoproc.pace(file, out, layout_of(context.params), sensor)
    say(
        f"Steps of this foot: {walk.strides}. Distance: {walk.distance_m:.2f} m. "
        f"End: {walk.closure_m:.3f} m from the start."
    )
    say(f"Written to {out} and {out.with_suffix('.png')}")
