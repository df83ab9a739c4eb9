"""One video's way through the stages, as tasks on the cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from distributed import Client, as_completed

from videoproc.batch import tasks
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

Result = TypeVar("Result")

MIN_FRAME_RATE_HZ = 15
_CLIP_LEAD_S, _CLIP_TAIL_S = 0.3, 0.5
_KEYFRAMES_A_TASK = 24


class _Call:
    """A function with its arguments, in which Dask should not look for futures or graphs."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self._function, self._arguments = function, arguments

    def __call__(self) -> Any:
        return self._function(*self._arguments)


@dataclass(frozen=True, slots=True)
class VideoRun:
    """The work on one video. `advance` is told of each share of it that gets done."""

    client: Client
    name: str
    path: Path
    out: Path
    models: Models
    advance: Callable[[float], None]

    def _map(
        self, function: Callable[..., Result], calls: Sequence[Sequence[Any]], share: float
    ) -> list[Result]:
        futures = [
            self.client.submit(_Call(function, call), key=f"{function.__name__}-{uuid4().hex}")
            for call in calls
        ]
        try:
            results = {}
            for future in as_completed(futures, loop=self.client.loop):
                results[future.key] = future.result()
                self.advance(share / len(calls))
            return [results[future.key] for future in futures]
        finally:
            for future in futures:
                future.release()

    def _one(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return self._map(function, [arguments], 0.01)[0]

    def _write_shots(
        self, shots: Sequence[Shot], index: VideoIndex, share: float
    ) -> tuple[Shot, ...]:
        groups = [
            shots[first : first + _KEYFRAMES_A_TASK]
            for first in range(0, len(shots), _KEYFRAMES_A_TASK)
        ]
        calls = [
            (own, index.chunks_holding([s.keyframe_frame for s in own]), self.out, self.models)
            for own in groups
        ]
        written = tuple(
            shot for own in self._map(tasks.write_keyframes, calls, share) for shot in own
        )
        write_table(self.out / self.name, Shot, written)
        drop_stale(
            self.out / self.name,
            "keyframes",
            [self.out / s.keyframe for s in written if s.keyframe],
        )
        return written

    def _write_clips(
        self, rallies: Sequence[Rally], index: VideoIndex, clips: str, share: float
    ) -> tuple[Rally, ...]:
        calls, highlights, written = [], [], []
        for rally in rallies:
            if clips == "all" or (clips == "highlights" and rally.highlight_rank):
                name = f"{self.name}/clips/rally_{rally.rally:03}.mp4"
                first, last = (
                    index.frame_at(rally.start_s - _CLIP_LEAD_S),
                    index.frame_at(rally.end_s + _CLIP_TAIL_S),
                )
                calls.append(
                    (index.chunk(first, last + 1), float(index.time_s[last + 1]), self.out / name)
                )
                highlights += [self.out / name] if rally.highlight_rank else []
                rally = replace(rally, clip=name)
            written.append(rally)
        self._map(tasks.write_clip, calls, share)
        files = [path for _, _, path in calls]
        if highlights:
            files.append(self.out / self.name / "highlights.mp4")
            self._one(tasks.write_reel, highlights, files[-1])
        drop_stale(self.out / self.name, "clips", files)
        return tuple(written)

    def analyze(self, clips: str) -> Analysis:
        """Find the video's rallies and strokes, and write its folder."""
        clip_share = {"none": 0, "highlights": 0.25, "all": 0.6}[clips]
        share = 0.97 - clip_share
        index = self._one(index_video, self.path)
        if (rate_hz := 1 / np.median(np.diff(index.time_s))) < MIN_FRAME_RATE_HZ - 0.5:
            raise VideoError(
                f"{rate_hz:.3g} frames a second is too few to follow a shuttle; "
                f"{MIN_FRAME_RATE_HZ} are needed"
            )
        surveyed = self._map(
            survey, [(*task, self.models) for task in plan_survey(index)], 0.15 * share
        )
        samples = [sample for own in surveyed for sample in own]
        if not samples:
            raise VideoError("none of its pictures can be decoded")
        tracked = self._map(
            track_chunk,
            [(task, self.models) for task in plan_tracking(index, samples)],
            0.8 * share,
        )
        found = self._one(tasks.read_video, self.name, index, samples, tracked, self.models)
        shots = self._write_shots(found.shots, index, 0.05 * share)
        rallies = self._write_clips(found.rallies, index, clips, clip_share)
        write_table(self.out / self.name, Rally, rallies)
        write_table(self.out / self.name, Stroke, found.strokes)
        return replace(found, rallies=rallies, shots=shots)

    def shots(self) -> Analysis:
        """Decode the whole video for its frame-exact shots, and write them."""
        index = self._one(index_video, self.path)
        changes = FrameChanges.join(
            self._map(watch_chunk, [(chunk,) for chunk in index.split(0, index.frame_count)], 0.8)
        )
        shots = self._write_shots(
            list_shots(self.name, index, changes, [], changes.frame[:0]), index, 0.19
        )
        return Analysis((tasks.video_row(self.name, index, changes),), shots=shots)
