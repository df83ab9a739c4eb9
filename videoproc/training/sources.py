"""What in a data folder may be trained on. Nothing here yields the test split."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from videoproc.media.frames import read_frames
from videoproc.media.index import index_video
from videoproc.records.court import Court
from videoproc.records.video import Frame
from videoproc.scenes.court import find_court
from videoproc.scenes.probe import MIN_SUPPORT_TO_FIND, LineProbe

_MAX_FRAMES = 700


def read_rows(path: Path) -> list[dict[str, str]]:
    """Return the rows of one of the data folder's tables."""
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def is_test_still(path: Path) -> bool:
    """Stills are named for their broadcast, and every third broadcast is for testing."""
    return int(path.name[1:3]) % 3 == 0


@dataclass(frozen=True, slots=True)
class Source:
    """A video, and the venue group that it must be held out with."""

    path: Path
    group: str


def training_videos(data: Path) -> list[Source]:
    """Return the training rallies and the unlabelled footage."""
    clips = read_rows(data / "rallies/clips.csv")
    labelled = [
        Source(data / "rallies" / c["video"], c["group"]) for c in clips if c["split"] == "train"
    ]
    return labelled + [Source(path, path.stem) for path in sorted((data / "footage").glob("*.mp4"))]


def court_frames(path: Path) -> tuple[Court, list[Frame]] | None:
    """Return a short video's court and the frames that show it; None if it has no steady play."""
    index = index_video(path)
    if index.frame_count < 20 * index.duration_s:
        return None
    frames = list(read_frames(index.chunk(0, _MAX_FRAMES)))
    tries: Iterator[Court | None] = (
        find_court(f.picture.y) for f in frames[len(frames) // 3 :: 40]
    )
    court = next(filter(None, tries), None)
    if court is None:
        return None
    probe = LineProbe(court, frames[0].picture.y.shape)
    return court, [f for f in frames if probe.support(f.picture.y) > MIN_SUPPORT_TO_FIND]
