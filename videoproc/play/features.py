"""Tracks as the hit and stroke networks see them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.records.series import fill_gaps
from videoproc.records.skeleton import HEAD, PELVIS, WRISTS, feet
from videoproc.records.tracks import PlayTracks
from videoproc.records.view import unit_per_m


@dataclass(frozen=True, slots=True)
class Features:
    """Measures for each step of a stretch; zero where what they measure was not seen."""

    common: NDArray[np.float32]  # (steps, measures) of the shuttle and the camera
    players: NDArray[np.float32]  # (steps, sides, measures)

    def flat(self) -> NDArray[np.float32]:
        return np.concatenate([self.common, self.players.reshape(len(self.common), -1)], axis=1)


def bridged_shuttle(tracks: PlayTracks) -> NDArray[np.float64]:
    """Return the shuttle with straight lines across its gaps."""
    return fill_gaps(tracks.time_s, tracks.time_s, tracks.shuttle)


def camera_features(floor: NDArray) -> NDArray[np.float64]:
    """Return how a camera differs from the usual one in height, nearness and turn."""
    return (floor[..., [1, 2, 0], 1] - (0.35, 0.035, 0)) * (8, 40, 5)


def place_features(ground_m: NDArray) -> NDArray[np.float64]:
    """Return the players' places (..., sides, xy) from the middles of their ends."""
    return (ground_m - np.array([[0, 3.8], [0, -3.8]])) / 1.5


def _change(values: NDArray, back: int, ahead: int) -> NDArray:
    steps = np.arange(len(values))
    return values[np.minimum(steps + ahead, len(values) - 1)] - values[np.maximum(steps - back, 0)]


def track_features(tracks: PlayTracks) -> Features:
    """Describe the shuttle's flight, each player's movement, and how the two relate."""
    steps = len(tracks.time_s)
    seen = np.isfinite(tracks.shuttle[:, :1])
    shuttle = bridged_shuttle(tracks)
    arriving, leaving = _change(shuttle, 1, 0), _change(shuttle, 0, 1)
    floor = tracks.floor
    common = [
        tracks.on_screen[:, None],
        seen,
        (shuttle - (0, 2)) / 2,
        np.arcsinh(arriving / 0.06) * seen / 2,
        np.arcsinh(leaving / 0.06) * seen / 2,
        np.arcsinh((leaving - arriving) / 0.04) * seen / 2,
        np.arcsinh(_change(shuttle, 2, 2) / 0.25) / 2,
        np.tile(camera_features(floor), (steps, 1)),
    ]

    ground_m = tracks.ground_m()
    metre = unit_per_m(floor, ground_m)[..., None, None]
    pelvis = tracks.joints[:, :, [PELVIS]]
    body_m = (tracks.joints - pelvis) / metre
    to_shuttle = (shuttle[:, None, None] - tracks.joints[:, :, [HEAD, *WRISTS]]) / metre
    reach_m = np.linalg.norm(to_shuttle[:, :, 1:], axis=-1).min(axis=-1, keepdims=True)
    players = [
        np.isfinite(pelvis[..., 0]),
        place_features(ground_m),
        np.tanh(_change(ground_m, 3, 3) / 0.8),
        np.tanh(_change(pelvis / metre.clip(0.3), 2, 2) / 0.4),
        body_m[:, :, 1:] * 2,
        np.tanh(_change(body_m[:, :, WRISTS], 2, 2) / 0.4),
        np.arcsinh((shuttle[:, None] - feet(tracks.joints)) / metre[..., 0] - (0, 1.5)),
        np.tanh(to_shuttle),
        2 * np.exp(-(reach_m**2)) * seen[:, None],
    ]
    return Features(
        np.nan_to_num(np.concatenate(common, axis=1, dtype=np.float32)) * tracks.on_screen[:, None],
        np.nan_to_num(
            np.concatenate([p.reshape(steps, 2, -1) for p in players], axis=2, dtype=np.float32)
        ),
    )
