"""The options on recordings, which several commands share."""

from typing import Annotated, Any

import typer

import videoproc


def panel_option(kind: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=f"For {kind}")


Rate = Annotated[
    float | None, panel_option("recordings", "Samples a second, in place of a column of time.")
]
AccUnit = Annotated[
    str | None, panel_option("recordings", "The unit of acceleration.", "g|mg|m/s2")
]
GyroUnit = Annotated[
    str | None, panel_option("recordings", "The unit of angular rate.", "deg/s|rad/s")
]
TimeUnit = Annotated[str | None, panel_option("recordings", "The unit of time.", "s|ms|us|ns")]
Columns = Annotated[
    str | None, panel_option("recordings", "What some headings stand for.", "acc_x=NAME,...")
]


def layout_of(given: dict[str, Any]) -> "videoproc.Layout":
    return videoproc.Layout(
        *(given[name] for name in ("rate", "acc_unit", "gyro_unit", "time_unit", "columns"))
    )
