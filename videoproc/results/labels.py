"""A folder of labelled strokes: `strokes.csv`, and optionally `clips.csv`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from videoproc.records.results import STROKE_TYPES
from videoproc.records.tracks import SIDES
from videoproc.results.rows import Row, read_table
from videoproc.results.typed import word


@dataclass(frozen=True, slots=True)
class Label:
    """A stroke that really happened."""

    rally: str
    time_s: float
    side: str
    types: frozenset[str]  # any of these is right; empty if the type is not labelled
    backhand: bool | None


@dataclass(frozen=True, slots=True)
class LabelledVideo:
    """A video in which every stroke on screen is labelled."""

    split: str = ""
    group: str = ""
    strokes: list[Label] = field(default_factory=list)


def _label(row: Row, column: str, known: Collection[str] | None) -> Label:
    if word(row["side"]) not in SIDES:
        raise row.error("side", "near or far")
    types = frozenset(
        word(name.removeprefix("'")) for name in row[column].split("|") if name.strip()
    )
    if known is not None and not types <= set(known):
        raise row.error(column, f"one of {', '.join(known)}")
    backhand = row.flag("backhand") if row["backhand"] else None
    return Label(row["rally"], row.seconds("time_s"), word(row["side"]), types, backhand)


def read_labels(
    folder: Path, column: str = "type", known: Collection[str] | None = STROKE_TYPES
) -> dict[str, LabelledVideo]:
    """Return each labelled video by name, with its strokes in time order.

    Their types are read from a column. Unless `known` limits those, the column must be there.
    """
    videos = {}
    if (folder / "clips.csv").exists():
        for row in read_table(folder / "clips.csv", ["video"]):
            if not row["has_strokes"] or row.flag("has_strokes"):
                videos[row.video()] = LabelledVideo(word(row["split"]), row["group"])
    for row in read_table(
        folder / "strokes.csv", ["video", "time_s", "side", *[column] * (known is None)]
    ):
        if not row["observed"] or row.flag("observed"):
            videos.setdefault(row.video(), LabelledVideo()).strokes.append(
                _label(row, column, known)
            )
    for video in videos.values():
        video.strokes.sort(key=lambda label: label.time_s)
    return videos
