"""Tracked chunks, and the windows of bounded length in which they are joined again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.batch.cache import Entry
from videoproc.models.store import Models
from videoproc.play.hits import hits_at
from videoproc.play.strokes import read_stretch
from videoproc.play.technique import stroke_parts
from videoproc.records.examples import as_rows
from videoproc.records.play import Passage
from videoproc.records.tracks import FrameChanges, Sightings, Stretch
from videoproc.tracking.chunk import track_chunk
from videoproc.tracking.plan import TrackTask
from videoproc.tracking.stretches import (
    LULL_REACH_S,
    MAX_INSERT_S,
    between_lulls,
    find_stretches,
)
from videoproc.tracking.stroke_crops import stroke_crops

Moments = Sequence[tuple[float, int]]  # hits, each a time and a side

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

    @property
    def key(self) -> object:
        return self.start_s, self.end_s, *(own.entry for own in self.tracked)

    def sightings(self) -> Sightings:
        seen = joined(self.tracked, self.start_s - LULL_REACH_S, self.end_s + LULL_REACH_S)
        return between_lulls(seen, self.start_s, self.end_s)

    def _rows(
        self, seen: Sightings, stretches: list[Stretch], moments: Moments, wanted: Collection[str]
    ) -> tuple[list[int], NDArray[np.void]]:
        places: list[int] = []
        parts = []
        for tracks in (stretch.tracks for stretch in stretches):
            if hits := hits_at(tracks, moments):
                places += hits
                parts.append(stroke_parts(tracks, [*hits.values()], wanted))
        if not parts:
            return [], np.empty(0, np.void)
        whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if "rgb" in wanted:
            chunks = (own.task.chunk for own in self.tracked)
            whole["rgb"] = stroke_crops(chunks, seen, [moments[place] for place in places])
        return places, as_rows(**whole)

    def examples(
        self, moments: Moments, wanted: Collection[str]
    ) -> tuple[list[int], NDArray[np.void]]:
        """Return which of some hits are in this window, and their rows of `Examples`."""
        return self._rows(seen := self.sightings(), [*find_stretches(seen)], moments, wanted)

    def read(self) -> list[Passage]:
        """Find the window's contacts, and have a user's classifier name them if there is one."""
        models, stretches = self.tracked[0].models, [*find_stretches(seen := self.sightings())]
        passages = [read_stretch(stretch, models) for stretch in stretches]
        moments = [(c.time_s, c.side) for passage in passages for c in passage.contacts]
        if not moments or not (own := models.own_classifier()):
            return passages
        from videoproc.models.saved import classify  # scikit-learn takes a second to import

        classes = iter(classify(self._rows(seen, stretches, moments, own["parts"])[1], models))
        return [
            replace(p, contacts=[replace(c, own_class=next(classes)) for c in p.contacts])
            for p in passages
        ]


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
