"""From the joined sightings of a video to tracks that no longer depend on its camera or rate."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import project
from videoproc.records.series import fill_gaps
from videoproc.records.skeleton import LIMBS, PELVIS, WRISTS
from videoproc.records.tracks import (
    PLAY_RATE_HZ,
    Looks,
    PictureTracks,
    PlayTracks,
    Sightings,
    Stretch,
)
from videoproc.records.view import view_transforms
from videoproc.tracking.cadence import even_times
from videoproc.tracking.flight import trace_flight

# Directors cut away in mid-rally for up to about this long.
MAX_INSERT_S = 3.0
MAX_SHUTTLE_GAP_S = 0.062
MAX_POSE_GAP_S = 1.0
LULL_REACH_S = 40.0  # few rallies are twice as long
_MIN_STRETCH_S = 0.7
_LULL_STEPS = 14  # half seconds
_MAX_FRAME_GAP_S = 0.3


def complete_skeletons(at_s: NDArray, time_s: NDArray, joints: NDArray) -> NDArray[np.float64]:
    """Read skeletons (times, ..., joints, xy) at other times; a lost joint rides on its parent."""
    whole = np.repeat(
        fill_gaps(at_s, time_s, joints[..., [PELVIS], :], MAX_POSE_GAP_S), joints.shape[-2], axis=-2
    )
    limbs = np.nan_to_num(
        fill_gaps(at_s, time_s, joints[..., LIMBS[:, 1], :] - joints[..., LIMBS[:, 0], :])
    )
    for limb, (parent, child) in enumerate(LIMBS):
        whole[..., child, :] = whole[..., parent, :] + limbs[..., limb, :]
    return whole


def _player_in_play(pair: NDArray, shuttle: NDArray) -> NDArray[np.float64]:
    """Of a pair (steps, 2, joints, xy), return at each step the one nearer the shuttle."""
    present = np.isfinite(pair[:, :, PELVIS, 0])
    reach = np.linalg.norm(pair[:, :, WRISTS] - shuttle[:, None, None], axis=-1).min(axis=-1)
    closeness = np.nan_to_num(np.exp(-((reach / 0.8) ** 2))) + 1e-4 * present
    kernel = np.exp(-np.abs(np.arange(-PLAY_RATE_HZ, PLAY_RATE_HZ + 1)) / (0.2 * PLAY_RATE_HZ))
    claim = [np.convolve(own, kernel)[PLAY_RATE_HZ:-PLAY_RATE_HZ] for own in closeness.T]
    return pair[np.arange(len(pair)), (np.transpose(claim) * present).argmax(axis=1)]


def _stretch(seen: Sightings) -> Stretch:
    time_s = even_times(seen.time_s)
    at_s = time_s[0] + np.arange(int((time_s[-1] - time_s[0]) * PLAY_RATE_HZ) + 1) / PLAY_RATE_HZ
    on_screen = np.isfinite(fill_gaps(at_s, time_s, time_s, _MAX_FRAME_GAP_S))
    homography = seen.homography.astype(float)
    to_view = view_transforms(homography)
    floor = to_view @ homography
    shuttle = fill_gaps(
        at_s, time_s, project(to_view, trace_flight(time_s, seen.spots)), MAX_SHUTTLE_GAP_S
    )
    posed = np.union1d([0], np.nonzero(np.isfinite(seen.joints_px[..., PELVIS, 0]))[0])
    joints = project(to_view[posed, None, None, None], seen.joints_px[posed])
    pairs = complete_skeletons(at_s, time_s[posed], joints)
    pairs[~on_screen] = np.nan
    joints = np.stack([_player_in_play(pairs[:, side], shuttle) for side in range(2)], axis=1)
    present: Any = np.isfinite(pairs[..., PELVIS, 0])
    tracks = PlayTracks(
        at_s, on_screen, shuttle, joints, np.median(floor / floor[:, 2:, 2:], axis=0)
    )
    looked = np.isfinite(seen.kit).any(axis=(1, 2, 3)) | (seen.board[:, 0, 0] >= 0)
    looks = Looks(seen.frame, seen.time_s, seen.kit, seen.board)[looked]
    return Stretch(tracks, present.all(axis=(1, 2)), present.any(axis=2).all(axis=1), looks)


def _lull_s(seen: Sightings, about_s: float) -> float:
    """Return the middle of the few seconds near a time in which the shuttle moves least."""
    if not np.isfinite(about_s):
        return about_s
    near = seen[np.abs(seen.time_s - about_s) < LULL_REACH_S]
    best = near.spots[:, 0]
    moved_px = np.minimum(np.abs(np.diff(best[:, 1])), 20) * (best[1:, 2] > 0)
    edges_s = np.arange(about_s - LULL_REACH_S, about_s + LULL_REACH_S, 0.5)
    busy = np.histogram(near.time_s[1:], edges_s, weights=moved_px)[0]
    return float(
        edges_s[np.convolve(busy, np.hanning(_LULL_STEPS), "valid").argmin() + _LULL_STEPS // 2]
    )


def _parts(sightings: Sightings) -> Iterator[Sightings]:
    breaks = np.flatnonzero(np.diff(sightings.time_s) > MAX_INSERT_S) + 1
    for first, stop in pairwise([0, *breaks, len(sightings)]):
        if stop > first and np.ptp(sightings.time_s[first:stop]) >= _MIN_STRETCH_S:
            yield sightings[first:stop]


def between_lulls(sightings: Sightings, start_s: float, end_s: float) -> Sightings:
    """Return a part of a camera that never cuts, from a lull near one time to one near another.

    The sightings must reach `LULL_REACH_S` beyond both, so that neighbouring parts agree.
    """
    bounds_s = (_lull_s(sightings, start_s), _lull_s(sightings, end_s))
    return sightings[slice(*np.searchsorted(sightings.time_s, bounds_s))]


def find_stretches(sightings: Sightings) -> Iterator[Stretch]:
    """Yield each stretch of the court view, with the shuttle's path and the players solved."""
    return map(_stretch, _parts(sightings))


def picture_tracks(sightings: Sightings) -> Iterator[PictureTracks]:
    """Yield each stretch's tracks as they lie on its frames."""
    for seen in _parts(sightings):
        shuttle_px = trace_flight(even_times(seen.time_s), seen.spots)
        joints_px = complete_skeletons(seen.time_s, seen.time_s, seen.joints_px)
        posed = np.isfinite(seen.joints_px[..., 0])
        yield PictureTracks(seen.frame, seen.time_s, seen.homography, shuttle_px, joints_px, posed)
