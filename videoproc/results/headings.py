"""What the columns of a recording stand for, from their headings and from what a user says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from videoproc.errors import UsageError
from videoproc.motion.attitude import GRAVITY
from videoproc.results.rows import Line, split_lines
from videoproc.results.typed import word

_KINDS = {
    **dict.fromkeys(("a", "acc", "accel", "acceleration", "accelerometer"), "acc"),
    **dict.fromkeys(("g", "w", "gyr", "gyro", "gyroscope", "rate"), "gyro"),
    **dict.fromkeys(("m", "mag", "magnetometer", "magnetic", "q", "quat"), "unused"),
}
UNITS = {
    "acc": {"g": GRAVITY, "m/s2": 1.0, "mg": GRAVITY / 1000},
    "gyro": {"deg/s": np.pi / 180, "rad/s": 1.0},
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
}
# A degree sign or a square from a file in another encoding arrives as a replacement character.
_SPELLINGS = {
    r"^(dps|[°º\ufffd]/s)$": "deg/s",
    r"^m/s(\^2|/s|[²\ufffd])$|^m?ps2$|^ms2$": "m/s2",
    r"sec(onds)?$": "s",
}
_HEADER_LINES = 20  # within which the header must be
_HEADING = re.compile(
    r"(.*?)(?:\s*[(\[](.*)[)\]]|[ _](g|mg|dps|deg_s|rad_s|m_s2|mps2|s|ms|us|ns|m|mm|px))?"
)


@dataclass(frozen=True, slots=True)
class Layout:
    """What a user says of recordings whose header does not."""

    rate: float | None = None  # samples a second, in place of any column of time
    acc_unit: str | None = None
    gyro_unit: str | None = None
    time_unit: str | None = None
    columns: str | None = None  # our names for some headings, as "acc_x=Left1,time=Clock"

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate < 1e6:
            raise UsageError(f"rate is {self.rate}, but must be a number of samples a second")
        if self.columns and not re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", self.columns):
            raise UsageError(
                f"columns is {self.columns!r}, but must be like acc_x=Left1,time=Clock"
            )

    def names(self) -> dict[str, str]:
        pairs = (pair.split("=") for pair in (self.columns or "").split(",") if pair)
        return {word(theirs): word(ours) for ours, theirs in pairs}


@dataclass(frozen=True, slots=True)
class Column:
    place: int
    heading: str
    kind: str  # time, acc, gyro, pressure, joint or unused
    owner: str = ""
    axis: str = ""
    unit: str = ""


def _unit(text: str) -> str:
    text = text.strip().lower().replace(" ", "").replace("_", "/")
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return text


def _column(place: int, heading: str, layout: Layout) -> Column:
    parts = _HEADING.fullmatch(" ".join(heading.lower().split()))
    name, *units = parts.groups("") if parts else [heading]
    named = layout.names()
    ours, unit = named.get(word(heading)) or named.get(word(name)), _unit("".join(units))
    name = ours or word(name.replace(".", "_"))
    if name in ("t", "time", "timestamp", "datetime", "seconds") and (
        ours or "time" not in named.values()
    ):
        return Column(place, heading, "time", unit=unit or "s" * (name == "seconds"))
    if re.search("pressure|fsr", name):
        return Column(place, heading, "pressure", name)
    for pattern in (
        r"(?:(.*)_)?([a-z]+)_([xyz])(?:_(.*))?",
        r"(?:(.*)_)?([a-z]+)([xyz])(?:_(.*))?",
    ):
        if (found := re.fullmatch(pattern, name)) and found[2] in _KINDS:
            return Column(
                place, heading, _KINDS[found[2]], found[1] or found[4] or "", found[3], unit
            )
    if found := re.fullmatch(r"(.+)_([xyz])|(.*\d)([xyz])|([xyz])_?(\d+)", name):
        return Column(
            place,
            heading,
            "joint",
            found[1] or found[3] or found[6],
            found[2] or found[4] or found[5],
        )
    return Column(place, heading, "unused")


def headed(path: Path, layout: Layout) -> tuple[list[Column], Iterator[Line]]:
    """Return the columns and the lines below them. A header may take two lines."""
    for lines in split_lines(path, errors="replace").values():
        for (_, above), (_, cells) in pairwise(chain([(0, [])], islice(lines, _HEADER_LINES))):
            # Only headings that repeat need the line above to tell them apart.
            given = [*filter(None, cells)]
            if len({*given}) < len(given) and len(above) == len(cells):
                cells = [f"{top} {own}".strip() for top, own in zip(above, cells, strict=True)]
            columns = [_column(*own, layout) for own in enumerate(cells)]
            if sum(bool(column.axis) for column in columns) >= 3:
                return [own for own in columns if own.kind != "unused"], lines
    raise UsageError("no header names columns such as acc_x, gyro_x or wrist_x; see --columns")


def unit_scale(column: Column, layout: Layout) -> float:
    given, known = _unit(getattr(layout, f"{column.kind}_unit") or ""), UNITS[column.kind]
    if given and column.unit in known and given != column.unit:
        raise UsageError(
            f"{column.heading} is in {column.unit}, but --{column.kind}-unit says {given}"
        )
    if (given or column.unit) not in known:
        raise UsageError(
            f"the unit of {column.heading} is not known; "
            f"give --{column.kind}-unit {' or '.join(known)}"
        )
    return known[given or column.unit]
