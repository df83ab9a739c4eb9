"""CSV tables and TOML files as people and spreadsheets save them."""

import csv
import gzip
import io
import math
import re
import tomllib
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError

Lines = list[tuple[int, list[str]]]  # each line's number and cells

_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?) ?s?")
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)
_KIND_NAMES = {
    list: "a list of texts in quotes",
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
}


def word(text: str) -> str:
    """Return a heading or a name from a fixed list in the spelling that we use."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def seconds(text: str) -> float | None:
    """Return a time such as `63,5` or `1:03.5` in seconds; None if it is not one."""
    if not (clock := _CLOCK.fullmatch(text.strip().replace(",", "."))):
        return None
    return sum(
        float(part or 0) * unit for part, unit in zip(clock.groups(), (3600, 60, 1), strict=True)
    )


def _text(path: Path, errors: str = "strict") -> str:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors).read()
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error


def read_options(path: Path, kinds: dict[str, tuple[type, ...]]) -> dict[str, Any]:
    """Return a TOML file's options, which must be among those named and of their kinds."""
    try:
        given = tomllib.loads(text := _text(path))
    except tomllib.TOMLDecodeError as error:
        hint = "text goes in quotes, and in single quotes if it has backslashes"
        raise UsageError(f"{path}: not valid TOML: {error}; {hint}") from error
    options = {}
    for key, value in given.items():
        before = re.split(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)[0]
        place = f"{path}, line {before.count(chr(10)) + 1}"
        if (name := word(key)) not in kinds:
            close = get_close_matches(name, kinds, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the options are {', '.join(kinds)}"
            raise UsageError(f"{place}: unknown option {key}; {hint}")
        if name in options:
            raise UsageError(f"{place}: {name} is given twice")
        if int in kinds[name] and str not in kinds[name] and str(value).strip().isdecimal():
            value = int(value)
        if type(value) not in kinds[name] or (type(value) is list and {*map(type, value)} - {str}):
            raise UsageError(f"{place}: {key} must be {_KIND_NAMES[kinds[name][0]]}")
        options[name] = value
    return options


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table, which can say where it went wrong."""

    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, column: str, expected: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {self.line}: {column} is {self[column]!r}, but must be {expected}"
        )

    def number(self, column: str) -> float:
        with suppress(ValueError):
            if math.isfinite(number := float(self[column].replace(",", "."))):
                return number
        raise self.error(column, "a number")

    def choice(self, column: str, choices: Collection[str]) -> str:
        if word(self[column]) not in choices:
            raise self.error(column, f"one of {', '.join(choices)}")
        return word(self[column])

    def seconds(self, column: str) -> float:
        if (time_s := seconds(self[column])) is None:
            raise self.error(column, "a time such as 63.5 or 1:03.5")
        return time_s

    def video(self) -> str:
        if not self["video"]:
            raise self.error("video", "given")
        return self["video"].removeprefix("'").replace("\\", "/")

    def flag(self, column: str) -> bool:
        if word(self[column]) not in _FLAGS:
            raise self.error(column, "1 or 0")
        return _FLAGS[word(self[column])]


def split_lines(path: Path, errors: str = "strict") -> Iterator[Lines]:
    """Yield a table's lines as each usual separator would part them."""
    text = _text(path, errors)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}") from error


def read_table(path: Path, required: Collection[str]) -> list[Row]:
    """Return the rows below the first line that names every required column."""
    for lines in split_lines(path):
        for place, (_, cells) in enumerate(lines):
            if set(required) <= set(header := [word(cell) for cell in cells]):
                return _rows(path, header, lines[place + 1 :])
    raise UsageError(f"{path}: no header row with the columns {', '.join(required)}")


def _rows(path: Path, header: list[str], lines: Lines) -> list[Row]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UsageError(f"{path}: two columns are named {repeated[0]}")
    rows = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise UsageError(f"{path}, line {line}: more cells than the header has columns")
        if any(cells):
            rows.append(Row(path, line, dict(zip(header, cells, strict=False))))
    return rows
