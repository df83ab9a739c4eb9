"""Recordings of sensors and skeletons, from CSV as their devices write it."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.errors import UsageError, naming
from videoproc.motion.attitude import GRAVITY
from videoproc.records.examples import Recording
from videoproc.records.tracks import fill_gaps
from videoproc.results.typed import Lines, seconds, split_lines, word

_KINDS = {
    **dict.fromkeys(("a", "acc", "accel", "acceleration", "accelerometer"), "acc"),
    **dict.fromkeys(("g", "w", "gyr", "gyro", "gyroscope", "rate"), "gyro"),
    **dict.fromkeys(("m", "mag", "magnetometer", "magnetic", "q", "quat"), "unused"),
}
_UNITS = {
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
_HEADING = re.compile(
    r"(.*?)(?:\s*[(\[](.*)[)\]]|[ _](g|mg|dps|deg_s|rad_s|m_s2|mps2|s|ms|us|ns|m|mm|px))?"
)
_MAX_GAP_S, _MAX_STRETCH = 2.0, 20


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
class _Column:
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


def _column(place: int, heading: str, layout: Layout) -> _Column:
    parts = _HEADING.fullmatch(" ".join(heading.lower().split()))
    name, *units = parts.groups("") if parts else [heading]
    named = layout.names()
    ours, unit = named.get(word(heading)) or named.get(word(name)), _unit("".join(units))
    name = ours or word(name.replace(".", "_"))
    if name in ("t", "time", "timestamp", "datetime", "seconds") and (
        ours or "time" not in named.values()
    ):
        return _Column(place, heading, "time", unit=unit or "s" * (name == "seconds"))
    if re.search("pressure|fsr", name):
        return _Column(place, heading, "pressure", name)
    for pattern in (
        r"(?:(.*)_)?([a-z]+)_([xyz])(?:_(.*))?",
        r"(?:(.*)_)?([a-z]+)([xyz])(?:_(.*))?",
    ):
        if (found := re.fullmatch(pattern, name)) and found[2] in _KINDS:
            return _Column(
                place, heading, _KINDS[found[2]], found[1] or found[4] or "", found[3], unit
            )
    if found := re.fullmatch(r"(.+)_([xyz])|(.*\d)([xyz])|([xyz])_?(\d+)", name):
        return _Column(
            place,
            heading,
            "joint",
            found[1] or found[3] or found[6],
            found[2] or found[4] or found[5],
        )
    return _Column(place, heading, "unused")


def _headed(path: Path, layout: Layout) -> tuple[list[_Column], Lines]:
    """Return the columns and the lines below them. A header may take two lines."""
    for lines in split_lines(path, errors="replace"):
        lines = [line for line in lines if any(line[1])]
        for place, (_, cells) in enumerate(lines[:20]):
            above = lines[place - 1][1] if place and len(lines[place - 1][1]) == len(cells) else []
            # Only headings that repeat need the line above to tell them apart.
            if len({*filter(None, cells)}) < len([*filter(None, cells)]) and above:
                cells = [f"{top} {own}".strip() for top, own in zip(above, cells, strict=True)]
            columns = [_column(*own, layout) for own in enumerate(cells)]
            if sum(bool(column.axis) for column in columns) >= 3:
                return [own for own in columns if own.kind != "unused"], lines[place + 1 :]
    raise UsageError("no header names columns such as acc_x, gyro_x or wrist_x; see --columns")


def _numbers(column: _Column, lines: Lines) -> NDArray[np.float64]:
    values = np.full(len(lines), np.nan)
    for row, (line, cells) in enumerate(lines):
        if column.place < len(cells) and (cell := cells[column.place]):
            try:
                values[row] = float(cell.replace(",", "."))
            except ValueError:
                raise UsageError(
                    f"line {line}: {column.heading} is {cell!r}, not a number"
                ) from None
    if column.kind != "joint" and not np.isfinite(values).any():
        raise UsageError(f"{column.heading} is empty")
    return np.where(np.isfinite(values), values, np.nan)


def _scale(column: _Column, layout: Layout) -> float:
    given, known = _unit(getattr(layout, f"{column.kind}_unit") or ""), _UNITS[column.kind]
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


def _clock_s(column: _Column, lines: Lines, layout: Layout) -> NDArray[np.float64]:
    cells = ["".join(cells[column.place : column.place + 1]) for _, cells in lines]
    if ":" not in cells[0]:
        return _numbers(column, lines) * _scale(column, layout)
    times_s = []
    for (line, _), cell in zip(lines, cells, strict=True):
        time_s = seconds(cell)
        with suppress(ValueError):
            time_s = time_s if time_s is not None else datetime.fromisoformat(cell).timestamp()
        if time_s is None:
            raise UsageError(f"line {line}: {column.heading} is {cell!r}, not a time")
        times_s.append(time_s)
    return np.array(times_s)


def _times_s(columns: list[_Column], lines: Lines, layout: Layout) -> NDArray[np.float64]:
    if layout.rate:
        return np.arange(len(lines)) / layout.rate
    if not (timed := [column for column in columns if column.kind == "time"]):
        raise UsageError("it has no column of time; give --rate")
    time_s, *others = (own - own[0] for own in (_clock_s(c, lines, layout) for c in timed))
    if not all(np.isclose(own[-1], time_s[-1], rtol=0.1) for own in others):
        both = " and ".join(column.heading for column in timed)
        raise UsageError(f"{both} disagree; choose with --columns time=NAME, or give --rate")
    if not (steps := np.diff(time_s) >= 0).all():
        raise UsageError(f"line {lines[steps.argmin() + 1][0]}: the time is missing or goes back")
    return time_s


def _recording(path: Path, layout: Layout) -> Recording:
    columns, lines = _headed(path, layout)
    if len(lines) < 3:
        raise UsageError("it has fewer than three samples")
    time_s, rows = np.unique(_times_s(columns, lines, layout), return_index=True)
    steps = round(time_s[-1] / np.median(np.diff(time_s))) if len(time_s) > 2 else 0
    if not 2 <= steps <= _MAX_STRETCH * len(time_s):
        raise UsageError("its times stand still, or are mostly gaps")
    even_s = np.linspace(0, time_s[-1], steps + 1)
    found: dict[str, dict[str, dict[str, NDArray]]] = defaultdict(lambda: defaultdict(dict))
    for column in (own for own in columns if own.kind != "time"):
        group, part = (
            ("sensor", column.kind + column.axis)
            if column.kind in _UNITS
            else (column.kind, column.axis)
        )
        if part in found[group][column.owner]:
            raise UsageError(f"two columns stand for {column.heading}")
        scale = _scale(column, layout) if group == "sensor" else 1
        found[group][column.owner][part] = _numbers(column, lines)[rows] * scale

    def evenly(values: NDArray) -> NDArray[np.float64]:
        return fill_gaps(even_s, time_s, values, _MAX_GAP_S)

    sensors, joints, needed = {}, None, [kind + axis for kind in ("acc", "gyro") for axis in "xyz"]
    for name, own in sorted(found["sensor"].items()):
        if lacking := [part for part in needed if part not in own]:
            raise UsageError(
                f"no column for {word(f'{name} {lacking[0][:-1]} {lacking[0][-1]}')}; see --columns"
            )
        sensors[name] = evenly(np.column_stack([own[part] for part in needed]).reshape(-1, 2, 3))
    if not sensors:
        if len({len(own) for own in found["joint"].values()}) != 1:
            raise UsageError("its joints do not all have the same axes")
        joints = np.stack(
            [np.column_stack([own[a] for a in sorted(own)]) for own in found["joint"].values()],
            axis=1,
        )
        joints = evenly(
            np.where(joints.any(axis=2, keepdims=True), joints, np.nan)
        )  # zeros: not seen
    pressures = {name: evenly(own[""]) for name, own in sorted(found["pressure"].items())}
    return Recording(even_s, sensors, pressures, joints)


def read_recording(path: Path, layout: Layout) -> Recording:
    """Return a recording evenly sampled, in SI units, with times from 0 and short gaps filled."""
    with naming(path):
        return _recording(path, layout)
