"""A video's list of shots, each with its keyframe, view and camera motion."""

from bisect import bisect_left, insort
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.media.frames import read_frames
from videoproc.records.results import Shot
from videoproc.records.tracks import FrameChanges, Sample
from videoproc.records.video import Chunk, VideoIndex
from videoproc.scenes.cuts import ChangeLog, find_cuts, find_dissolves, same_shot

# Slower than this, in picture sides a second, is a camera at rest.
_STILL_PER_S = 0.004
_SAME_BOUNDARY_S = 0.6


def watch_chunk(chunk: Chunk) -> FrameChanges:
    """Decode a chunk for its cuts and camera motion alone."""
    log = ChangeLog()
    for _ in log.watch(read_frames(chunk, vectors=True)):
        pass
    return log.changes()


def _with_camera(shot: Shot, changes: FrameChanges) -> Shot:
    """Add the camera's net move, if it was measured over much of the shot."""
    first, stop = np.searchsorted(changes.frame, (shot.first_frame + 1, shot.last_frame + 1))
    steps = changes.camera[first:stop].astype(float)
    steps = steps[np.isfinite(steps[:, 0])]
    frames = shot.last_frame - shot.first_frame
    if len(steps) <= frames / 2:
        return shot
    pan, tilt, log_zoom = (steps.mean(axis=0) * frames).tolist()
    # A zoom moves the picture's points by about a third of its size, on average.
    travel = np.abs(steps).mean(axis=0) * frames * (1, 1, 1 / 3) / (shot.end_s - shot.start_s)
    camera = "still" if travel.max() < _STILL_PER_S else ("pan", "tilt", "zoom")[travel.argmax()]
    return replace(
        shot,
        camera=camera,
        pan=round(pan, 4) + 0,
        tilt=round(tilt, 4) + 0,
        zoom=round(float(np.exp(log_zoom)), 4),
    )


def _count(frames: NDArray | list[int], first: int, stop: int) -> int:
    """Return how many of some sorted frames are in a range."""
    return bisect_left(frames, stop) - bisect_left(frames, first)


def _transitions(
    index: VideoIndex, changes: FrameChanges, samples: list[Sample], court_frames: NDArray
) -> dict[int, str | None]:
    """Return each shot's first frame and how it begins; None where a change is only inferred."""
    starts: dict[int, str | None] = dict.fromkeys(find_cuts(changes).tolist(), "cut")
    known = [0, *starts, index.frame_count]
    gaps = np.flatnonzero(np.diff(index.time_s[court_frames], prepend=-np.inf) > _SAME_BOUNDARY_S)
    court_edges = [*court_frames[gaps].tolist(), *(court_frames[gaps - 1] + 1).tolist()]
    court_edges = [frame for frame in court_edges if _count(changes.frame, frame, frame + 1)]
    # The court can also come and go behind a logo wipe, which is neither a cut nor a dissolve.
    for frames, kind in (
        (find_dissolves(changes).tolist(), "dissolve"),
        (sorted(court_edges), None),
    ):
        for frame in frames:
            around_s = index.time_s[
                known[max(0, (place := bisect_left(known, frame)) - 1) : place + 1]
            ]
            if np.abs(around_s - index.time_s[frame]).min() > _SAME_BOUNDARY_S:
                starts[frame] = kind
                insort(known, frame)
    for one, other in pairwise(samples):
        span = (one.frame + 1, other.frame + 1)
        skipped = _count(changes.frame, *span) < other.frame - one.frame
        if skipped and not _count(known, *span) and not same_shot(one.colours, other.colours):
            starts[other.frame] = None
    return starts


def _keyframe(index: VideoIndex, first: int, stop: int) -> int:
    """Return a shot's middle frame or, being far quicker to decode, a GOP's start near it."""
    middle, reach = (first + stop - 1) // 2, (stop - first) // 3
    near = index.key_frame[
        slice(*np.searchsorted(index.key_frame, (middle - reach, middle + reach)))
    ]
    return min(near.tolist(), key=lambda frame: abs(frame - middle), default=middle)


def list_shots(
    video: str,
    index: VideoIndex,
    changes: FrameChanges,
    samples: list[Sample],
    court_frames: NDArray[np.int64],
) -> list[Shot]:
    """Return the shots: exact where every frame was decoded, and known to a GOP elsewhere.

    The survey's sample nearest a shot's middle, if it has one, gives its keyframe and view.
    """
    starts = _transitions(index, changes, samples, court_frames)
    inferred = {frame for frame, kind in starts.items() if kind is None}
    sampled = [sample.frame for sample in samples]
    shots = []
    for number, (first, stop) in enumerate(pairwise(sorted({0, *starts, index.frame_count})), 1):
        inside = samples[bisect_left(sampled, first) : bisect_left(sampled, stop)]
        sample = min(inside, key=lambda s: abs(2 * s.frame - first - stop), default=None)
        shot = Shot(
            video=video,
            shot=number,
            start_s=round(float(index.time_s[first]), 3),
            end_s=round(float(index.time_s[stop]), 3),
            first_frame=first,
            last_frame=stop - 1,
            exact=not {first, stop} & inferred
            and _count(changes.frame, first, stop) == stop - first,
            transition=starts.get(first),
            view=sample.view if sample else None,
            keyframe_frame=sample.frame if sample else _keyframe(index, first, stop),
        )
        shots.append(_with_camera(shot, changes))
    return shots
