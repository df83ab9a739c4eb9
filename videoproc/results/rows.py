"""CSV tables as people and spreadsheets save them."""

import csv
import io
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.results.typed import seconds, text_of, word

Lines = list[tuple[int, list[str]]]  # each line's number and cells
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)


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
    text = text_of(path, errors)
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
