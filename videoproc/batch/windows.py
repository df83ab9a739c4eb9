"""Tracked chunks, and the windows of bounded length in which they are joined again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from videoproc.batch.cache import Entry
from videoproc.models.store import Models
from videoproc.play.strokes import read_stretch
from videoproc.records.play import Passage
from videoproc.records.tracks import FrameChanges, PictureTracks, Sightings
from videoproc.tracking.chunk import TrackTask, track_chunk
from videoproc.tracking.stretches import (
    LULL_REACH_S,
    MAX_INSERT_S,
    between_lulls,
    find_stretches,
    picture_tracks,
)

_WINDOW_S = 200.0


@dataclass(frozen=True, slots=True)
class Tracked:
    """A chunk's tracks, which go from worker to worker through the cache and not the scheduler."""

    task: TrackTask
    entry: Entry
    models: Models

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self.task.chunk.time_s[0]), float(self.task.chunk.time_s[-1])

    def tracks(self) -> tuple[FrameChanges, Sightings]:
        return self.entry.recall(track_chunk, self.task, self.models)

    def track(self) -> None:
        self.tracks()


def touching(tracked: Sequence[Tracked], start_s: float, end_s: float) -> list[Tracked]:
    return [own for own in tracked if own.span_s[0] <= end_s and own.span_s[1] >= start_s]


def joined(tracked: Sequence[Tracked], start_s: float, end_s: float) -> Sightings:
    """Return some chunks' sightings between two times."""
    parts = (own.tracks()[1] for own in tracked)
    inside = [own[(own.time_s >= start_s) & (own.time_s <= end_s)] for own in parts]
    return Sightings.join([Sightings.of([]), *inside])


@dataclass(frozen=True, slots=True)
class Window:
    """Chunks that no rally runs out of, or those from one lull to another if there are too many."""

    tracked: list[Tracked]
    start_s: float
    end_s: float

    def sightings(self) -> Sightings:
        seen = joined(self.tracked, self.start_s - LULL_REACH_S, self.end_s + LULL_REACH_S)
        return between_lulls(seen, self.start_s, self.end_s)

    def read(self) -> list[Passage]:
        models = self.tracked[0].models
        return [read_stretch(stretch, models) for stretch in find_stretches(self.sightings())]


def plan_windows(tracked: Sequence[Tracked]) -> list[Window]:
    groups: list[list[Tracked]] = []
    for own in tracked:
        if not groups or own.span_s[0] - groups[-1][-1].span_s[1] > MAX_INSERT_S:
            groups.append([])
        groups[-1].append(own)
    windows = []
    for group in groups:
        start_s, end_s = group[0].span_s[0], group[-1].span_s[1]
        cuts_s = np.linspace(start_s, end_s, max(1, round((end_s - start_s) / _WINDOW_S)) + 1)
        for a, b in pairwise([-np.inf, *cuts_s[1:-1].tolist(), np.inf]):
            windows.append(Window(touching(group, a - LULL_REACH_S, b + LULL_REACH_S), a, b))
    return windows


def all_picture_tracks(tracked: Sequence[Tracked]) -> Iterator[PictureTracks]:
    """Yield a video's tracks stretch by stretch, holding one window of them at a time."""
    return (part for window in plan_windows(tracked) for part in picture_tracks(window.sightings()))
