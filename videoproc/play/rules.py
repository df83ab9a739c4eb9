"""The laws of scoring, as a table of every state that a match can be in before a rally."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

# By the points that win a game: the interval, and the score at which one more point is enough.
SYSTEMS = {21: (11, 30), 15: (8, 21)}
MAX_POINTS = max(cap for _, cap in SYSTEMS.values())


def game_over(points: int, a: NDArray | int, b: NDArray | int) -> NDArray[np.bool_]:
    high = np.maximum(a, b)
    return (high == SYSTEMS[points][1]) | ((high >= points) & (np.abs(a - b) >= 2))


@dataclass(frozen=True, slots=True)
class States:
    """Parallel arrays over states. Players are 0 for A and 1 for B."""

    points: int
    games: NDArray[np.int64]  # (players, states)
    score: NDArray[np.int64]  # (players, states)
    server: NDArray[np.int64]
    near: NDArray[np.int64]
    top: NDArray[np.int64]  # the player in the scoreboard's top row
    after: NDArray[np.int64]  # (winner, states); the number of states once the match is over

    def __len__(self) -> int:
        return len(self.near)


@cache
def states_of(points: int) -> States:
    interval, cap = SYSTEMS[points]
    shape = (2, 2, 2, cap, cap, 2, 2)
    every = np.indices(shape).reshape(len(shape), -1)
    every = every[:, ~game_over(points, every[3], every[4])]
    top, games, score, server, near = every[0], every[1:3], every[3:5], every[5], every[6]
    numbers = np.full(shape, -1)
    numbers[tuple(every)] = np.arange(len(top))
    after = []
    for winner, point in enumerate(np.eye(2, dtype=int)[:, :, None]):
        over = game_over(points, *(score + point))
        halfway = (
            games.all(axis=0) & (score.max(axis=0) < interval) & (score[winner] + 1 == interval)
        )
        won = games + point * over
        state = (
            top,
            *won.clip(0, 1),
            *(score + point) * ~over,
            0 * top + winner,
            near ^ (over | halfway),
        )
        after.append(np.where(won[winner] == 2, len(top), numbers[state]))
    return States(points, games, score, server, near, top, np.array(after))


def pressure(points: int, score: tuple[int, int], games: tuple[int, int] | None) -> str | None:
    """Say what hangs on the rally played at this score."""
    a, b = score
    closing = [game_over(points, a + 1, b), game_over(points, a, b + 1)]
    if games and any(closes and won for closes, won in zip(closing, games, strict=True)):
        return "match point"
    if any(closing):
        return "game point"
    return "late and close" if min(a, b) >= points - 4 and abs(a - b) <= 2 else None
