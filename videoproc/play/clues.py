"""What a rally shows of the score, and how well each state of a match explains that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import sigmoid
from videoproc.play.rules import States, game_over
from videoproc.records.play import Board

_MISREAD, _STALE, _WRONG_COURT, _WRONG_MARK = 3e-6, 0.02, 0.05, 0.02
_NEVER = 1e-12


@dataclass(frozen=True, slots=True)
class Clues:
    """What one rally shows. A belief of 0.5 says nothing, and one of 0 or 1 is a user's word."""

    near_won: float = 0.5
    near_served: float = 0.5
    from_right_court: bool | None = None
    a_near_logit: float = 0.0
    board: Board | None = None
    score: tuple[int | None, int | None] = (None, None)  # as a user gave it


def odds(holds: NDArray[np.bool_], belief: float) -> NDArray[np.float64]:
    return np.where(holds, max(belief, _NEVER), max(1 - belief, _NEVER))


def _board_fit(states: States, board: Board, other_game: float) -> NDArray[np.float64]:
    a_shown, b_shown = (np.where(states.top, *board.points[::way]) for way in (-1, 1))
    a_ahead, b_ahead = states.score[0] - a_shown, states.score[1] - b_shown
    late = (a_ahead == 1 - states.server) & (b_ahead == states.server)
    fit = ((a_ahead == 0) & (b_ahead == 0)) + _STALE * late
    if board.server is not None:
        fit = fit * odds(states.server == states.top ^ board.server, 1 - _WRONG_MARK)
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


def state_fits(states: States, clues: Sequence[Clues]) -> list[NDArray[np.float32]]:
    """Return how well each state explains what is seen before each rally."""
    servers_score = np.where(states.server, states.score[1], states.score[0])
    # A board without earlier games may never show them, which counts once and not every time.
    shows_games, other_game = any(own.board and own.board.games for own in clues), 0.03
    fits = []
    for own in clues:
        fit = odds(states.server == states.near, own.near_served)
        fit *= odds(states.near == 0, float(sigmoid(np.array(own.a_near_logit))))
        if own.from_right_court is not None:
            fit *= odds(servers_score % 2 != own.from_right_court, 1 - _WRONG_COURT)
        if own.board:
            fit *= _board_fit(states, own.board, other_game)
            other_game = other_game if shows_games else 1
        for score, given in zip(states.score, own.score, strict=True):
            fit *= 1 if given is None else odds(score == given, 1)
        fits.append(fit.clip(1e-36).astype(np.float32))
    return fits
