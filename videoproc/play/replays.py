"""Replays: takes in which the players retrace, at any speed, the steps of an earlier rally."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from videoproc.play.exchanges import Exchange, find_rallies
from videoproc.records.play import Passage
from videoproc.records.series import runs
from videoproc.records.tracks import PLAY_RATE_HZ

_MAX_DELAY_S = 120.0
_MAX_RALLIES_BACK = 3
_MIN_TAKE_S, _MAX_TAKE_S = 1.5, 60.0
_SPEEDS = np.geomspace(0.2, 1, 28)
_POINTS = 24
_MARGIN_STEPS = 4 * PLAY_RATE_HZ
# Depth is measured far less well than width.
_WEIGHTS = np.array([1, 0.35])
_SLACK_STEPS, _SHUTTLE_MISS, _MAX_SHUTTLE_MISSES = 2, 0.15, 0.08
_MAX_MISS_M = 0.13
_MAX_MISS_OVER_MOVEMENT = 0.36


@dataclass(frozen=True, slots=True)
class Replay:
    """A take that shows an earlier rally again."""

    start_s: float
    end_s: float
    rally_s: float  # a moment of that rally


def _takes(passage: Passage) -> Iterator[slice]:
    for start, stop in runs(passage.on_screen):
        if _MIN_TAKE_S <= (stop - start) / PLAY_RATE_HZ <= _MAX_TAKE_S:
            yield slice(start, stop)


def _retraces(take_m: NDArray, rally_m: NDArray) -> bool:
    """Say whether players' places (steps, sides, xy) follow some part of a rally's."""
    points = np.linspace(0, len(take_m) - 1, _POINTS).astype(int)
    seen = (take_m[points] * _WEIGHTS) @ (1, 1j)
    known = np.isfinite(seen)
    if known.mean() < 0.35:
        return False
    centres = np.nansum(seen, axis=0) / np.maximum(known.sum(axis=0), 1)
    movement_m = np.abs(seen - centres)[known].mean()
    earlier = np.pad(
        (rally_m * _WEIGHTS) @ (1, 1j), ((PLAY_RATE_HZ,) * 2, (0, 0)), constant_values=np.nan
    )
    for speed in _SPEEDS:
        offsets = np.rint(points * speed).astype(int)
        starts = np.arange(0, len(earlier) - offsets[-1], 2)
        misses = np.fmin(np.abs(earlier[starts[:, None] + offsets] - seen)[:, known], 0.6).mean(
            axis=1
        )
        if misses.min(initial=np.inf) < min(_MAX_MISS_M, _MAX_MISS_OVER_MOVEMENT * movement_m):
            return True
    return False


def _at_full_speed(exchange: Exchange) -> bool:
    """Say whether a serve and its return are surely seen, which they are not in slow motion."""
    opening = exchange.contacts[:2]
    return exchange.served and len(opening) == 2 and min(own.belief for own in opening) > 0.5


def _flies_otherwise(one: Exchange, other: Exchange) -> bool:
    """Say whether the shuttle's paths from two serves part, however alike the players move."""
    paths = [own.passage.shuttle[own.steps] @ (1, 1j) for own in (one, other)]
    count = min(map(len, paths))
    ours, theirs = paths[0][:count], np.pad(paths[1][:count], _SLACK_STEPS, constant_values=np.nan)
    misses = np.fmin.reduce(np.abs(sliding_window_view(theirs, count) - ours), axis=0)
    known = np.isfinite(misses) & np.isfinite(paths[1][:count])
    return bool(np.sum(misses[known] > _SHUTTLE_MISS) > max(2, _MAX_SHUTTLE_MISSES * known.sum()))


def find_replays(passages: list[Passage], rallies: list[Exchange]) -> list[Replay]:
    """Return the takes that repeat one of the few rallies before them."""
    replays: list[Replay] = []
    began_s = np.array([rally.contacts[0].time_s for rally in rallies])
    live = np.ones(len(rallies), bool)
    for passage in passages:
        for take in _takes(passage):
            start_s, end_s = passage.time_s[[take.start, take.stop - 1]].tolist()
            take_m = passage.ground_m[take]
            inside = rallies[slice(*np.searchsorted(began_s, (start_s, end_s)))]
            served = next((own for own in inside if _at_full_speed(own)), None)
            for place in np.flatnonzero(live & (began_s < start_s))[::-1][:_MAX_RALLIES_BACK]:
                rally = rallies[place]
                if served and rally.served and _flies_otherwise(served, rally):
                    continue
                original, steps = rally.passage, rally.steps
                stop = min(
                    steps.stop + _MARGIN_STEPS, int(np.searchsorted(original.time_s, start_s))
                )
                rally_m = original.ground_m[max(0, steps.start - _MARGIN_STEPS) : stop]
                if start_s - rally.contacts[-1].time_s < _MAX_DELAY_S and _retraces(
                    take_m, rally_m
                ):
                    replays.append(Replay(start_s, end_s, float(began_s[place])))
                    live &= (began_s < start_s) | (began_s > end_s)
                    break
    return replays


def live_rallies(passages: list[Passage]) -> tuple[list[Exchange], list[Replay]]:
    def rallies_outside(replays: list[Replay]) -> list[Exchange]:
        rallies = []
        for passage in passages:
            own = [r for r in replays if passage.time_s[0] <= r.start_s <= passage.time_s[-1]]
            live = [
                c
                for c in passage.contacts
                if not any(r.start_s <= c.time_s <= r.end_s for r in own)
            ]
            rallies += find_rallies(passage, live)
        return rallies

    replays = find_replays(passages, rallies_outside([]))
    return rallies_outside(replays), replays
