"""The same rally on another day: another camera and tempo, with the dead time around it.

The labelled tracks stop twelve frames outside their hits, so a network that saw only those would
never see a shuttle land or a player wait to serve.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from videoproc.play.ballistics import DRAG_LENGTH_M
from videoproc.records.court import project
from videoproc.records.results import STROKE_TYPES
from videoproc.records.series import fill_gaps, read_at
from videoproc.records.skeleton import WRISTS, feet
from videoproc.records.tracks import PLAY_RATE_HZ, PlayTracks
from videoproc.records.view import unit_per_m
from videoproc.training.track_data import LabelledTracks

_GRAVITY = 9.8 / PLAY_RATE_HZ**2


def _steady_ground_m(tracks: PlayTracks) -> NDArray:
    """Return where the players stand, with their steps and jumps evened out."""
    ground = np.nan_to_num(fill_gaps(tracks.time_s, tracks.time_s, tracks.ground_m()))
    return uniform_filter1d(ground, 15, axis=0, mode="nearest").clip((-4, -7), (4, 7))


def other_floor(floor: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return the floor from a camera that is higher or lower, nearer or further, or off centre."""
    wide = 2.2 if rng.random() < 0.2 else 1
    floor = floor.copy()
    floor[1, 1] = np.clip(floor[1, 1] * np.exp(rng.normal(-0.08, 0.17 * wide)), 0.13, 0.65)
    floor[2, 1] = np.clip(floor[2, 1] * np.exp(rng.normal(0.05, 0.2 * wide)), 0.012, 0.095)
    yaw = rng.normal(0, 0.015 if wide == 1 else 0.13)
    floor[:, :2] = floor[:, :2] @ np.array(
        [[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]]
    )
    return floor


def reshot(rally: LabelledTracks, rng: np.random.Generator) -> LabelledTracks:
    """Return the rally from another camera."""
    tracks, floor = rally.tracks, other_floor(rally.tracks.floor, rng)

    def moved(points: NDArray, ground_m: NDArray) -> NDArray:
        size = unit_per_m(floor, ground_m) / unit_per_m(tracks.floor, ground_m)
        return (
            project(floor, ground_m) + (points - project(tracks.floor, ground_m)) * size[..., None]
        )

    ground_m = _steady_ground_m(tracks)
    # The shuttle's depth is not known. It runs from hitter to hitter, fast at first.
    steps, hit_steps = np.arange(len(ground_m)), rally.labels["step"]
    sides = np.r_[rally.labels["side"], 1 - rally.labels["side"][-1]]
    knots = np.r_[hit_steps, hit_steps[-1] + 25]
    stops = ground_m[knots.astype(int).clip(0, steps[-1]), sides] * (1, 0.85)
    flight, share = np.divmod(np.interp(steps, knots, np.arange(len(knots))), 1)
    progress = flight + np.log1p(5 * share) / np.log(6)
    below_m = np.stack([np.interp(progress, np.arange(len(knots)), own) for own in stops.T], axis=1)
    shot = replace(
        tracks,
        shuttle=moved(tracks.shuttle, below_m),
        joints=moved(tracks.joints, ground_m[:, :, None]),
        floor=floor,
    )
    return replace(rally, tracks=shot)


def _played(rally: LabelledTracks, source_steps: NDArray, labels: NDArray) -> LabelledTracks:
    """Return the tracks read at other steps, with labels that are already in the new steps."""
    tracks, count = rally.tracks, len(source_steps)
    nearest = np.rint(source_steps).astype(int).clip(0, len(tracks.time_s) - 1)
    shuttle = np.where(
        np.isfinite(between := read_at(tracks.shuttle, source_steps)),
        between,
        tracks.shuttle[nearest],
    )
    played = PlayTracks(
        np.arange(count) / PLAY_RATE_HZ,
        tracks.on_screen[nearest],
        shuttle,
        read_at(tracks.joints, source_steps),
        tracks.floor,
    )
    return replace(rally, tracks=played, labels=labels)


def retimed(rally: LabelledTracks, tempo: float) -> LabelledTracks:
    """Return the rally played `tempo` times as fast."""
    labels = rally.labels.copy()
    labels["step"] /= tempo
    return _played(rally, np.arange(0, len(rally.tracks.time_s) - 1, tempo), labels)


def _fall(
    place: NDArray, velocity: NDArray, floor_level: float, steps: int, rng: np.random.Generator
) -> NDArray:
    """Return the shuttle flying on under drag, bouncing, and then lying unseen."""
    path = np.full((steps, 2), np.nan)
    xy, speed, bounces = complex(*place), complex(*velocity), 0
    for step in range(steps):
        speed = speed / (1 + 2 * abs(speed) / DRAG_LENGTH_M) - 1j * _GRAVITY * 0.8
        xy += speed
        if xy.imag < floor_level and speed.imag < 0:
            bounces += 1
            speed = complex(
                0.4 * speed.real + rng.normal(0, 0.015),
                min(0.07, -speed.imag * rng.uniform(0.05, 0.35)),
            )
            xy = complex(xy.real, floor_level)
        if bounces > 3:
            break
        path[step] = xy.real, xy.imag
    return path


def _wander(steps: int, span: float, rng: np.random.Generator) -> NDArray:
    """Return steps that drift to and fro between 0 and `span`, starting from 0."""
    return span - np.abs(np.arange(steps) * rng.uniform(0, 0.5) % (2 * span) - span)


def _in_hand(joints: NDArray, rng: np.random.Generator) -> NDArray:
    """Return a shuttle that is held, and seen now and then, given one player's joints."""
    place = (
        joints[:, rng.choice(WRISTS)]
        + rng.normal(0, 0.08, 2)
        + rng.normal(0, 0.008, (len(joints), 2)).cumsum(axis=0)
    )
    seen = np.repeat(rng.random(len(joints)) < rng.uniform(-0.3, 0.8), 6)[: len(joints)]
    return np.where(seen[:, None], place, np.nan)


def with_landing(rally: LabelledTracks, rng: np.random.Generator) -> LabelledTracks:
    """Return the rally with an end: the last stroke flies on, or an earlier one is left."""
    tracks, labels = rally.tracks, rally.labels
    cut = len(tracks.time_s) - 2
    if len(labels) > 1 and rng.random() < 0.7:
        late = np.arange(max(1, len(labels) - 8), len(labels))
        odds = 1 + 2 * labels["types"][late - 1, STROKE_TYPES.index("smash")]
        kept = rng.choice(late, p=odds / odds.sum())
        cut, labels = int(labels["step"][kept]) - int(rng.integers(2, 5)), labels[:kept]
    if not labels["step"][-1] + 4 < cut < len(tracks.time_s) - 1:
        return rally
    extra = int(rng.integers(6, 22) if rng.random() < 0.4 else rng.integers(22, 100))
    # The receiver leaves it, or else lunges and swings as for the real stroke, and misses.
    slow_from = (
        cut + int(rng.integers(3, 12)) if rng.random() < 0.5 else cut - int(rng.integers(0, 12))
    )
    slow_from = int(
        np.clip(slow_from, labels["step"][-1] + 2, min(cut + extra, len(tracks.time_s)) - 1)
    )
    pace = rng.uniform(0.1, 0.45)
    drift = slow_from + np.cumsum(
        pace + (1 - pace) * np.exp(-np.arange(cut - slow_from + extra) / rng.uniform(2, 10))
    )
    end = len(tracks.time_s) - 1
    ended = _played(rally, np.r_[np.arange(slow_from + 1), end - np.abs(end - drift)], labels)
    shuttle, joints = ended.tracks.shuttle, ended.tracks.joints
    shuttle[: cut + 1], shuttle[cut + 1 :] = tracks.shuttle[: cut + 1], np.nan
    receiver = 1 - labels["side"][-1]
    level = (
        feet(joints[cut, receiver])[1] + rng.normal(0, 0.3)
        if rng.random() < 0.8
        else rng.normal(0, 0.15)
    )
    if np.isfinite(shuttle[cut - 1 : cut + 1]).all() and np.isfinite(level):
        level = min(level, shuttle[cut, 1] - 0.1)
        shuttle[cut + 1 :] = _fall(shuttle[cut], shuttle[cut] - shuttle[cut - 1], level, extra, rng)
    if extra > 70:
        shuttle[-25:] = _in_hand(joints[-25:, receiver], rng)
    return ended


def with_wait(rally: LabelledTracks, rng: np.random.Generator) -> LabelledTracks:
    """Return the rally after the players have stood about, waiting for the serve."""
    extra, labels = int(rng.integers(5, 70)), rally.labels.copy()
    steps = np.r_[
        _wander(extra, max(labels["step"][0] - 5, 1), rng)[::-1],
        np.arange(len(rally.tracks.time_s)),
    ]
    labels["step"] += extra
    waited = _played(rally, steps, labels)
    joints = waited.tracks.joints
    if rng.random() < 0.5:  # walking into place
        left = np.maximum(np.arange(extra)[::-1] - rng.integers(0, 25), 0)
        joints[:extra] += left[:, None, None, None] * rng.normal(0, (0.012, 0.004), (2, 1, 2))
    # Our tracker sees a shuttle by its motion, so it often misses one that is about to be served.
    held = (
        max(extra, int(labels["step"][0]) + int(rng.integers(-3, 3)))
        if rng.random() < 0.6
        else extra
    )
    waited.tracks.shuttle[:held] = _in_hand(joints[:held, labels["side"][0]], rng)
    return waited


def trimmed(rally: LabelledTracks, start: int, stop: int) -> LabelledTracks:
    """Return a part of the rally, as when the director cuts in late or away early."""
    labels = rally.labels[
        (rally.labels["step"] >= start) & (rally.labels["step"] < stop - 1)
    ].copy()
    labels["step"] -= start
    return _played(rally, np.arange(start, min(stop, len(rally.tracks.time_s))), labels)
