"""Our CSV tables, written and read back."""

import csv
import json
from collections.abc import Iterable
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar, get_args

from videoproc.errors import UsageError
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video
from videoproc.results.files import FORMAT_VERSION, MARKER, replacing
from videoproc.results.typed import Row, read_table

Record = TypeVar("Record", Stroke, Rally, Shot, Video)

_FILES = {Stroke: "strokes.csv", Rally: "rallies.csv", Shot: "shots.csv", Video: "videos.csv"}
# A spreadsheet would run text that starts with one of these; an apostrophe keeps it text.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", " ", "'")


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_GUARDED):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def write_table(folder: Path, kind: type[Record], records: Iterable[Record]) -> None:
    """Write records as their table in a folder."""
    columns = [field.name for field in fields(kind)]
    # Without the byte order mark Excel takes UTF-8 for the local code page.
    with (
        replacing(folder / _FILES[kind]) as partial,
        partial.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as table,
    ):
        writer = csv.writer(table)
        writer.writerow(columns)
        writer.writerows(
            [_cell(getattr(record, column)) for column in columns] for record in records
        )


def _value(row: Row, column: str, annotation: Any) -> Any:
    kind, *optional = get_args(annotation) or (annotation,)
    if not row[column]:
        if not optional:
            raise row.error(column, "given")
        return None
    if kind is str:
        return row[column].removeprefix("'")
    return row.flag(column) if kind is bool else kind(row.number(column))


def _read(folder: Path, kind: type[Record]) -> tuple[Record, ...]:
    rows = read_table(folder / _FILES[kind], [f.name for f in fields(kind) if f.default is MISSING])
    return tuple(
        kind(**{f.name: _value(row, f.name, f.type) for f in fields(kind)}) for row in rows
    )


def load(out: str | Path) -> Analysis:
    """Read back what `analyze` wrote to a folder.

    >>> [rally.strokes for rally in load("out").rallies]  # doctest: +SKIP
    """
    out = Path(out)
    if not (out / _FILES[Video]).exists():
        raise UsageError(f"{out}: holds no analysis ({_FILES[Video]} is missing)")
    marker = out / MARKER
    if marker.exists() and json.loads(marker.read_bytes())["format_version"] > FORMAT_VERSION:
        raise UsageError(f"{out}: written by a newer videoproc; upgrade to read it")
    videos = _read(out, Video)
    folders = [out / video.video for video in videos if video.status != "failed"]
    shots = [
        shot
        for folder in folders
        if (folder / _FILES[Shot]).exists()
        for shot in _read(folder, Shot)
    ]
    return Analysis(videos, _read(out, Rally), _read(out, Stroke), tuple(shots))
