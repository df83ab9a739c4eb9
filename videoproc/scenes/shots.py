"""A video's list of shots, each with its keyframe, view and camera motion."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.media.frames import read_frames, read_samples
from videoproc.media.pictures import to_jpeg
from videoproc.models.store import Models
from videoproc.records.results import Shot
from videoproc.records.tracks import FrameChanges
from videoproc.records.video import Chunk, VideoIndex
from videoproc.scenes.cuts import ChangeLog, find_cuts, same_shot
from videoproc.scenes.survey import Sample
from videoproc.scenes.view import classify_view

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


def _rough_starts(
    index: VideoIndex,
    cuts: list[int],
    changes: FrameChanges,
    samples: list[Sample],
    court_frames: NDArray,
) -> list[int]:
    """Return where shots must change though no cut was seen: in a dissolve, or outside play."""
    starts: list[int] = []
    gaps = np.flatnonzero(np.diff(index.time_s[court_frames]) > _SAME_BOUNDARY_S)
    known_s = index.time_s[[0, *cuts, index.frame_count]]
    for edge in sorted(
        [
            *court_frames[:1],
            *court_frames[gaps] + 1,
            *court_frames[gaps + 1],
            *court_frames[-1:] + 1,
        ]
    ):
        if np.abs(known_s - index.time_s[edge]).min() > _SAME_BOUNDARY_S:
            starts.append(int(edge))
    known = np.sort([*cuts, *starts])
    for one, other in pairwise(samples):
        span = (one.frame + 1, other.frame + 1)
        decoded, parted = (
            np.diff(np.searchsorted(frames, span)).item() for frames in (changes.frame, known)
        )
        if (
            decoded < other.frame - one.frame
            and not parted
            and not same_shot(one.colours, other.colours)
        ):
            starts.append(other.frame)
    return starts


def list_shots(
    video: str,
    index: VideoIndex,
    changes: FrameChanges,
    samples: list[Sample],
    court_frames: NDArray[np.int64],
) -> list[Shot]:
    """Return the shots, exact where every frame was decoded and known to a GOP elsewhere.

    A shot's keyframe is its middle frame or else, as that is quick to decode, the survey's sample
    nearest the middle, which also gives the view.
    """
    cuts = find_cuts(changes).tolist()
    exact = {0, *cuts, index.frame_count}
    bounds = sorted(exact.union(_rough_starts(index, cuts, changes, samples, court_frames)))
    sampled = [sample.frame for sample in samples]
    shots = []
    for number, (first, stop) in enumerate(pairwise(bounds), 1):
        middle = (first + stop - 1) // 2
        inside = samples[slice(*np.searchsorted(sampled, (first, stop)))]
        sample = min(inside, key=lambda s: abs(s.frame - middle), default=None)
        decoded = np.diff(np.searchsorted(changes.frame, (first, stop))).item()
        shot = Shot(
            video=video,
            shot=number,
            start_s=round(float(index.time_s[first]), 3),
            end_s=round(float(index.time_s[stop]), 3),
            first_frame=first,
            last_frame=stop - 1,
            exact={first, stop} <= exact and decoded == stop - first,
            view=sample.view if sample else None,
            keyframe_frame=sample.frame if sample else middle,
        )
        shots.append(_with_camera(shot, changes))
    return shots


def read_keyframes(
    shots: list[Shot], chunks: list[Chunk], models: Models
) -> list[tuple[Shot, bytes | None]]:
    """Return each shot with its view settled, and its keyframe as a JPEG unless that is damaged."""
    wanted = {shot.keyframe_frame: shot for shot in shots}
    found = {}
    for frame in read_samples(chunks, set(wanted)):
        shot = wanted[frame.number]
        view = shot.view or classify_view(frame.picture, models)[0]
        found[shot.shot] = replace(shot, view=view), to_jpeg(frame.picture)
    return [found.get(shot.shot, (shot, None)) for shot in shots]
