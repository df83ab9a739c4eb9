"""Racket contacts: a temporal network's beliefs, then the best sequence through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.records.tracks import PLAY_RATE_HZ, PlayTracks

# The fastest exchanges at the net are about this far apart.
MIN_HIT_GAP_S = 0.22
# The highest clear is down by then.
MAX_FLIGHT_S = 2.9
_LATE_CUT_S = 2.0

_SPREAD_STEPS = 5
_MIN_BELIEF = 0.03
_HIT_BONUS = 0.25
_SAME_SIDE_COST = 3.0
_OPENING_COST = 0.3
_UNSERVED_COST = 2.0


@dataclass(frozen=True, slots=True)
class Hit:
    """A contact, at a step of its stretch."""

    step: int
    side: int
    belief: float


def hits_at(tracks: PlayTracks, moments: Sequence[tuple[float, int]]) -> dict[int, Hit]:
    """Return those of some hits, each a time and a side, that are in a stretch, by their place."""
    steps = [round((time_s - tracks.time_s[0]) * PLAY_RATE_HZ) for time_s, _ in moments]
    return {
        n: Hit(step, moments[n][1], 1.0)
        for n, step in enumerate(steps)
        if 0 <= step < len(tracks.time_s)
    }


def replies(hits: Sequence[Hit]) -> NDArray[np.bool_]:
    """Say of each hit whether it returns the one before."""
    step, side = np.array([(hit.step, hit.side) for hit in hits]).T
    return np.r_[False, (np.diff(step) <= MAX_FLIGHT_S * PLAY_RATE_HZ) & (np.diff(side) != 0)]


def cut_in_late(on_screen: NDArray[np.bool_], step: int) -> bool:
    """Say whether the court came on screen so shortly before a step that a serve may be unseen."""
    since = step - round(_LATE_CUT_S * PLAY_RATE_HZ)
    return since < 0 or not on_screen[since + 1 : step + 1].all()


def _candidates(beliefs: NDArray[np.float32]) -> list[Hit]:
    """Return each side's peaks. The network spreads one unit of belief around each hit."""
    found = []
    offsets = np.arange(-_SPREAD_STEPS, _SPREAD_STEPS + 1)
    for side, belief in enumerate(beliefs.T):
        windows = np.lib.stride_tricks.sliding_window_view(
            np.pad(belief, _SPREAD_STEPS), len(offsets)
        )
        mass = windows.sum(axis=1)
        for step in np.flatnonzero(
            (windows.argmax(axis=1) == _SPREAD_STEPS) & (mass > _MIN_BELIEF)
        ):
            centre = step + round(windows[step] @ offsets / mass[step])
            found.append(Hit(int(centre), side, min(float(mass[step]), 0.995)))
    return sorted(found, key=lambda hit: hit.step)


def find_hits(beliefs: NDArray, serve_beliefs: NDArray, on_screen: NDArray[np.bool_]) -> list[Hit]:
    """Return the likeliest hits given beliefs (steps, sides), and that a hit would be a serve.

    Two rules are soft: sides take turns, and a rally that begins on screen begins with a serve.
    """
    candidates = [hit for hit in _candidates(beliefs) if on_screen[hit.step]]
    hidden = np.cumsum(~on_screen)
    totals: list[float] = []
    parents: list[int] = []
    settled, best_settled = 0, (0.0, -1)  # over the hits too long ago to be in the same rally
    for place, hit in enumerate(candidates):
        while hit.step - candidates[settled].step > MAX_FLIGHT_S * PLAY_RATE_HZ:
            best_settled = max(best_settled, (totals[settled], settled))
            settled += 1
        unserved = 0 if cut_in_late(on_screen, hit.step) else 1 - serve_beliefs[hit.step]
        opening_cost = _OPENING_COST + _UNSERVED_COST * unserved
        options = [(best_settled[0] - opening_cost, best_settled[1])]
        for earlier in range(settled, place):
            last = candidates[earlier]
            if hit.step - last.step >= MIN_HIT_GAP_S * PLAY_RATE_HZ:
                twice = last.side == hit.side and hidden[last.step] == hidden[hit.step]
                options.append((totals[earlier] - _SAME_SIDE_COST * twice, earlier))
        total, parent = max(options)
        totals.append(total + np.log(hit.belief / (1 - hit.belief)) + _HIT_BONUS)
        parents.append(parent)
    path = []
    place = int(np.argmax([*totals, 0.0]))
    while 0 <= place < len(candidates):
        path.append(candidates[place])
        place = parents[place]
    return path[::-1]
