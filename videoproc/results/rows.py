"""CSV tables as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.results.typed import seconds, text_of, word

Line = tuple[int, list[str]]  # its number and its cells
_COMMA_NUMBER, _THOUSANDS = re.compile(r"[\d:]*,\d+"), re.compile(r"[1-9]\d?,\d{3}")
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table, which can say where it went wrong."""

    path: Path
    line: int
    cells: dict[str, str]
    decimal_commas: bool  # the table shows that a comma in a number is its decimal point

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
        if not self.decimal_commas and _THOUSANDS.fullmatch(cell := self[column]):
            raise self.error(column, f"{cell.replace(',', '')} or {cell.replace(',', '.')}")
        return time_s

    def video(self) -> str:
        if not self["video"]:
            raise self.error("video", "given")
        return self["video"].removeprefix("'").replace("\\", "/")

    def flag(self, column: str) -> bool:
        if word(self[column]) not in _FLAGS:
            raise self.error(column, "1 or 0")
        return _FLAGS[word(self[column])]


def split_lines(path: Path, errors: str = "strict") -> dict[str, Iterator[Line]]:
    """Return, by each usual separator, a table's lines that are not empty, as that parts them."""
    text = text_of(path, errors)

    def lines(separator: str) -> Iterator[Line]:
        # Not through a StringIO, which takes four bytes a character.
        raw = map(itemgetter(0), re.finditer(r".*\n?", text))
        reader = csv.reader(raw, delimiter=separator, skipinitialspace=True)
        try:
            for given in reader:
                if any(cells := [*map(str.strip, given)]):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}") from error

    return {separator: lines(separator) for separator in ",;\t|"}


def read_table(path: Path, required: Collection[str]) -> list[Row]:
    """Return the rows below the first line that names every required column."""
    for separator, lines in split_lines(path).items():
        for _, cells in lines:
            if set(required) <= set(header := [word(cell) for cell in cells]):
                return _rows(path, header, [*lines], separator)
    raise UsageError(f"{path}: no header row with the columns {', '.join(required)}")


def _rows(path: Path, header: list[str], lines: list[Line], separator: str) -> list[Row]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UsageError(f"{path}: two columns are named {repeated[0]}")
    decimal_commas = separator != "," or any(
        _COMMA_NUMBER.fullmatch(cell) and not _THOUSANDS.fullmatch(cell)
        for _, cells in lines
        for cell in cells
    )
    rows = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise UsageError(f"{path}, line {line}: more cells than the header has columns")
        rows.append(Row(path, line, dict(zip(header, cells, strict=False)), decimal_commas))
    return rows
