"""The gaps and mistakes of our own trackers, put into clean tracks."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from videoproc.records.series import fill_gaps
from videoproc.records.skeleton import ANKLES, ELBOWS, JOINTS, MIRRORED, PELVIS, WRISTS
from videoproc.records.tracks import PLAY_RATE_HZ, PlayTracks
from videoproc.tracking.stretches import MAX_SHUTTLE_GAP_S, complete_skeletons
from videoproc.training.restaging import reshot, retimed, trimmed, with_landing, with_wait
from videoproc.training.track_data import LabelledTracks

_JOINT_NOISE = np.full(len(JOINTS), 0.018)
_JOINT_NOISE[ELBOWS], _JOINT_NOISE[WRISTS] = 0.03, 0.045
_JOINT_LOSS = np.full(len(JOINTS), 0.01)
_JOINT_LOSS[ELBOWS], _JOINT_LOSS[WRISTS] = 0.08, 0.2
_MAX_STEPS = 420


def bursts(
    steps: int, rate: float | NDArray, length: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Return runs that start at `rate` a step and last about `length` steps."""
    now = np.arange(steps)
    ends = np.where(rng.random(steps) < rate, now + rng.geometric(1 / length, steps), 0)
    return np.maximum.accumulate(ends) > now


def _noisy_shuttle(tracks: PlayTracks, level: float, rng: np.random.Generator) -> NDArray:
    shuttle, steps = tracks.shuttle.copy(), len(tracks.time_s)
    speed = np.linalg.norm(np.gradient(shuttle, axis=0), axis=1)
    to_body = np.linalg.norm(tracks.joints[:, :, ::2] - shuttle[:, None, None], axis=-1).min(
        axis=(1, 2)
    )
    risk = 0.012 + 0.13 * (to_body < 0.3) + 0.1 * (speed > 0.6) + 0.15 * (speed < 0.02)
    lost = bursts(steps, level * risk, 2.5, rng) | bursts(steps, level * 0.002, 14, rng)
    if rng.random() < 0.4:  # a tighter frame
        lost |= shuttle[:, 1] > rng.uniform(3.3, 6.5)
    shuttle[lost] = np.nan
    # With no shuttle to follow, the path takes up a racket, a shoe or something in the crowd.
    for start in np.flatnonzero(
        rng.random(steps) < level * (0.001 + 0.007 * np.isnan(shuttle[:, 0]))
    ):
        span = slice(start, start + 1 + rng.geometric(0.3))
        decoy = tracks.joints[span, rng.integers(2), rng.choice(WRISTS + ANKLES)] + rng.normal(
            0, 0.2, 2
        )
        if rng.random() < 0.25:
            decoy[:] = rng.uniform((-6, -2), (6, 5))
        shuttle[span] = decoy + rng.normal(0, 0.04, decoy.shape).cumsum(axis=0)
    shuttle += rng.normal(0, 0.01, shuttle.shape) * level
    return fill_gaps(tracks.time_s, tracks.time_s, shuttle, MAX_SHUTTLE_GAP_S)


def _noisy_joints(tracks: PlayTracks, level: float, rng: np.random.Generator) -> NDArray:
    posed = slice(rng.integers(3), None, rng.choice([3, 4, 5, 5, 6]))
    joints = tracks.joints[posed] + rng.normal(0, 0.015, (2, len(JOINTS), 2))
    pelvis = joints[:, :, [PELVIS]]
    joints = pelvis + (joints - pelvis) * rng.normal(1, 0.05, (2, 1, 1))
    joints += (
        rng.standard_t(3, joints.shape).clip(-12, 12) * _JOINT_NOISE[:, None] * (0.4 + 0.6 * level)
    )
    joints[rng.random(joints.shape[:3]) < level * _JOINT_LOSS] = np.nan
    for side in range(2):
        swapped = bursts(len(joints), 0.03 * level, 2, rng)
        joints[swapped, side] = joints[swapped, side][:, MIRRORED]
        joints[bursts(len(joints), 0.007 * level, 5, rng), side] = np.nan
    return complete_skeletons(tracks.time_s, tracks.time_s[posed], joints)


def _with_less_pose(tracks: PlayTracks, rng: np.random.Generator) -> PlayTracks:
    """Return players who hardly swing, or are not seen, so that the shuttle alone must do."""
    joints = uniform_filter1d(
        fill_gaps(tracks.time_s, tracks.time_s, tracks.joints), rng.integers(4, 22), axis=0
    )
    body = joints - joints[:, :, [PELVIS]]
    joints += rng.uniform(0, 0.9) * (body.mean(axis=0) - body) + rng.normal(
        0, 0.04, joints.shape[1:]
    )
    joints[:, rng.random(2) < 0.08] = np.nan
    return replace(tracks, joints=joints)


def _with_insert(rally: LabelledTracks, rng: np.random.Generator) -> LabelledTracks:
    tracks, start = rally.tracks, rng.integers(len(rally.tracks.time_s))
    hidden = slice(start, start + rng.integers(PLAY_RATE_HZ // 2, 2 * PLAY_RATE_HZ))
    tracks.on_screen[hidden], tracks.shuttle[hidden], tracks.joints[hidden] = False, np.nan, np.nan
    steps = rally.labels["step"]
    return replace(rally, labels=rally.labels[(steps < hidden.start) | (steps >= hidden.stop)])


def varied(
    rally: LabelledTracks, rng: np.random.Generator, *, ours: bool = False
) -> LabelledTracks:
    """Return a new take of a rally. Tracks that are `ours` have dead time and noise already."""
    rally = replace(rally, tracks=rally.tracks.mirrored()) if rng.random() < 0.5 else rally
    rally = reshot(rally, rng) if rng.random() < 0.75 else rally
    rally = retimed(rally, np.exp(rng.normal(0, 0.05 if rng.random() < 0.85 else 0.13)))
    if not ours:
        rally = with_landing(rally, rng) if rng.random() < 0.85 else rally
        rally = with_wait(rally, rng) if rng.random() < 0.7 else rally
    steps, first = len(rally.tracks.time_s), max(0, int(rally.labels["step"][0]))
    start = int(
        rng.choice(
            np.r_[0, max(0, first - int(rng.integers(1, 10))), rng.integers(steps // 2)],
            p=[0.72, 0.14, 0.14],
        )
    )
    if steps > _MAX_STEPS and rng.random() < 0.5:
        start = int(rng.integers(steps - _MAX_STEPS, steps - _MAX_STEPS // 2))
    rally = trimmed(rally, min(start, max(0, steps - 12)), start + _MAX_STEPS)
    level = rng.uniform(0, 0.6) if ours else rng.uniform(0.1, 1.6)
    tracks = rally.tracks
    if not ours and rng.random() < 0.12:
        level, tracks = level / 2, _with_less_pose(tracks, rng)
    joints = tracks.joints if ours else _noisy_joints(tracks, level, rng)
    rally = replace(
        rally, tracks=replace(tracks, shuttle=_noisy_shuttle(tracks, level, rng), joints=joints)
    )
    return _with_insert(rally, rng) if rng.random() < 0.1 else rally


def not_play(rally: LabelledTracks, rng: np.random.Generator) -> LabelledTracks:
    """Return something with no hit in it: a slow-motion replay, or players moving about idly."""
    start = int(rng.integers(max(1, len(rally.tracks.time_s) - 60)))
    slow = retimed(trimmed(rally, start, start + 70), rng.uniform(0.2, 0.52))
    if rng.random() < 0.4:
        slow.tracks.shuttle[:] = np.nan
    level = rng.uniform(0.1, 2)
    tracks = _with_less_pose(slow.tracks, rng) if rng.random() < 0.12 else slow.tracks
    noisy = replace(
        tracks, shuttle=_noisy_shuttle(tracks, level, rng), joints=_noisy_joints(tracks, level, rng)
    )
    return replace(slow, tracks=noisy, labels=slow.labels[:0])
