"""Last flights to learn from: real strokes, hit a little otherwise and flown to the floor."""

import numpy as np
from numpy.typing import NDArray

from videoproc.play.ballistics import advance, contact_m, in_view, launch_velocity
from videoproc.play.endings import STEPS_AFTER, STEPS_BEFORE, LastFlights
from videoproc.play.features import bridged_shuttle
from videoproc.records.court import HALF_LENGTH_M, HALF_SINGLES_WIDTH_M, NET_HEIGHT_M
from videoproc.records.results import END_REASONS
from videoproc.records.tracks import PLAY_RATE_HZ
from videoproc.training.ending_data import LabelledFlights
from videoproc.training.restaging import other_floor
from videoproc.training.track_data import LabelledTracks, given_hits
from videoproc.training.track_noise import bursts

_MISHITS = 24
_STEP_S = 1 / PLAY_RATE_HZ
_SPAN = STEPS_BEFORE + STEPS_AFTER
_LEAD = 64  # steps flown before the last hit


def _flown(place_m: NDArray, velocity: NDArray, steps: int) -> NDArray[np.float32]:
    """Return paths (flights, steps, xyz), which drop from the net or go on through the floor."""
    path = np.empty((len(place_m), steps, 3), np.float32)
    for step in range(steps):
        path[:, step] = before = place_m
        place_m, velocity = advance(place_m, velocity, _STEP_S)
        crossing = np.flatnonzero(before[:, 1] * place_m[:, 1] < 0)
        share = before[crossing, 1:2] / (before - place_m)[crossing, 1:2]
        at_net = before[crossing] + share * (place_m - before)[crossing]
        low = (at_net[:, 2] < NET_HEIGHT_M - 0.02) & (at_net[:, 2] > 0)
        place_m[crossing[low]] = at_net[low] + before[crossing[low]] * (0, 1e-3, 0)
        velocity[crossing[low]] = np.tanh(velocity[crossing[low]] / 6) * (0.8, -0.6, 0.8)
    return path


def _landed(path: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return each path's first step below the floor, its landing and its reason."""
    down, rows = (path[..., 2] < 0).argmax(axis=1), np.arange(len(path))
    above, below = path[rows, down - 1], path[rows, down]
    landing_m = (above + (below - above) * above[:, 2:] / (above - below)[:, 2:])[:, :2]
    out = (np.abs(landing_m) > (HALF_SINGLES_WIDTH_M, HALF_LENGTH_M)).any(axis=1)
    return down, landing_m, np.where(landing_m[:, 1] * path[:, 0, 1] > 0, 2, out)


class FlightSimulator:
    """Hits real strokes a little differently, and lets them fall as our tracker would see it."""

    def __init__(self, rallies: list[LabelledTracks], end: NDArray, types: NDArray) -> None:
        """`end` and `types` of real rallies say how often each stroke ends in each way."""
        rows: list[tuple] = []
        for rally in (rally for rally in rallies if rally.complete and len(rally.labels) > 1):
            step, side = np.array([(hit.step, hit.side) for hit in given_hits(rally)]).T
            ground_m, floor = rally.tracks.ground_m()[step], rally.tracks.floor
            feet_m = ground_m[np.arange(len(step)), side]
            struck_m = contact_m(floor, bridged_shuttle(rally.tracks)[step], feet_m)
            kinds = rally.labels["types"].argmax(axis=1)
            rows += zip(
                struck_m, struck_m[1:], np.diff(step), ground_m, kinds, [floor] * len(step),
                range(len(step)), strict=False,
            )  # fmt: skip
        start_m, end_m, steps, ground_m, kinds, floor, place = map(
            np.array, zip(*rows, strict=True)
        )
        velocity = launch_velocity(start_m, end_m, steps.clip(6) * _STEP_S)
        sound = (np.linalg.norm(velocity, axis=1) < 120) & (start_m[:, 1] * end_m[:, 1] < 0)
        self._start_m, self._velocity, self._steps = start_m, velocity, steps
        self._ground_m, self._floor = ground_m, floor
        self._follows = (place > 0) & np.roll(sound & (steps < _LEAD), 1)

        rng = np.random.default_rng(0)
        self._stroke = np.flatnonzero(sound).repeat(_MISHITS)
        launch = velocity[self._stroke] * np.exp(rng.normal(0, 0.13, (len(self._stroke), 1)))
        speed = np.linalg.norm(launch, axis=1, keepdims=True)
        self._launch = launch + rng.normal(0, (0.05, 0.03, 0.07), launch.shape) * speed
        parts = np.array_split(np.arange(len(launch)), _MISHITS)
        ends = [
            _landed(_flown(start_m[self._stroke[p]], self._launch[p], STEPS_AFTER)) for p in parts
        ]
        down, landing_m, reason = map(np.concatenate, zip(*ends, strict=True))
        # Most last strokes land near a line, on one side of it or the other.
        beyond_m = (np.abs(landing_m) - (HALF_SINGLES_WIDTH_M, HALF_LENGTH_M)).max(axis=1)
        odds = np.exp(np.where(reason == 2, 0, np.minimum(-beyond_m / 0.6, beyond_m / 0.8)))
        odds *= down > 0
        kind, real = kinds[self._stroke] * 3 + reason, types * 3 + end % 3
        sided = 2 * kind + (start_m[self._stroke, 1] < 0)
        odds *= (np.bincount(real, minlength=30) + 4)[kind] / (np.bincount(sided, odds)[sided] + 5)
        self._chances = np.cumsum(odds) / odds.sum()

    def _paths(self, stroke: NDArray, launch: NDArray) -> tuple[NDArray, NDArray]:
        """Return paths that begin `_LEAD` steps before the last hit, and the hit before that."""
        steps, rows = np.arange(_LEAD), np.arange(len(stroke))[:, None]
        earlier = np.where(self._follows[stroke], _LEAD - self._steps[stroke - 1], _LEAD)
        place_m, velocity, coming = self._start_m[stroke - 1], self._velocity[stroke - 1], []
        for _ in steps:
            coming.append(place_m)
            place_m, velocity = advance(place_m, velocity, _STEP_S)
        lead = np.stack(coming, axis=1)[rows, (steps - earlier[:, None]).clip(0)]
        lead[steps < earlier[:, None]] = np.nan
        last = _flown(self._start_m[stroke], launch, _SPAN + 30)
        return np.concatenate([lead, last], axis=1), earlier

    def draw(self, count: int, rng: np.random.Generator) -> LabelledFlights:
        """Return new last flights. Some begin at a hit too early, or at one that never was."""
        chosen, rows = np.searchsorted(self._chances, rng.random(count)), np.arange(count)[:, None]
        stroke, launch = self._stroke[chosen], self._launch[chosen]
        path, earlier = self._paths(stroke, launch)
        down, landing_m, reason = _landed(path[:, _LEAD:])
        since = (np.arange(path.shape[1]) - _LEAD - down[:, None])[..., None]
        hop = rng.uniform((-0.03, -0.05, 0), (0.03, 0.05, 0.07), (count, 1, 3)) * (since + 0.5)
        # A fast shuttle skids on, by up to a metre or two.
        arrival = np.diff(path[rows, _LEAD + down[:, None] + [-1, 0]], axis=1) * (1, 1, 0)
        hop += arrival * rng.uniform(0, 5, (count, 1, 1)) * -np.expm1(-since.clip(0) / 7)
        hop[..., 2:] = np.abs(hop[..., 2:] - 0.0054 * since**2) * np.exp(-since.clip(0) / 12)
        path = np.where(since < 0, path, np.c_[landing_m, np.zeros(count)][:, None] + hop)
        path[since[..., 0] >= rng.integers(-3, 12, (count, 1))] = np.nan

        side, fault = (self._start_m[stroke, 1] < 0).astype(int), rng.random(count)
        missed, false = (fault < 0.06) & (earlier < _LEAD), (fault > 0.94) & (reason != 2)
        hit = np.select(
            [missed, false], [earlier, _LEAD + down - rng.integers(-2, 8, count)], _LEAD
        )
        steps = (hit + rng.integers(-2, 3, count))[:, None] + np.arange(-STEPS_BEFORE, STEPS_AFTER)
        floor = np.array([other_floor(own, rng) for own in self._floor[stroke]])
        shuttle = in_view(floor[:, None], path[rows, steps.clip(0, path.shape[1] - 1)])
        ground_m = self._ground_m[stroke - missed] + rng.normal(0, 0.15, (count, 2, 2))
        shown = np.arange(_SPAN) < STEPS_BEFORE + np.where(
            rng.random((count, 1)) < 0.3, 13, rng.integers(14, 2 * STEPS_AFTER, (count, 1))
        )
        shuttle = np.where(shown[..., None], _as_tracked(shuttle, rng), np.nan)
        return LabelledFlights(
            LastFlights(shuttle, shown, floor, ground_m, side ^ (missed | false)),
            side * len(END_REASONS) + reason,
            landing_m,
            np.where(missed | false, np.nan, np.linalg.norm(launch, axis=1)),
        )


def _as_tracked(shuttle: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
    """Add a tracker's gaps, and the rackets and shoes that it follows when there is no shuttle."""
    count, steps = len(shuttle), np.arange(_SPAN)
    level = rng.uniform(0, 1.5, (count, 1))
    lost = bursts(count * _SPAN, (0.04 * level).repeat(_SPAN), 3.5, rng).reshape(count, _SPAN)
    lost |= bursts(count * _SPAN, 0.003, 16, rng).reshape(count, _SPAN)
    lost |= shuttle[..., 1] > rng.uniform(3.5, 8, (count, 1))
    seen = shuttle + rng.normal(0, 0.012, shuttle.shape) * level[..., None]
    seen[lost] = np.nan
    for _ in range(4):
        since = (steps - rng.integers(_SPAN, size=(count, 1)))[..., None]
        decoy = rng.uniform((-3.5, -2.5), (3.5, 3.5), (count, 1, 2))
        decoy = decoy + since * rng.normal(0, 0.05, (count, 1, 2))
        decoy = decoy + since**2 * rng.normal(0, 0.002, (count, 1, 2))
        decoy += rng.normal(0, 0.03, decoy.shape) * rng.random((count, 1, 1))
        taken = (since >= 0) & (
            since < rng.geometric(0.12, (count, 1, 1)) * (level[..., None] > 0.3)
        )
        seen = np.where(taken & np.isnan(seen), decoy, seen)
    return seen
