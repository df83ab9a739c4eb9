"""The table in which a user corrects a video's results. We read it and never write it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.play.rules import MAX_POINTS
from videoproc.records.play import Correction
from videoproc.records.results import END_REASONS
from videoproc.records.tracks import SIDES
from videoproc.results.rows import Row, read_table

CHANGES = (
    "type",
    "side",
    "time",
    "add_stroke",
    "delete_stroke",
    "winner",
    "end_reason",
    "score_a",
    "score_b",
    "add_rally",
    "delete_rally",
)


def _value(row: Row, change: str, types: Collection[str]) -> str | float | None:
    if change == "type" or (change == "add_stroke" and row["value"]):
        return row.choice("value", types)
    if change in ("side", "winner", "end_reason"):
        return row.choice("value", END_REASONS if change == "end_reason" else SIDES)
    if change == "add_rally" and row.seconds("value") <= row.seconds("time_s"):
        raise row.error("value", "the rally's end, after its start in time_s")
    if change in ("time", "add_rally"):
        return row.seconds("value")
    if change in ("score_a", "score_b"):
        if row.number("value") not in range(MAX_POINTS):
            raise row.error("value", f"a score from 0 to {MAX_POINTS - 1}")
        return int(row.number("value"))
    return None


def _rows(folder: Path, required: list[str]) -> list[Row]:
    found = sorted(folder.glob("[Cc][Oo][Rr][Rr][Ee][Cc][Tt][Ii][Oo][Nn][Ss]*.[Cc][Ss][Vv]"))
    # A browser numbers a second download, which is then the one that the user means.
    if len(found) > 1:
        raise UsageError(f"{folder}: holds both {found[0].name} and {found[1].name}; keep one")
    return [row for path in found for row in read_table(path, required)]


def read_corrections(
    out: Path, videos: Collection[str], types: Collection[str]
) -> dict[str, list[Correction]]:
    """Return each video's corrections: those at the top of `out`, then those in its own folder."""
    required = ["time_s", "change"]
    rows: dict[str, list[Row]] = {name: [] for name in videos}
    for row in _rows(out, [*required, "video"]):
        if row.video() not in videos and not (out / row.video()).is_dir():
            raise row.error("video", "a video of this folder")
        rows.get(row.video(), []).append(row)
    found = {}
    for name, shared in rows.items():
        own = _rows(out / name, required)
        if other := next((row for row in own if row["video"] and row.video() != name), None):
            raise other.error("video", f"{name}, whose folder this is")
        earlier, later = ([_correction(row, types) for row in part] for part in (shared, own))
        # The report saves the corrections that it already shows along with the new ones.
        repeated = {replace(fix, place="") for fix in later}
        found[name] = [fix for fix in earlier if replace(fix, place="") not in repeated] + later
    return found


def _correction(row: Row, types: Collection[str]) -> Correction:
    change = row.choice("change", CHANGES)
    side = row.choice("side", SIDES) if row["side"] or change == "add_stroke" else None
    place = f"{row.path.name}, line {row.line}"
    return Correction(place, row.seconds("time_s"), side, change, _value(row, change, types))
