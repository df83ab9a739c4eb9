"""One video's way through the stages, as tasks on the cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from videoproc.batch import tasks
from videoproc.batch.cache import Entry, VideoCache, content_key
from videoproc.batch.cluster import Tasks
from videoproc.errors import VideoError
from videoproc.media.index import index_video
from videoproc.models.store import Models
from videoproc.records.results import Analysis, Rally, Shot, Stroke
from videoproc.records.tracks import FrameChanges
from videoproc.records.video import VideoIndex
from videoproc.results.files import drop_stale
from videoproc.results.tables import write_table
from videoproc.scenes.shots import list_shots, watch_chunk
from videoproc.scenes.survey import plan_survey
from videoproc.tracking.chunk import plan_tracking

MIN_FRAME_RATE_HZ = 15
_CLIP_LEAD_S, _CLIP_TAIL_S = 0.5, 1.0
_KEYFRAMES_A_TASK = 16
_CLIP_SHARES = {"none": 0, "highlights": 0.25, "all": 0.6}  # of a run's time, for the progress bar


@dataclass(frozen=True, slots=True)
class VideoRun:
    """The work on one video."""

    tasks: Tasks
    name: str
    path: Path
    out: Path
    models: Models

    def analyze(self, clips: str) -> Analysis:
        """Find the video's rallies and strokes, and write its folder."""
        run, models, cache = self.tasks.run, self.models, VideoCache.of(self.out, self.name)
        share = 0.98 - _CLIP_SHARES[clips]
        index, content = run([(index_video, self.path), (content_key, self.path)], 0.01)
        if (rate_hz := 1 / np.median(np.diff(index.time_s))) < MIN_FRAME_RATE_HZ - 0.5:
            need = f"{MIN_FRAME_RATE_HZ} frames a second are needed to follow a shuttle"
            raise VideoError(f"its frame rate is {rate_hz:.3g}; {need}")

        surveyed = cache.stage("survey", content, models.key("view"))
        calls = [
            (Entry(surveyed / f"{n}.npz").recall, tasks.survey_part, *part, models, surveyed)
            for n, part in enumerate(plan_survey(index))
        ]
        samples = [sample for own in run(calls, 0.15 * share) for sample in own]
        if not samples:
            raise VideoError("none of its pictures can be decoded")

        folder = cache.stage("track", content, models.key("view", "pose", "shuttle"))
        planned = enumerate(plan_tracking(index, samples))
        tracked = [tasks.Tracked(task, Entry(folder / f"{n}.npz"), models) for n, task in planned]
        # The longest first, so that no worker is left alone with one at the end.
        longest = sorted(tracked, key=lambda own: -len(own.task.chunk.pts))
        run([(own.track,) for own in longest], 0.83 * share)
        (found,) = run([(tasks.read_video, self.name, index, samples, tracked, models)], 0.01)

        shots = self._write_shots(found.shots, index, surveyed, 0.02 * share)
        rallies = self._write_clips(found.rallies, index, clips, cache.stage("clips", content))
        write_table(self.out / self.name, Rally, rallies)
        write_table(self.out / self.name, Stroke, found.strokes)
        return replace(found, rallies=rallies, shots=shots)

    def shots(self) -> Analysis:
        """Decode the whole video for its frame-exact shots, and write them."""
        (index,) = self.tasks.run([(index_video, self.path)], 0.01)
        calls = [(watch_chunk, chunk) for chunk in index.split(0, index.frame_count)]
        changes = FrameChanges.join(self.tasks.run(calls, 0.85))
        shots = list_shots(self.name, index, changes, [], changes.frame[:0])
        video = tasks.video_row(self.name, index, changes)
        return Analysis((video,), shots=self._write_shots(shots, index, None, 0.14))

    def _write_shots(
        self, shots: Sequence[Shot], index: VideoIndex, surveyed: Path | None, share: float
    ) -> tuple[Shot, ...]:
        calls = []
        for first in range(0, len(shots), _KEYFRAMES_A_TASK):
            group = shots[first : first + _KEYFRAMES_A_TASK]
            kept = {
                s.keyframe_frame: surveyed / f"{s.keyframe_frame}.jpg" for s in group if surveyed
            }
            kept = {frame: path for frame, path in kept.items() if path.exists()}
            chunks = index.chunks_holding(
                [s.keyframe_frame for s in group if s.keyframe_frame not in kept]
            )
            calls.append((tasks.write_keyframes, group, kept, chunks, self.out, self.models))
        written = tuple(shot for group in self.tasks.run(calls, share) for shot in group)
        write_table(self.out / self.name, Shot, written)
        files = [self.out / shot.keyframe for shot in written if shot.keyframe]
        drop_stale(self.out / self.name, "keyframes", files)
        return written

    def _write_clips(
        self, rallies: Sequence[Rally], index: VideoIndex, clips: str, entries: Path
    ) -> tuple[Rally, ...]:
        calls, files, highlights, written = [], [], [], []
        for rally in rallies:
            if clips == "all" or (clips == "highlights" and rally.highlight_rank):
                name = f"{self.name}/clips/rally_{rally.rally:03}.mp4"
                first = index.frame_at(rally.start_s - _CLIP_LEAD_S)
                stop = index.frame_at(rally.end_s + _CLIP_TAIL_S) + 1
                span = (index.chunk(first, stop), float(index.time_s[stop]))
                calls.append(
                    (
                        tasks.write_clip,
                        *span,
                        self.out / name,
                        Entry(entries / f"{first}-{stop}.npz"),
                    )
                )
                files.append(self.out / name)
                highlights += [self.out / name] if rally.highlight_rank else []
                rally = replace(rally, clip=name)
            written.append(rally)
        self.tasks.run(calls, _CLIP_SHARES[clips])
        if highlights:
            files.append(self.out / self.name / "highlights.mp4")
            self.tasks.run([(tasks.write_reel, highlights, files[-1])], 0)
        drop_stale(self.out / self.name, "clips", files)
        return tuple(written)
