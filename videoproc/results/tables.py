"""Our CSV tables, written and read back."""

import csv
import io
from collections.abc import Iterable
from dataclasses import MISSING, Field, fields
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, get_args

from videoproc.errors import UsageError
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video
from videoproc.results.folder import Folder
from videoproc.results.root import TABLES, read_marker
from videoproc.results.rows import Row, read_table

Record = TypeVar("Record", Stroke, Rally, Shot, Video)

# A spreadsheet would run text that starts with one of these; an apostrophe keeps it text.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", " ", "'")


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_GUARDED):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def as_csv(columns: Iterable[str], rows: Iterable[Iterable[object]], bom: bool = True) -> bytes:
    """Return a table. Without the byte order mark, Excel takes UTF-8 for the local code page."""
    content, encoding = io.BytesIO(), "utf-8-sig" if bom else "utf-8"
    with io.TextIOWrapper(content, encoding, "backslashreplace", newline="") as text:
        csv.writer(text).writerows(map(_cell, row) for row in chain([columns], rows))
        text.flush()
        return content.getvalue()


def write_table(folder: Folder, kind: type[Record], records: Iterable[Record]) -> str:
    """Write records as their table in a folder, and return its name."""
    columns = [field.name for field in fields(kind)]
    folder.put(TABLES[kind], as_csv(columns, map(attrgetter(*columns), records)))
    return TABLES[kind]


def _value(row: Row, field: Field) -> Any:
    column, (kind, *_) = field.name, get_args(field.type) or (field.type,)
    if not row[column]:
        if field.default is MISSING:
            raise row.error(column, "given")
        return field.default
    if kind is str:
        return row[column].removeprefix("'")
    return row.flag(column) if kind is bool else kind(row.number(column))


def _read(folder: Path, kind: type[Record]) -> tuple[Record, ...]:
    rows = read_table(folder / TABLES[kind], [f.name for f in fields(kind) if f.default is MISSING])
    return tuple(kind(**{f.name: _value(row, f) for f in fields(kind)}) for row in rows)


def load(out: str | Path) -> Analysis:
    """Read back what `analyze` wrote to a folder.

    >>> [rally.strokes for rally in load("out").rallies]  # doctest: +SKIP
    """
    out = Path(out)
    if not (out / TABLES[Video]).exists():
        raise UsageError(f"{out}: holds no analysis ({TABLES[Video]} is missing)")
    read_marker(out)
    videos = _read(out, Video)
    folders = [out / video.video for video in videos if video.status != "failed"]
    shots = [
        shot
        for folder in folders
        if (folder / TABLES[Shot]).exists()
        for shot in _read(folder, Shot)
    ]
    return Analysis(videos, _read(out, Rally), _read(out, Stroke), tuple(shots))
