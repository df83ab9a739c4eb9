"""Real last flights to learn from, which stop short, with their labelled ends."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.play.endings import LastFlights, around
from videoproc.records.results import END_REASONS
from videoproc.training.matches import END_REASON_OF, read_matches
from videoproc.training.sources import read_rows
from videoproc.training.track_data import LabelledTracks, given_hits

_LABEL_SCALE = 1.5  # ShuttleSet's pixels are 720p, and the tracks' 1080p


@dataclass(frozen=True, slots=True)
class LabelledFlights:
    """Last flights and their ends; NaN where a value is not known."""

    flights: LastFlights
    end: NDArray[np.int64]  # side * reasons + reason
    landing_m: NDArray[np.float64]
    speed_m_per_s: NDArray[np.float64]

    def __getitem__(self, rows: NDArray) -> "LabelledFlights":
        flights = LastFlights(*(getattr(self.flights, f.name)[rows] for f in fields(LastFlights)))
        return LabelledFlights(
            flights, self.end[rows], self.landing_m[rows], self.speed_m_per_s[rows]
        )


def real_endings(
    data: Path, rallies: list[LabelledTracks]
) -> tuple[LabelledFlights, list[LabelledTracks]]:
    """Return the last flights of the rallies whose end ShuttleSet labels, and those rallies."""
    matches = read_matches(data)
    names = {row["match"]: row["name"] for row in read_rows(data / "tracks/matches.csv")}
    rows, ended = [], []
    for rally in rallies:
        strokes = matches.get(names[rally.group], {}).get(rally.name, [{}])
        reason = END_REASON_OF.get(strokes[-1].get("lose_reason", ""))
        if reason and rally.complete and len(strokes) == len(rally.labels) and rally.court:
            tracks, hit = rally.tracks, given_hits(rally)[-1]
            landing_px = [float(strokes[-1][f"landing_{xy}"] or "nan") for xy in "xy"]
            # For an error at the net the label may be on the net, and not on the floor.
            scale = np.nan if reason == "net" else _LABEL_SCALE
            ended.append(rally)
            rows.append(
                (
                    around(tracks.shuttle, hit.step, np.nan),
                    around(tracks.on_screen, hit.step, False),
                    tracks.floor,
                    tracks.ground_m()[hit.step],
                    hit.side,
                    hit.side * len(END_REASONS) + END_REASONS.index(reason),
                    rally.court.to_m(np.multiply(landing_px, scale)),
                )
            )
    *seen, end, landing_m = map(np.array, zip(*rows, strict=True))
    return LabelledFlights(LastFlights(*seen), end, landing_m, end * np.nan), ended


def jittered(real: LabelledFlights, rng: np.random.Generator) -> LabelledFlights:
    """Return real flights a little otherwise: from a hit a step off, and with a tracker's noise."""
    flights, shift = real.flights, rng.integers(-1, 2)
    shuttle = np.roll(flights.shuttle, shift, axis=1) + rng.normal(0, 0.02, (len(real.end), 1, 2))
    shuttle[rng.random(shuttle.shape[:2]) < 0.05] = np.nan
    shuttle += rng.normal(0, 0.008, shuttle.shape)
    shown, ground_m = np.roll(flights.shown, shift, axis=1), rng.normal(flights.ground_m, 0.15)
    floor = flights.floor * rng.normal(1, 0.015, flights.floor.shape)
    floor[:, 2, 2] = 1
    return replace(real, flights=LastFlights(shuttle, shown, floor, ground_m, flights.side))
