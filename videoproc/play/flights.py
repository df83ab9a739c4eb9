"""Where each stroke went, which way, and how fast it left the racket."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from videoproc.play.ballistics import launch_velocity
from videoproc.play.hits import MAX_FLIGHT_S, MIN_HIT_GAP_S
from videoproc.records.court import HALF_SINGLES_WIDTH_M
from videoproc.records.play import Ending
from videoproc.records.results import Stroke

_MIDDLE_M = HALF_SINGLES_WIDTH_M / 3
_MAX_LANDING_ERROR_M = 0.7
_MAX_SPEED_KMH = 450  # anything faster is a wrong time or place


def _flown(stroke: Stroke, landing_m: Sequence[float], speed_m_per_s: float) -> Stroke:
    x, y = (round(float(own), 2) for own in landing_m[:2])
    from_x = stroke.hitter_x_m if stroke.contact_x_m is None else stroke.contact_x_m
    direction = None
    if abs(x) < _MIDDLE_M:
        direction = "middle"
    elif from_x is not None:
        direction = "cross" if from_x * x < 0 and abs(x - from_x) > 2 * _MIDDLE_M else "straight"
    speed_kmh = float(round(3.6 * speed_m_per_s)) if 3.6 * speed_m_per_s < _MAX_SPEED_KMH else None
    return replace(stroke, landing_x_m=x, landing_y_m=y, direction=direction, speed_kmh=speed_kmh)


def with_returns(strokes: Sequence[Stroke]) -> list[Stroke]:
    """Return strokes in time order, adding the flight of each that the next one returns."""
    places = [
        place
        for place, (one, other) in enumerate(pairwise(strokes))
        if one.rally == other.rally
        and one.side != other.side
        and one.time_s is not None
        and other.contact_x_m is not None
        and MIN_HIT_GAP_S / 2 < (other.time_s or 0) - one.time_s < MAX_FLIGHT_S
    ]
    seen = np.array(
        [(s.contact_x_m, s.contact_y_m, s.contact_height_m, s.time_s) for s in strokes], float
    )
    start, end = (seen.reshape(-1, 4)[np.array(places, int) + step] for step in (0, 1))
    speeds = np.linalg.norm(launch_velocity(start[:, :3], end[:, :3], (end - start)[:, 3]), axis=1)
    flown = list(strokes)
    for place, landing_m, speed in zip(places, end, speeds, strict=True):
        flown[place] = _flown(strokes[place], landing_m, speed)
    return flown


def with_landing(stroke: Stroke, ending: Ending) -> Stroke:
    """Return a rally's last stroke with its flight, if that was seen well enough."""
    sure = ending.landing_error_m < _MAX_LANDING_ERROR_M
    return _flown(stroke, ending.landing_m.tolist(), ending.speed_m_per_s) if sure else stroke
