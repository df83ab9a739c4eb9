"""A match as a hidden Markov chain over the states of `rules`. Any rally may be missing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from videoproc.play.clues import Clues, odds
from videoproc.play.rules import MAX_POINTS, States

_MISSING = np.array([0.93, 0.06, 0.008, 0.002])  # so many rallies between two that were seen
_LET = 0.01  # a let, or no rally at all
_FROM_LOVE_ALL = 0.2
_PLAY_AFTER_MATCH = 0.02


def _dot(one: NDArray, other: NDArray) -> float:
    return float((one * other).sum())  # BLAS would start threads, which the workers starve


class Chain:
    """The forward and backward passes for one scoring system and one kind of video."""

    def __init__(
        self, states: States, leap: float, clues: Sequence[Clues], fits: list[NDArray]
    ) -> None:
        self._states, self._leap, self._clues, self._fits = states, leap, clues, fits
        love_all = ~states.score.any(axis=0) & ~states.games.any(axis=0)
        common = np.where(states.score.min(axis=0) < states.points - 1, 1, 0.1)
        self._opening = (
            _FROM_LOVE_ALL * love_all / love_all.sum()
            + (1 - _FROM_LOVE_ALL) * common / common.sum()
        )
        self._anywhere = (common / common.sum() * 2).reshape(2, -1)  # a leap keeps the board's rows
        self.log_evidence = 0.0
        self._before: list[NDArray[np.float32]] = []

    def _wins(self, clues: Clues) -> NDArray[np.float64]:
        """Return how well each player's winning fits a rally's end: (winner, states)."""
        return odds(self._states.near == np.arange(2)[:, None], clues.near_won)

    def _let(self, clues: Clues) -> float:
        return 0 if clues.near_won in (0, 1) else _LET / 2

    def _on(self, masses: NDArray) -> NDArray[np.float64]:
        moved = np.bincount(self._states.after.ravel(), masses.ravel(), len(self._states) + 1)
        return moved[:-1] + _PLAY_AFTER_MATCH * moved[-1] * self._opening

    def _back(self, ahead: NDArray) -> NDArray[np.float64]:
        return np.append(ahead, _PLAY_AFTER_MATCH * _dot(ahead, self._opening))[self._states.after]

    def forward(self, a_near: float) -> None:
        belief = self._opening * 2 * odds(self._states.near == 0, a_near)
        for clues, fit in zip(self._clues, self._fits, strict=True):
            belief = belief * fit
            self.log_evidence += np.log(total := belief.sum())
            self._before.append((belief := belief / total).astype(np.float32))
            played = self._on(belief * self._wins(clues) / 2) + self._let(clues) * belief
            leapt = belief.reshape(2, -1).sum(axis=1, keepdims=True) * self._anywhere / 2
            belief = _MISSING[0] * played
            for share in _MISSING[1:]:
                played = self._on(np.stack([played, played]) / 2)
                belief += share * played
            belief = (1 - self._leap) * belief + self._leap * leapt.ravel()

    def backward(self) -> list[dict[str, NDArray]]:
        """Return, for each rally, the chance of each value of each fact."""
        states, facts, ahead = self._states, [], None
        values = {
            "near": (states.near, 2),
            "games": (states.games[0] * 2 + states.games[1], 4),
            "score": (states.score[0] * MAX_POINTS + states.score[1], MAX_POINTS**2),
        }
        for clues, fit, before in zip(
            self._clues[::-1], self._fits[::-1], self._before[::-1], strict=True
        ):
            wins = self._wins(clues) / 2
            if ahead is None:
                won = direct = wins
                let = np.full(len(states), self._let(clues))
            else:
                skipped, later = ahead, _MISSING[0] * ahead
                for share in _MISSING[1:]:
                    skipped = self._back(skipped).mean(axis=0)
                    later += share * skipped
                leapt = (ahead.reshape(2, -1) * self._anywhere).sum(axis=1).repeat(len(states) // 2)
                won = wins * ((1 - self._leap) * self._back(later) + self._leap * leapt)
                direct = wins * (1 - self._leap) * _MISSING[0] * self._back(ahead)
                let = (1 - self._leap) * self._let(clues) * later
            behind = won.sum(axis=0) + let
            belief = before * behind
            total = belief.sum()
            near_won, far_won = (_dot(before, np.choose(states.near ^ far, won)) for far in (0, 1))
            facts.append(
                {
                    name: np.bincount(value, belief, size) / total
                    for name, (value, size) in values.items()
                }
                | {"end": np.array([far_won, near_won, _dot(before, let)]) / total}
                | {"gap": 1 - _dot(before, direct.sum(axis=0) + let) / total}
            )
            ahead = behind * fit
            ahead /= ahead.max()
        return facts[::-1]
