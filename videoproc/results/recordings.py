"""Recordings of sensors and skeletons, from CSV as their devices write it."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.errors import UsageError, naming
from videoproc.records.examples import Recording
from videoproc.records.series import fill_gaps
from videoproc.results.headings import UNITS, Column, Layout, headed, unit_scale
from videoproc.results.rows import Lines
from videoproc.results.typed import seconds, word

_MAX_GAP_S, _MAX_STRETCH = 2.0, 20


def _numbers(column: Column, lines: Lines) -> NDArray[np.float64]:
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


def _clock_s(column: Column, lines: Lines, layout: Layout) -> NDArray[np.float64]:
    cells = ["".join(cells[column.place : column.place + 1]) for _, cells in lines]
    if ":" not in cells[0]:
        return _numbers(column, lines) * unit_scale(column, layout)
    times_s = []
    for (line, _), cell in zip(lines, cells, strict=True):
        time_s = seconds(cell)
        with suppress(ValueError):
            time_s = time_s if time_s is not None else datetime.fromisoformat(cell).timestamp()
        if time_s is None:
            raise UsageError(f"line {line}: {column.heading} is {cell!r}, not a time")
        times_s.append(time_s)
    return np.array(times_s)


def _times_s(columns: list[Column], lines: Lines, layout: Layout) -> NDArray[np.float64]:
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
    columns, lines = headed(path, layout)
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
            if column.kind in UNITS
            else (column.kind, column.axis)
        )
        if part in found[group][column.owner]:
            raise UsageError(f"two columns stand for {column.heading}")
        scale = unit_scale(column, layout) if group == "sensor" else 1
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
