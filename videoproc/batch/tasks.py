"""The tasks that join the stages' results, or write files."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.batch.cache import Entry
from videoproc.media.clips import cut_clip, join_clips
from videoproc.media.frames import read_samples
from videoproc.media.pictures import to_jpeg
from videoproc.models.store import Models
from videoproc.play.rallies import read_play
from videoproc.records.results import Analysis, Shot, Video
from videoproc.records.tracks import FrameChanges, Sample, Sightings, Stretch
from videoproc.records.video import Chunk, Frame, VideoIndex
from videoproc.results.files import replacing, stamp, write_bytes
from videoproc.scenes.shots import list_shots
from videoproc.scenes.survey import survey
from videoproc.scenes.view import classify_view
from videoproc.tracking.chunk import TrackTask, track_chunk
from videoproc.tracking.stretches import MAX_INSERT_S, find_stretches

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
    if index.cut_short_s > gap_s:
        found.append(
            f"the file is cut short: {index.duration_s:.1f} s "
            f"to {index.duration_s + index.cut_short_s:.1f} s is lost"
        )
    status = "partial" if found else "done"
    return Video(
        video=name,
        status=status,
        message="; ".join(found) or None,
        duration_s=round(index.duration_s, 3),
    )


def survey_part(
    chunks: list[Chunk], numbers: list[int], models: Models, pictures: Path
) -> list[Sample]:
    """Survey some frames, keeping their pictures in a folder, since some will be keyframes."""

    def kept(frame: Frame) -> Frame:
        write_bytes(pictures / f"{frame.number}.jpg", to_jpeg(frame.picture))
        return frame

    return survey(map(kept, read_samples(chunks, set(numbers))), models)


@dataclass(frozen=True, slots=True)
class Tracked:
    """A chunk's tracks, which go from worker to worker through the cache and not the scheduler."""

    task: TrackTask
    entry: Entry
    models: Models

    def tracks(self) -> tuple[FrameChanges, Sightings]:
        return self.entry.recall(track_chunk, self.task, self.models)

    def track(self) -> None:
        self.tracks()


def _joined(tracked: list[Tracked]) -> tuple[FrameChanges, NDArray, list[Stretch]]:
    """Return the changes, the frames that show the court, and the stretches that they make."""
    changes, court_frames = [FrameChanges.of([])], [np.empty(0, np.int64)]
    stretches: list[Stretch] = []
    gaps_s = [b.task.chunk.time_s[0] - a.task.chunk.time_s[-1] for a, b in pairwise(tracked)]
    # Sightings are large, so only those of chunks that a stretch could span are held at once.
    for group in np.split(
        np.arange(len(tracked)), np.flatnonzero(np.greater(gaps_s, MAX_INSERT_S)) + 1
    ):
        parts = [tracked[place].tracks() for place in group]
        sightings = Sightings.join([Sightings.of([]), *(own for _, own in parts)])
        changes += [own for own, _ in parts]
        court_frames.append(sightings.frame)
        stretches += find_stretches(sightings)
    return FrameChanges.join(changes), np.concatenate(court_frames), stretches


def read_video(
    name: str, index: VideoIndex, samples: list[Sample], tracked: list[Tracked], models: Models
) -> Analysis:
    """Join a video's chunks, and read its shots and its play from them."""
    changes, court_frames, stretches = _joined(tracked)
    rallies, strokes = read_play(stretches, name, index, models)
    video = replace(video_row(name, index, changes), rallies=len(rallies), strokes=len(strokes))
    if not rallies:
        if not tracked:
            reason = "no view shows the lines of a badminton court from behind one end"
        elif not any(stretch.players_seen.any() for stretch in stretches):
            reason = "a court is shown, but never with a player at each end"
        else:
            shuttle = np.concatenate([s.tracks.shuttle[s.tracks.on_screen, 0] for s in stretches])
            reason = (
                "a court and players are shown, but no rally could be followed; "
                f"the shuttle was seen for {np.isfinite(shuttle).mean():.0%} of that time"
            )
        video = replace(
            video, message="; ".join(filter(None, [video.message, f"no rallies: {reason}"]))
        )
    shots = list_shots(name, index, changes, samples, court_frames)
    return Analysis((video,), tuple(rallies), tuple(strokes), tuple(shots))


def write_keyframes(
    shots: list[Shot], surveyed: dict[int, Path], chunks: list[Chunk], out: Path, models: Models
) -> list[Shot]:
    """Write the shots' keyframes, from the survey's pictures or else by decoding the chunks.

    Return the shots with their views settled and their files named, unless a frame is too damaged.
    """
    wanted = {shot.keyframe_frame: shot for shot in shots}
    jpegs = {number: path.read_bytes() for number, path in surveyed.items()}
    for frame in read_samples(chunks, set(wanted)) if chunks else ():
        shot = wanted[frame.number]
        wanted[frame.number] = replace(shot, view=shot.view or classify_view(frame.picture, models))
        jpegs[frame.number] = to_jpeg(frame.picture)
    for number, jpeg in jpegs.items():
        name = f"{wanted[number].video}/keyframes/shot_{wanted[number].shot:04}.jpg"
        write_bytes(out / name, jpeg)
        wanted[number] = replace(wanted[number], keyframe=name)
    return [*wanted.values()]


def write_clip(chunk: Chunk, end_s: float, path: Path, entry: Entry) -> None:
    """Cut a clip, unless the file that `entry` remembers is still there."""
    if not path.exists() or entry.load() != stamp(path):
        with replacing(path) as partial:
            cut_clip(chunk, end_s, partial)
        entry.store(stamp(path))


def write_reel(clips: list[Path], path: Path) -> None:
    with replacing(path) as partial:
        join_clips(clips, partial)
