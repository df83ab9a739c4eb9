"""How each stroke was played: the hitter's body over its phases, and its place in the rally.

Angles are those in the picture plane. One camera cannot give the body's own.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.models.features import (
    angle_deg,
    as_series,
    corners,
    joint_angles_deg,
    measures,
    phase_marks,
)
from videoproc.play.ballistics import contact_m, launch_velocity
from videoproc.play.features import bridged_shuttle, track_features
from videoproc.play.heat_maps import stroke_clips
from videoproc.play.hits import Hit, replies
from videoproc.records.skeleton import (
    ANKLES,
    HIPS,
    JOINTS,
    LIMBS,
    MIRRORED,
    PELVIS,
    SHOULDERS,
    WRISTS,
)
from videoproc.records.tracks import PLAY_RATE_HZ, PlayTracks
from videoproc.records.view import unit_per_m

_BEFORE, _AFTER = 24, 14  # steps around a contact
_CORNERS = corners(LIMBS)
_SHUTTLE_STEPS = np.array([-8, -3, 2, 4, 8, 12])
# A skeleton is turned so that its racket arm is the right one.
CHANNELS = (
    *(
        f"{JOINTS[joint].replace('right', 'racket').replace('left', 'free')} angle"
        for _, joint, _ in _CORNERS
    ),
    *("arm angle", "trunk twist", "step length", "footwork x", "footwork y"),
    *("wrist x", "wrist height", "shuttle x", "shuttle height"),
)
FACTS = (
    "side",
    *["timing"] * 4,
    *["players' places"] * 8,
    *["contact point"] * 3,
    *["incoming flight"] * 6,
    *["outgoing flight"] * 6,
    *["shuttle's path"] * 2 * len(_SHUTTLE_STEPS),
)


@dataclass(frozen=True, slots=True)
class Swing:
    """One stroke's `CHANNELS`, and the steps of its phases T0 to T4."""

    signals: NDArray[np.float64]  # (steps, channels)
    marks: NDArray[np.int64]

    def __getitem__(self, channel: str) -> NDArray[np.float64]:
        return self.signals[:, CHANNELS.index(channel)]


def swings(tracks: PlayTracks, hits: Sequence[Hit]) -> list[Swing]:
    shuttle, ground_m, found = bridged_shuttle(tracks), tracks.ground_m(), []
    for hit in hits:
        steps = (hit.step + np.arange(-_BEFORE, _AFTER + 1)).clip(0, len(shuttle) - 1)
        joints, feet_m = tracks.joints[steps, hit.side], ground_m[steps, hit.side]
        points = np.concatenate([joints, shuttle[steps, None]], axis=1) - joints[:, [PELVIS]]
        points *= np.array([2 * hit.side - 1, 1]) / unit_per_m(tracks.floor, feet_m[_BEFORE])
        left_m, right_m = np.linalg.norm(points[_BEFORE, WRISTS] - points[_BEFORE, -1], axis=1)
        body = points[:, MIRRORED] if left_m < right_m else points[:, :-1]
        shoulders, hips, ankles = (body[:, b] - body[:, a] for a, b in (SHOULDERS, HIPS, ANKLES))
        wrist = body[:, WRISTS[1]]
        signals = np.c_[
            joint_angles_deg(body, _CORNERS),
            angle_deg(wrist - body[:, SHOULDERS[1]], np.array([0, -1])),
            angle_deg(shoulders, hips),
            np.linalg.norm(ankles, axis=1),
            feet_m * (2 * hit.side - 1),
            wrist,
            points[:, -1],
        ]
        found.append(Swing(signals, phase_marks(wrist[:, 1], _BEFORE)))
    return found


def _facts(tracks: PlayTracks, hits: Sequence[Hit]) -> NDArray[np.float64]:
    """Return the `FACTS`, with the court turned so that the hitter is at the near end."""
    (step, side), rows = np.array([(hit.step, hit.side) for hit in hits]).T, np.arange(len(hits))
    turn, shuttle, ground_m = (
        (2 * side - 1)[:, None],
        bridged_shuttle(tracks),
        tracks.ground_m()[step],
    )
    places_m = np.c_[ground_m[rows, side], ground_m[rows, 1 - side]] * turn
    struck_m = contact_m(tracks.floor, shuttle[step], ground_m[rows, side])
    is_reply = replies(hits)
    since_s = np.where(is_reply, np.diff(step, prepend=0).clip(4) / PLAY_RATE_HZ, np.nan)
    launch = launch_velocity(np.roll(struck_m, 1, axis=0), struck_m, since_s)
    speed = np.linalg.norm(launch, axis=1)
    flight = np.c_[np.log(speed), launch[:, 2] / speed, np.abs(launch[:, 0]) / speed]
    contact = np.c_[np.abs(struck_m[:, :2]), struck_m[:, 2]]
    answered = np.where(np.roll(is_reply, -1), 0, np.nan)[:, None]
    path = shuttle[(step[:, None] + _SHUTTLE_STEPS).clip(0, len(shuttle) - 1)] - shuttle[step, None]
    path[..., 0] = np.abs(path[..., 0])
    return np.c_[
        side,
        *(own for shift in (0, -1) for own in np.roll([is_reply, np.log(since_s)], shift, axis=1)),
        places_m,
        np.roll(places_m, -1, axis=0) + answered,
        contact,
        flight,
        np.roll(contact, 1, axis=0) + 0 * since_s[:, None],
        np.roll(np.c_[flight, contact], -1, axis=0) + answered,
        np.arcsinh(path.reshape(len(hits), -1)),
    ]


def stroke_parts(
    tracks: PlayTracks, hits: Sequence[Hit], wanted: Collection[str]
) -> dict[str, NDArray]:
    """Return the parts of the strokes' rows of `Examples`; heat maps only if they are wanted."""
    own = swings(tracks, hits)
    parts = {
        "series": np.array([as_series(swing.signals, swing.marks) for swing in own]),
        "measures": np.array([measures(swing.signals, PLAY_RATE_HZ) for swing in own]),
        "facts": _facts(tracks, hits),
    }
    if "volume" in wanted:
        volume, context = stroke_clips(tracks, track_features(tracks), hits)
        parts |= {"volume": volume.astype(np.float16), "context": context}
    return parts
