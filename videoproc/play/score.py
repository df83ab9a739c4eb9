"""The score and the ends before each rally of a match, and who won it.

Every clue can be wrong and any rally can be missing, so nothing is counted up. The rallies are a
hidden Markov chain over the states of `rules`, and a fact is given only if nearly all the likely
histories agree on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import sigmoid, softmax
from videoproc.play.rules import SYSTEMS, States, game_over, pressure, states_of
from videoproc.records.play import Board

_SURE, _SURE_WINNER = 0.9, 0.62
_MISSING = np.array([0.93, 0.06, 0.008, 0.002])  # so many rallies between two that were seen
_LET = 0.01  # a let, or no rally at all
# The chance of a leap to any score, and how common such videos are: whole matches, and edits.
_LEAPS = ((0.002, 0.9), (0.7, 0.1))
_FROM_LOVE_ALL = 0.2
_PLAY_AFTER_MATCH = 0.02
_MISREAD, _STALE, _WRONG_COURT, _WRONG_MARK = 3e-6, 0.02, 0.05, 0.02
_NEVER = 1e-12
_STUCK_RALLIES = 4


@dataclass(frozen=True, slots=True)
class Clues:
    """What one rally shows. A belief of 0.5 says nothing, and one of 0 or 1 is a user's word."""

    near_won: float = 0.5
    near_served: float = 0.5
    from_right_court: bool | None = None
    a_near_logit: float = 0.0
    board: Board | None = None
    score: tuple[int | None, int | None] = (None, None)  # as a user gave it


@dataclass(frozen=True, slots=True)
class Standing:
    """What is known of one rally; A is the near player of the first."""

    a_near: bool | None
    game: int | None
    score: tuple[int, int] | None
    near_won: bool | None
    pressure: str | None
    after_gap: bool  # a rally is probably missing before it
    no_point: bool


def _dot(one: NDArray, other: NDArray) -> float:
    return float((one * other).sum())  # BLAS would start threads, which the workers starve


def _odds(holds: NDArray[np.bool_], belief: float) -> NDArray[np.float64]:
    return np.where(holds, max(belief, _NEVER), max(1 - belief, _NEVER))


def _board_fit(states: States, board: Board, other_game: float) -> NDArray[np.float64]:
    a_shown, b_shown = (np.where(states.top, *board.points[::way]) for way in (-1, 1))
    a_ahead, b_ahead = states.score[0] - a_shown, states.score[1] - b_shown
    late = (a_ahead == 1 - states.server) & (b_ahead == states.server)
    fit = ((a_ahead == 0) & (b_ahead == 0)) + _STALE * late
    if board.server is not None:
        fit = fit * _odds(states.server == states.top ^ board.server, 1 - _WRONG_MARK)
    top_won = sum(top > bottom for top, bottom in board.games)
    agree = (states.games.sum(axis=0) == len(board.games)) & (
        np.where(states.top, states.games[1], states.games[0]) == top_won
    )
    lawful = all(
        game_over(states.points, max(game), min(game))
        and not game_over(states.points, max(game) - 1, min(game))
        for game in board.games
    )
    return fit * np.where(agree, 1, other_game) * (1 if lawful else 0.02) + _MISREAD


def _fits(states: States, clues: Sequence[Clues]) -> list[NDArray[np.float32]]:
    """Return how well each state explains what is seen before each rally."""
    servers_score = np.where(states.server, states.score[1], states.score[0])
    # A board without earlier games may never show them, which counts once and not every time.
    shows_games, other_game = any(own.board and own.board.games for own in clues), 0.03
    fits = []
    for own in clues:
        fit = _odds(states.server == states.near, own.near_served)
        fit *= _odds(states.near == 0, float(sigmoid(np.array(own.a_near_logit))))
        if own.from_right_court is not None:
            fit *= _odds(servers_score % 2 != own.from_right_court, 1 - _WRONG_COURT)
        if own.board:
            fit *= _board_fit(states, own.board, other_game)
            other_game = other_game if shows_games else 1
        for score, given in zip(states.score, own.score, strict=True):
            fit *= 1 if given is None else _odds(score == given, 1)
        fits.append(fit.clip(1e-36).astype(np.float32))
    return fits


class _Chain:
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
        return _odds(self._states.near == np.arange(2)[:, None], clues.near_won)

    def _let(self, clues: Clues) -> float:
        return 0 if clues.near_won in (0, 1) else _LET / 2

    def _on(self, masses: NDArray) -> NDArray[np.float64]:
        moved = np.bincount(self._states.after.ravel(), masses.ravel(), len(self._states) + 1)
        return moved[:-1] + _PLAY_AFTER_MATCH * moved[-1] * self._opening

    def _back(self, ahead: NDArray) -> NDArray[np.float64]:
        return np.append(ahead, _PLAY_AFTER_MATCH * _dot(ahead, self._opening))[self._states.after]

    def forward(self, a_near: float) -> None:
        belief = self._opening * 2 * _odds(self._states.near == 0, a_near)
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
        cap = SYSTEMS[21][1]
        values = {
            "near": (states.near, 2),
            "games": (states.games[0] * 2 + states.games[1], 4),
            "score": (states.score[0] * cap + states.score[1], cap * cap),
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


def _without_stuck_boards(clues: Sequence[Clues]) -> list[Clues]:
    """Drop numbers that stay the same for rally after rally: whatever they are, not the points."""
    boarded = [place for place, own in enumerate(clues) if own.board]
    runs = [
        [*run] for _, run in groupby(boarded, lambda p: getattr(clues[p].board, "points", None))
    ]
    stuck = {place for run in runs if len(run) >= _STUCK_RALLIES for place in run}
    return [replace(own, board=None) if place in stuck else own for place, own in enumerate(clues)]


def _likeliest(chances: NDArray, enough: float = _SURE) -> int | None:
    return int(chances.argmax()) if chances.max() >= enough * chances.sum() else None


def _facts(clues: Sequence[Clues], points: int | None, a_near: float) -> tuple[list[dict], int]:
    """Return each rally's chances over all systems and kinds of video, and the likelier system."""
    chains, logits, systems = [], [], []
    for system in [points] if points else SYSTEMS:
        fits = _fits(states := states_of(system), clues)
        for leap, share in _LEAPS if len(clues) > 1 else _LEAPS[:1]:
            chains.append(chain := _Chain(states, leap, clues, fits))
            chain.forward(a_near)
            logits.append(chain.log_evidence + np.log(share))
            systems.append(system)
    weights = softmax(np.array(logits))
    passes = [(w, chain.backward()) for w, chain in zip(weights, chains, strict=True) if w > 1e-3]
    facts = [
        {name: sum(weight * own[place][name] for weight, own in passes) for name in first}
        for place, first in enumerate(passes[0][1])
    ]
    return facts, _likeliest(np.bincount(systems, weights)) or 0


def follow_score(clues: Sequence[Clues], points: int | None = None) -> list[Standing]:
    """Return the standing at each rally of one match, in games to `points` if that is known."""
    clues = _without_stuck_boards(clues)
    facts, system = _facts(clues, points, 0.98)
    if facts[0]["near"][1] > 0.5:  # the first rally's kit misled
        clues = [replace(own, a_near_logit=-own.a_near_logit) for own in clues]
        facts, system = _facts(clues, points, 1)
    standings, after_gap = [], False
    for own in facts:
        near, games, cell = (_likeliest(own[name]) for name in ("near", "games", "score"))
        game = _likeliest(np.bincount([0, 1, 1, 2], own["games"]))
        score = None if cell is None else divmod(cell, SYSTEMS[21][1])
        no_point = bool(own["end"][2] > 0.5)
        won = None if no_point else _likeliest(own["end"][:2], _SURE_WINNER)
        tally = None if games is None else divmod(games, 2)
        standings.append(
            Standing(
                a_near=None if near is None else near == 0,
                game=None if game is None else game + 1,
                score=score,
                near_won=None if won is None else bool(won),
                pressure=pressure(system, score, tally) if score and system else None,
                after_gap=after_gap,
                no_point=no_point,
            )
        )
        after_gap = bool(own["gap"] > 0.5)
    return standings
