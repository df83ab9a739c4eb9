"""Recordings of sensors and skeletons, from CSV as their devices write it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.errors import UsageError, naming
from videoproc.records.examples import Recording
from videoproc.records.series import fill_gaps
from videoproc.results.headings import UNITS, Column, Layout, headed, unit_scale
from videoproc.results.rows import Line
from videoproc.results.typed import seconds, word

_MAX_GAP_S, _MAX_STRETCH = 2.0, 20
_LINES_AT_ONCE = 256


def _number(cell: str) -> float:
    return float(cell.replace(",", ".") or "nan")


def _clock_s(cell: str) -> float:
    time_s = seconds(cell)
    return datetime.fromisoformat(cell).timestamp() if time_s is None else time_s


def _values(column: Column, lines: list[Line], is_clock: bool) -> NDArray[np.float64]:
    read, place, values = _clock_s if is_clock else _number, column.place, []
    for line, cells in lines:
        try:
            values.append(read(cells[place] if place < len(cells) else ""))
        except ValueError:
            cell, kind = "".join(cells[place : place + 1]), "time" if is_clock else "number"
            raise UsageError(f"line {line}: {column.heading} is {cell!r}, not a {kind}") from None
    return np.where(np.isfinite(array := np.array(values)), array, np.nan)


def _read(
    columns: list[Column], lines: Iterator[Line], layout: Layout
) -> tuple[NDArray[np.int64], dict[Column, NDArray[np.float64]]]:
    """Return the samples' line numbers, and each column in SI units. Few lines are held at once."""
    if len(first := [*islice(lines, _LINES_AT_ONCE)]) < 3:
        raise UsageError("it has fewer than three samples")
    columns = [own for own in columns if not (own.kind == "time" and layout.rate)]
    timed = [column for column in columns if column.kind == "time"]
    if not timed and not layout.rate:
        raise UsageError("it has no column of time; give --rate")
    top = dict(enumerate(first[0][1]))
    clocks = {column for column in timed if ":" in top.get(column.place, "")}
    numbers, parts = [], defaultdict(list)
    for batch in chain([first], iter(lambda: [*islice(lines, _LINES_AT_ONCE)], [])):
        numbers.append(np.array([line for line, _ in batch]))
        for column in columns:
            parts[column].append(_values(column, batch, column in clocks))
    values = {column: np.concatenate(parts.pop(column)) for column in columns}
    for column, own in values.items():
        if column.kind != "joint" and np.isnan(own).all():
            raise UsageError(f"{column.heading} is empty")
        if column.kind in UNITS and column not in clocks:
            own *= unit_scale(column, layout)
    return np.concatenate(numbers), values


def _times_s(lines: NDArray, values: dict[Column, NDArray], layout: Layout) -> NDArray[np.float64]:
    if layout.rate:
        return np.arange(len(lines)) / layout.rate
    timed = [column for column in values if column.kind == "time"]
    time_s, *others = (values[column] - values[column][0] for column in timed)
    if not all(np.isclose(own[-1], time_s[-1], rtol=0.1) for own in others):
        both = " and ".join(column.heading for column in timed)
        raise UsageError(f"{both} disagree; choose with --columns time=NAME, or give --rate")
    if not (steps := np.diff(time_s) >= 0).all():
        raise UsageError(f"line {lines[steps.argmin() + 1]}: the time is missing or goes back")
    return time_s


def _recording(path: Path, layout: Layout) -> Recording:
    lines, values = _read(*headed(path, layout), layout)
    time_s, rows = np.unique(_times_s(lines, values, layout), return_index=True)
    steps = round(time_s[-1] / np.median(np.diff(time_s))) if len(time_s) > 2 else 0
    if not 2 <= steps <= _MAX_STRETCH * len(time_s):
        raise UsageError("its times stand still, or are mostly gaps")
    even_s = np.linspace(0, time_s[-1], steps + 1)
    found: dict[str, dict[str, dict[str, NDArray]]] = defaultdict(lambda: defaultdict(dict))
    for column in [own for own in values if own.kind != "time"]:
        group, part = (
            ("sensor", column.kind + column.axis)
            if column.kind in UNITS
            else (column.kind, column.axis)
        )
        if part in found[group][column.owner]:
            raise UsageError(f"two columns stand for {column.heading}")
        found[group][column.owner][part] = values.pop(column)[rows]

    def evenly(channels: NDArray) -> NDArray[np.float64]:
        # One at a time, since filling takes ten times the memory of what it fills.
        each = channels.reshape(len(time_s), -1).T
        filled = np.column_stack([fill_gaps(even_s, time_s, own, _MAX_GAP_S) for own in each])
        return filled.reshape(-1, *channels.shape[1:])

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
        seen = joints.any(axis=2, keepdims=True)  # devices write zeros for a joint that is not
        joints = evenly(np.where(seen, joints, np.nan))
    pressures = {name: evenly(own[""]) for name, own in sorted(found["pressure"].items())}
    return Recording(even_s, sensors, pressures, joints)


def read_recording(path: Path, layout: Layout) -> Recording:
    """Return a recording evenly sampled, in SI units, with times from 0 and short gaps filled."""
    with naming(path):
        return _recording(path, layout)
