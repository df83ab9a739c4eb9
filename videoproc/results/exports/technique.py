"""The readable measures of how each stroke was played."""

from collections.abc import Iterable

import numpy as np

from videoproc.play.hits import hits_at
from videoproc.play.technique import Swing, swings
from videoproc.records.play import Story
from videoproc.records.tracks import PLAY_RATE_HZ, SIDES, Sightings
from videoproc.results.exports.tracks import Placing
from videoproc.results.tables import as_csv
from videoproc.tracking.stretches import find_stretches

_STROKE = ("rally", "stroke", "time_s", "side", "player", "type", "backhand")
_MEASURES = (
    *("arm_angle_deg", "elbow_angle_deg", "trunk_twist_deg", "knee_angle_deg", "step_length_m"),
    *("elbow_velocity_deg_s", "elbow_acceleration_deg_s2", "elbow_variance_deg2", "footwork_m"),
    *("t0_s", "t1_s", "t2_s", "t3_s", "t4_s"),
)


def _measured(swing: Swing, time_s: float) -> list[float | None]:
    hit, elbow = swing.marks[3], swing["racket_elbow angle"]
    values = [
        *(swing["arm angle"][hit], elbow[hit], swing["trunk twist"][hit]),
        np.minimum(swing["racket_knee angle"], swing["free_knee angle"])[hit],
        swing["step length"][hit],
        *(np.abs(np.diff(elbow, order)).max() * PLAY_RATE_HZ**order for order in (1, 2)),
        elbow.var(),
        np.hypot(*(swing[name][hit] - swing[name][0] for name in ("footwork x", "footwork y"))),
        *(time_s + (swing.marks - hit) / PLAY_RATE_HZ + 0 * elbow[hit]),
    ]
    return [round(float(value), 2) if np.isfinite(value) else None for value in values]


def technique(story: Story, parts: Iterable[Sightings], placing: Placing) -> None:
    strokes = [stroke for stroke in story.rows.strokes if stroke.time_s is not None]
    moments = [(stroke.time_s or 0, SIDES.index(stroke.side)) for stroke in strokes]
    rows = []
    for stretch in (stretch for part in parts for stretch in find_stretches(part)):
        hits = hits_at(stretch.tracks, moments)
        for place, swing in zip(hits, swings(stretch.tracks, [*hits.values()]), strict=True):
            known = [getattr(strokes[place], column) for column in _STROKE]
            rows.append([*known, "picture plane", *_measured(swing, moments[place][0])])
    with placing("technique.csv") as path:
        path.write_bytes(as_csv([*_STROKE, "measured_in", *_MEASURES], rows))
