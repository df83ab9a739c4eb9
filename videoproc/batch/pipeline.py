"""One video's way through the stages, as tasks on the cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from videoproc.batch import tasks
from videoproc.batch.cache import VideoCache, content_key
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
from videoproc.scenes.survey import plan_survey, survey
from videoproc.tracking.chunk import plan_tracking, track_chunk

MIN_FRAME_RATE_HZ = 15
_CLIP_LEAD_S, _CLIP_TAIL_S = 0.3, 0.5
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
            need = f"{MIN_FRAME_RATE_HZ} are needed to follow a shuttle"
            raise VideoError(f"it has {rate_hz:.3g} frames a second; {need}")

        entry = cache.stage("survey", content, models.key("view"))
        calls = [
            (entry(n).recall, survey, *task, models) for n, task in enumerate(plan_survey(index))
        ]
        samples = [sample for own in run(calls, 0.15 * share) for sample in own]
        if not samples:
            raise VideoError("none of its pictures can be decoded")

        entry = cache.stage("track", content, models.key("view", "pose", "shuttle"))
        # The longest first, so that no worker is left alone with one at the end.
        chunks = sorted(
            enumerate(plan_tracking(index, samples)), key=lambda own: -len(own[1].chunk.pts)
        )
        tracked = run(
            [(entry(n).recall, track_chunk, task, models) for n, task in chunks], 0.8 * share
        )
        (found,) = run([(tasks.read_video, self.name, index, samples, tracked, models)], 0.01)

        shots = self._write_shots(found.shots, index, 0.05 * share)
        rallies = self._write_clips(found.rallies, index, clips, content)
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
        return Analysis((video,), shots=self._write_shots(shots, index, 0.14))

    def _write_shots(
        self, shots: Sequence[Shot], index: VideoIndex, share: float
    ) -> tuple[Shot, ...]:
        calls = []
        for first in range(0, len(shots), _KEYFRAMES_A_TASK):
            group = shots[first : first + _KEYFRAMES_A_TASK]
            chunks = index.chunks_holding([shot.keyframe_frame for shot in group])
            calls.append((tasks.write_keyframes, group, chunks, self.out, self.models))
        written = tuple(shot for group in self.tasks.run(calls, share) for shot in group)
        write_table(self.out / self.name, Shot, written)
        files = [self.out / shot.keyframe for shot in written if shot.keyframe]
        drop_stale(self.out / self.name, "keyframes", files)
        return written

    def _write_clips(
        self, rallies: Sequence[Rally], index: VideoIndex, clips: str, content: str
    ) -> tuple[Rally, ...]:
        entry = VideoCache.of(self.out, self.name).stage("clips", content)
        calls, files, highlights, written = [], [], [], []
        for rally in rallies:
            if clips == "all" or (clips == "highlights" and rally.highlight_rank):
                name = f"{self.name}/clips/rally_{rally.rally:03}.mp4"
                first = index.frame_at(rally.start_s - _CLIP_LEAD_S)
                stop = index.frame_at(rally.end_s + _CLIP_TAIL_S) + 1
                span = (index.chunk(first, stop), float(index.time_s[stop]))
                calls.append((tasks.write_clip, *span, self.out / name, entry(f"{first}-{stop}")))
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
