"""A folder of labelled strokes: `strokes.csv`, and optionally `clips.csv`."""

from dataclasses import dataclass, field
from pathlib import Path

from videoproc.records.results import STROKE_TYPES
from videoproc.records.tracks import SIDES
from videoproc.results.typed import Row, read_table, word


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


def _label(row: Row) -> Label:
    if word(row["side"]) not in SIDES:
        raise row.error("side", "near or far")
    types = frozenset(word(name) for name in row["type"].split("|") if name.strip())
    if not types <= set(STROKE_TYPES):
        raise row.error("type", f"one of {', '.join(STROKE_TYPES)}")
    backhand = row.flag("backhand") if row["backhand"] else None
    return Label(row["rally"], row.seconds("time_s"), word(row["side"]), types, backhand)


def read_labels(folder: Path) -> dict[str, LabelledVideo]:
    """Return each labelled video by name, with its strokes in time order."""
    videos = {}
    if (folder / "clips.csv").exists():
        for row in read_table(folder / "clips.csv", ["video"]):
            if not row["has_strokes"] or row.flag("has_strokes"):
                videos[row.video()] = LabelledVideo(word(row["split"]), row["group"])
    for row in read_table(folder / "strokes.csv", ["video", "time_s", "side"]):
        if not row["observed"] or row.flag("observed"):
            videos.setdefault(row.video(), LabelledVideo()).strokes.append(_label(row))
    for video in videos.values():
        video.strokes.sort(key=lambda label: label.time_s)
    return videos
