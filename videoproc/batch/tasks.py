"""The tasks that join the stages' results, or write files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from videoproc.batch.cache import Entry
from videoproc.media.clips import cut_clip, join_clips
from videoproc.models.store import Models
from videoproc.play.rallies import read_play
from videoproc.records.results import Analysis, Shot, Video
from videoproc.records.tracks import FrameChanges, Sample, Sightings
from videoproc.records.video import Chunk, VideoIndex
from videoproc.results.files import replacing, stamp, write_bytes
from videoproc.scenes.shots import list_shots, read_keyframes
from videoproc.tracking.stretches import find_stretches

_MIN_LOSS_S = 0.5


def video_row(name: str, index: VideoIndex, changes: FrameChanges) -> Video:
    """Return a video's row, which is `partial` and names the spans if any are known to be lost."""
    lengths_s = np.diff(index.time_s)
    gap_s = max(_MIN_LOSS_S, 10 * float(np.median(lengths_s)))
    spans = [index.time_s[frame : frame + 2] for frame in np.flatnonzero(lengths_s > gap_s)]
    damaged = changes.frame[changes.damaged]
    runs = np.split(damaged, np.flatnonzero(np.diff(index.time_s[damaged]) > 2) + 1)
    spans += [index.time_s[[run[0], run[-1] + 1]] for run in runs if len(run)]
    found = [
        f"pictures are missing or damaged from {a:.1f} s to {b:.1f} s"
        for a, b in sorted(map(tuple, spans))
    ]
    found[5:] = [f"and in {len(found) - 5} more places"] * (len(found) > 5)
    if index.stated_duration_s and index.stated_duration_s - index.duration_s > gap_s:
        found.append(
            f"the file is cut short: {index.duration_s:.1f} s "
            f"to {index.stated_duration_s:.1f} s is lost"
        )
    status = "partial" if found else "done"
    return Video(
        video=name,
        status=status,
        message="; ".join(found) or None,
        duration_s=round(index.duration_s, 3),
    )


def read_video(
    name: str,
    index: VideoIndex,
    samples: list[Sample],
    tracked: list[tuple[FrameChanges, Sightings]],
    models: Models,
) -> Analysis:
    """Join a video's chunks, and read its shots and its play from them."""
    changes = FrameChanges.join([FrameChanges.of([]), *(own for own, _ in tracked)])
    sightings = Sightings.join([Sightings.of([]), *(own for _, own in tracked)])
    stretches = list(find_stretches(sightings))
    rallies, strokes = read_play(stretches, name, index, models)
    video = replace(video_row(name, index, changes), rallies=len(rallies), strokes=len(strokes))
    if not rallies:
        if not tracked:
            reason = "no view shows the lines of a badminton court from behind one end"
        elif not any(stretch.players_seen.any() for stretch in stretches):
            reason = "a court is shown, but never with a player at each end"
        else:
            reason = "a court and players are shown, but no serve or exchange of strokes"
        video = replace(
            video, message="; ".join(filter(None, [video.message, f"no rallies: {reason}"]))
        )
    shots = list_shots(name, index, changes, samples, sightings.frame)
    return Analysis((video,), tuple(rallies), tuple(strokes), tuple(shots))


def write_keyframes(
    shots: list[Shot], chunks: list[Chunk], out: Path, models: Models
) -> list[Shot]:
    """Write the shots' keyframes, and return the shots with the files' names."""
    written = []
    for shot, jpeg in read_keyframes(shots, chunks, models):
        name = f"{shot.video}/keyframes/shot_{shot.shot:04}.jpg"
        if jpeg:
            write_bytes(out / name, jpeg)
        written.append(replace(shot, keyframe=name if jpeg else None))
    return written


def write_clip(chunk: Chunk, end_s: float, path: Path, entry: Entry) -> None:
    """Cut a clip, unless the file that `entry` remembers is still there."""
    if not path.exists() or entry.load() != stamp(path):
        with replacing(path) as partial:
            cut_clip(chunk, end_s, partial)
        entry.store(stamp(path))


def write_reel(clips: list[Path], path: Path) -> None:
    with replacing(path) as partial:
        join_clips(clips, partial)
