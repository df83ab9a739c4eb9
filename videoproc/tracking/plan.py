"""Which chunks of a video to track, given what the survey saw."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from videoproc.records.court import Court
from videoproc.records.tracks import Sample
from videoproc.records.video import Chunk, VideoIndex

_CLOSER = 1.25
_GLANCE_S, _MIN_SKIPPED_S, _MAX_REPLAY_S = 2.6, 1.0, 60.0


@dataclass(frozen=True, slots=True)
class TrackTask:
    """A chunk to track, and what the survey saw around it."""

    chunk: Chunk
    courts: list[Court]
    # After this the survey saw no court, so tracking may stop as soon as the court is gone.
    last_court_s: float
    # If this is only a glance at what is probably a replay: when that is over at the latest.
    take_end_s: float | None = None


def _closer_takes(samples: list[Sample]) -> Iterator[tuple[int, int]]:
    """Yield the (first, stop) of each run of samples with a much larger court than the last."""
    usual = np.inf
    for shown, group in groupby(enumerate(samples), lambda own: own[1].court is not None):
        places, run = zip(*group, strict=True)
        if shown:
            sizes = [float(sample.court.px_per_m(np.zeros(2))) for sample in run]
            if min(sizes) > _CLOSER * usual and run[-1].time_s - run[0].time_s < _MAX_REPLAY_S:
                yield places[0], places[-1] + 1
            usual = sizes[-1]


def plan_tracking(
    index: VideoIndex, samples: list[Sample], live: Collection[int] = ()
) -> list[TrackTask]:
    """Return overlapping chunks over every stretch between two samples of which one has a court.

    A long take from closer up gets only a glance, unless its first frame is among the `live`.
    """
    edges = [0, *(sample.frame for sample in samples[1:]), index.frame_count]
    wanted = [any(s.court for s in samples[i : i + 2]) for i in range(len(samples))]
    tasks: list[TrackTask] = []
    for first, stop in _closer_takes(samples):
        start, last_s = samples[first], samples[stop - 1].time_s
        if (
            start.court
            and start.frame not in live
            and start.frame in index.key_frame
            and last_s > start.time_s + _GLANCE_S + _MIN_SKIPPED_S
        ):
            wanted[first - 1 : stop] = [False] * (stop - first + 1)
            glance = index.chunk(start.frame, index.frame_at(start.time_s + _GLANCE_S))
            tasks.append(TrackTask(glance, [start.court], last_s, float(index.time_s[edges[stop]])))
    # What lies between two such stretches of one long GOP has to be decoded anyway.
    gops = np.searchsorted(index.key_frame, edges, side="right")
    for one, other in pairwise(np.flatnonzero(wanted)):
        if gops[one] == gops[other]:
            wanted[one:other] = [True] * (other - one)
    for is_wanted, group in groupby(range(len(samples)), wanted.__getitem__):
        places = list(group)
        chunks = index.split(edges[places[0]], edges[places[-1] + 1]) if is_wanted else []
        for chunk in chunks:
            first, last = np.searchsorted(edges, (chunk.frames[0], chunk.frames[-1]))
            seen = samples[max(0, first - 1) : last + 1]
            courts = {
                sample.court.homography.tobytes(): sample.court for sample in seen if sample.court
            }
            last_s = samples[places[-1]].time_s
            tasks += [TrackTask(chunk, [*courts.values()], last_s)] if courts else []
    return sorted(tasks, key=lambda task: task.chunk.first_frame)
