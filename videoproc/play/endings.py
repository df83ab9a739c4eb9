"""How a rally ends: in the court, out or in the net, read from the shuttle's last flight."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import softmax
from videoproc.models.store import Models
from videoproc.play.exchanges import Exchange
from videoproc.play.features import camera_features, place_features
from videoproc.records.court import HALF_LENGTH_M, HALF_SINGLES_WIDTH_M, HALF_WIDTH_M
from videoproc.records.play import Ending
from videoproc.records.results import END_REASONS
from videoproc.records.view import FLIP, lying_m, mirrored_floor

# The steps around the last hit that the network sees.
STEPS_BEFORE, STEPS_AFTER = 16, 80


@dataclass(frozen=True, slots=True)
class LastFlights:
    """The tracks around the last hits of some rallies."""

    shuttle: NDArray[np.float64]  # (rallies, steps, xy) in view units; NaN where not seen
    shown: NDArray[np.bool_]  # (rallies, steps) the court is on screen
    floor: NDArray[np.float64]  # (rallies, 3, 3)
    ground_m: NDArray[np.float64]  # (rallies, sides, xy) the players at the hit
    side: NDArray[np.int64]  # (rallies,) who was seen to hit last

    def mirrored(self) -> "LastFlights":
        floor = mirrored_floor(self.floor)
        return LastFlights(self.shuttle * FLIP, self.shown, floor, self.ground_m * FLIP, self.side)


def around(values: NDArray, step: int, blank: object) -> NDArray:
    """Return the steps of a track that the network sees for a hit."""
    steps = np.arange(step - STEPS_BEFORE, step + STEPS_AFTER)
    window = values[steps.clip(0, len(values) - 1)]
    window[(steps < 0) | (steps >= len(values))] = blank
    return window


def flight_features(flights: LastFlights) -> NDArray[np.float32]:
    """Return (rallies, steps, measures), with where the shuttle would be if it lay on the floor."""
    shuttle, floor = flights.shuttle, flights.floor
    moved = np.diff(shuttle, axis=1, prepend=np.nan)
    down_m = lying_m(floor[:, None], shuttle).clip(-12, 12)
    steady = np.c_[
        2 * flights.side - 1,
        place_features(flights.ground_m).reshape(-1, 4),
        camera_features(floor),
    ]
    clock = np.linspace(-0.4, 2, shuttle.shape[1])
    measures = [
        np.stack(np.broadcast_arrays(flights.shown, np.isfinite(shuttle[..., 0]), clock), axis=-1),
        (shuttle - (0, 1)) / 2,
        np.arcsinh(moved / 0.06) / 2,
        np.arcsinh(np.diff(moved, axis=1, append=np.nan) / 0.04) / 2,
        down_m / (2, 4),
        np.tanh((np.abs(down_m) - (HALF_SINGLES_WIDTH_M, HALF_LENGTH_M)) * (3, 1.5)),
        np.repeat(steady[:, None], shuttle.shape[1], axis=1),
    ]
    return np.nan_to_num(np.concatenate(measures, axis=2, dtype=np.float32))


def last_flights(exchanges: list[Exchange]) -> LastFlights:
    rows = []
    for exchange in exchanges:
        passage, last = exchange.passage, exchange.contacts[-1]
        step = int(np.searchsorted(passage.time_s, last.time_s))
        shuttle, shown = (
            around(passage.shuttle, step, np.nan),
            around(passage.on_screen, step, False),
        )
        rows.append((shuttle, shown, passage.floor, last.ground_m, last.side))
    return LastFlights(*map(np.array, zip(*rows, strict=True)))


def read_endings(flights: LastFlights, doubles: NDArray[np.bool_], models: Models) -> list[Ending]:
    """Return each rally's ending, from its flight and that flight's mirror image."""
    network = models.network("ending")
    (logits, values), (mirror_logits, mirror_values) = (
        network(flight_features(own)) for own in (flights, flights.mirrored())
    )
    beliefs = softmax((logits + mirror_logits).astype(float) / 2)
    beliefs = beliefs.reshape(-1, 2, len(END_REASONS))
    values = (values + mirror_values * (-1, 1, 1, 1)) / 2
    # The network knows the singles court. In doubles the side alleys are in.
    alley = doubles & (np.abs(values[:, :2]) < (HALF_WIDTH_M, HALF_LENGTH_M - 0.2)).all(axis=1)
    winner, out = END_REASONS.index("winner"), END_REASONS.index("out")
    beliefs[alley, :, winner] += 0.8 * beliefs[alley, :, out]
    beliefs[alley, :, out] *= 0.2
    return [
        Ending(own, value[:2], *np.exp(value[2:]).tolist())
        for own, value in zip(beliefs, values, strict=True)
    ]


def with_opinion(ending: Ending, side: int, opinion: NDArray | None) -> Ending:
    """Return an ending weighed together with what the last stroke itself says of its reason."""
    if opinion is None:
        return ending
    beliefs = ending.beliefs.copy()
    beliefs[side] *= opinion * beliefs[side].sum() / (beliefs[side] @ opinion)
    return replace(ending, beliefs=beliefs)
