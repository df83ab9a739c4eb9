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

from videoproc.models.logits import softmax
from videoproc.play.chain import Chain
from videoproc.play.clues import Clues, state_fits
from videoproc.play.rules import MAX_POINTS, SYSTEMS, pressure, states_of

_SURE, _SURE_WINNER = 0.9, 0.62
# The chance of a leap to any score, and how common such videos are: whole matches, and edits.
_LEAPS = ((0.002, 0.9), (0.7, 0.1))
_STUCK_RALLIES = 4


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
        fits = state_fits(states := states_of(system), clues)
        for leap, share in _LEAPS if len(clues) > 1 else _LEAPS[:1]:
            chains.append(chain := Chain(states, leap, clues, fits))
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
    # An edit leaves most rallies out on purpose.
    is_edit = 2 * sum(own["gap"] > 0.5 for own in facts[:-1]) > len(facts)
    standings, after_gap = [], False
    for own in facts:
        near, games, cell = (_likeliest(own[name]) for name in ("near", "games", "score"))
        game = _likeliest(np.bincount([0, 1, 1, 2], own["games"]))
        score = None if cell is None else divmod(cell, MAX_POINTS)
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
        after_gap = bool(own["gap"] > 0.5) and not is_edit
    return standings
