"""CSV tables as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from videoproc.errors import UsageError

_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?) ?s?")
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)


def word(text: str) -> str:
    """Return a heading or a name from a fixed list in the spelling that we use."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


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
        try:
            return float(self[column].replace(",", "."))
        except ValueError:
            raise self.error(column, "a number") from None

    def seconds(self, column: str) -> float:
        if not (clock := _CLOCK.fullmatch(self[column].replace(",", "."))):
            raise self.error(column, "a time such as 63.5 or 1:03.5")
        return sum(
            float(part or 0) * unit
            for part, unit in zip(clock.groups(), (3600, 60, 1), strict=True)
        )

    def flag(self, column: str) -> bool:
        if word(self[column]) not in _FLAGS:
            raise self.error(column, "1 or 0")
        return _FLAGS[word(self[column])]


def read_table(path: Path, required: Collection[str]) -> list[Row]:
    """Return the rows below the first line that names every required column."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}") from error
        for place, (_, cells) in enumerate(lines):
            if set(required) <= set(header := [word(cell) for cell in cells]):
                return _rows(path, header, lines[place + 1 :])
    raise UsageError(f"{path}: no header row with the columns {', '.join(required)}")


def _rows(path: Path, header: list[str], lines: list[tuple[int, list[str]]]) -> list[Row]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UsageError(f"{path}: two columns are named {repeated[0]}")
    rows = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise UsageError(f"{path}, line {line}: more cells than the header has columns")
        if any(cells):
            rows.append(Row(path, line, dict(zip(header, cells, strict=False))))
    return rows
