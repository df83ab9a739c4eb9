"""Which parts of a video are known to be lost."""

from collections.abc import Iterable

import numpy as np

from videoproc.records.results import Video
from videoproc.records.video import VideoIndex

_MIN_LOSS_S = 0.5
_SAME_PLACE_S = 1.0
_PLACES_NAMED = 5


def video_row(name: str, index: VideoIndex, damaged: Iterable[int]) -> Video:
    """Return a video's row, which is `partial` and names the spans if any are lost or damaged."""
    lengths_s = np.diff(index.time_s)
    gap_s = max(_MIN_LOSS_S, 10 * float(np.median(lengths_s)))
    slack_s = gap_s / 2  # headers round a file's length
    firsts = np.unique([*index.damaged, *damaged, *np.flatnonzero(lengths_s > gap_s)]).astype(int)
    # Later pictures are built on a damaged one, up to the next keyframe.
    ends = np.append(index.key_frame, index.frame_count)
    stops = ends[np.searchsorted(index.key_frame, firsts, side="right")]
    spans: list[list[float]] = []
    for start_s, end_s in zip(index.time_s[firsts], index.time_s[stops], strict=True):
        if end_s == index.duration_s < start_s + 0.2 and index.cut_short_s > slack_s:
            continue  # the frame in which the file breaks off
        if not spans or start_s > spans[-1][1] + _SAME_PLACE_S:
            spans.append([start_s, end_s])
        spans[-1][1] = end_s
    found = [f"pictures are missing or damaged from {a:.1f} s to {b:.1f} s" for a, b in spans]
    if rest := spans[_PLACES_NAMED:]:
        found[_PLACES_NAMED:] = [f"and in {len(rest)} more places up to {rest[-1][1]:.1f} s"]
    if index.lost_start_s > slack_s:
        found.append(f"0.0 s to {index.lost_start_s:.1f} s is lost, and all times count from there")
    if index.cut_short_s > slack_s:
        end_s = index.duration_s + index.cut_short_s
        found.append(f"the file is cut short: {index.duration_s:.1f} s to {end_s:.1f} s is lost")
    return Video(
        video=name,
        status="partial" if found else "done",
        message="; ".join(found) or None,
        duration_s=round(index.duration_s, 3),
    )
