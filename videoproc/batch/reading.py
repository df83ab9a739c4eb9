"""The task that joins a video's tracked chunks, and reads its shots and rallies from them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from videoproc.batch.windows import Tracked
from videoproc.media.sound import levels_db
from videoproc.models.store import Models
from videoproc.play.rallies import read_play, why_no_rallies
from videoproc.records.play import Passage, SeenRally
from videoproc.records.results import Shot, Video
from videoproc.records.tracks import FrameChanges, Sample
from videoproc.records.video import VideoIndex
from videoproc.scenes.damage import video_row
from videoproc.scenes.shots import list_shots
from videoproc.scenes.survey import sample_frames

_CHEER_S = np.array([1.0, 3.5])  # after the last hit


def _with_crowd(rallies: list[SeenRally], index: VideoIndex) -> list[SeenRally]:
    spans_s = ((seen.strokes[-1].time_s or 0) + _CHEER_S for seen in rallies)
    levels = levels_db([index.chunk(index.frame_at(a), index.frame_at(b) + 1) for a, b in spans_s])
    return [
        replace(seen, rally=replace(seen.rally, crowd_db=level and round(level, 1)))
        for seen, level in zip(rallies, levels, strict=True)
    ]


def read_video(
    name: str,
    index: VideoIndex,
    samples: list[Sample],
    tracked: Sequence[Tracked],
    passages: list[Passage],
    models: Models,
) -> tuple[Video, list[Shot], list[SeenRally], tuple[int, ...]]:
    """Join what a video's tasks found, and read its shots and its rallies from that.

    The last result is the first frames of the takes that a glance did not prove to be replays.
    """
    parts = [(changes, seen.frame) for changes, seen in (own.tracks() for own in tracked)]
    changes = FrameChanges.join([FrameChanges.of([]), *(own for own, _ in parts)])
    court_frames = np.unique(np.concatenate([changes.frame[:0], *(own for _, own in parts)]))
    unread = set(sample_frames(index)) - {sample.frame for sample in samples if not sample.damaged}
    video = video_row(name, index, [*changes.frame[changes.damaged], *unread])
    rallies = read_play(passages, name, index, models)
    unproven = []
    for task in (own.task for own in tracked if own.task.take_end_s):
        start_s, end_s = task.chunk.time_s[[0, -1]] + (-0.01, 0)
        linked = [
            n
            for n, seen in enumerate(rallies)
            if start_s <= (seen.rally.replay_start_s or -1) <= end_s
        ]
        unproven += [] if linked else [task.chunk.first_frame]
        for n in linked:
            rally = replace(rallies[n].rally, replay_end_s=round(task.take_end_s or 0, 3))
            rallies[n] = replace(rallies[n], rally=rally)
    if not unproven:  # or all this is read again
        rallies = _with_crowd(rallies, index)
    if not rallies:
        video = video.noting(f"no rallies: {why_no_rallies(passages)}")
    return video, list_shots(name, index, changes, samples, court_frames), rallies, tuple(unproven)
