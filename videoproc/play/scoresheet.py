"""From rallies as they were seen and corrected to finished rows: players, scores and outcomes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from videoproc.play.clues import Clues
from videoproc.play.flights import with_landing, with_returns
from videoproc.play.identity import as_at_first, split_matches
from videoproc.play.score import Standing, follow_score
from videoproc.records.play import Match, SeenRally
from videoproc.records.results import END_REASONS, Rally, Stroke
from videoproc.records.tracks import FAR, NEAR, SIDES

# (sides, reasons): whether the near player wins when that side's stroke ends in that way.
_NEAR_WINS = np.array(
    [[(reason == "winner") == (side == NEAR) for reason in END_REASONS] for side in (FAR, NEAR)]
)
_WRONG_ENDING, _WRONG_SERVER, _WRONG_HIDDEN_SERVER = 0.04, 0.02, 0.2
_SURE_REASON = 0.55


def _endings(seen: SeenRally) -> np.ndarray:
    """Return beliefs (sides, reasons), held to what a user has said of the rally's end."""
    beliefs = np.maximum(seen.ending.beliefs, 1e-6) if seen.ending else np.ones(_NEAR_WINS.shape)
    if seen.strokes and (seen.strokes[-1].corrected or seen.rally.end_reason):
        beliefs = beliefs * (np.array(SIDES) == seen.strokes[-1].side)[:, None]
    if seen.rally.end_reason:
        beliefs = beliefs * (np.array(END_REASONS) == seen.rally.end_reason)
    return beliefs / beliefs.sum()


def _clues(seen: SeenRally, a_near_logit: float) -> Clues:
    rally, serve = seen.rally, seen.strokes[0] if seen.strokes else None
    near_won = float(_endings(seen)[_NEAR_WINS].sum()) if seen.ending or rally.end_reason else 0.5
    if rally.winner_side:
        near_won = rally.winner_side == "near"
    elif rally.end_reason and serve:
        near_won = round(near_won)
    else:
        near_won = _WRONG_ENDING + (1 - 2 * _WRONG_ENDING) * near_won
    near_served, from_right = 0.5, None
    if serve:
        wrong = _WRONG_SERVER if serve.observed else _WRONG_HIDDEN_SERVER
        near_served = 1 - wrong if serve.side == "near" else wrong
        if (
            rally.format == "singles"
            and serve.hitter_x_m is not None
            and serve.opponent_x_m is not None
        ):
            from_right = (serve.hitter_x_m > serve.opponent_x_m) == (serve.side == "near")
    given = (rally.score_a_before, rally.score_b_before)
    return Clues(near_won, near_served, from_right, a_near_logit, seen.board, given)


def _winner_source(seen: SeenRally, following: SeenRally | None, winner_side: str) -> str:
    if seen.rally.winner_side or seen.rally.end_reason:
        return "correction"
    if following and following.board and seen.board:
        gains = np.subtract(following.board.points, seen.board.points)
        if sorted(gains) == [0, 1] or following.board.points == (0, 0) != seen.board.points:
            return "scoreboard"
    next_server = following.strokes[0].side if following and following.strokes else None
    return "next serve" if next_server == winner_side else "rally"


def _finished(
    seen: SeenRally, following: SeenRally | None, standing: Standing, match: Match, scored: bool
) -> SeenRally:
    rally, strokes = seen.rally, list(seen.strokes)
    names = (match.far, match.near)[:: 1 if standing.a_near else -1]
    players = dict(zip(SIDES, names, strict=True)) if standing.a_near is not None else {}
    winner_side = rally.winner_side or (
        None if standing.near_won is None else SIDES[standing.near_won]
    )
    strokes = [replace(s, player=players.get(s.side), outcome="returned") for s in strokes]
    reason, last_is_false = rally.end_reason, False
    if strokes:
        beliefs = _endings(seen) * (
            1 if winner_side is None else (winner_side == "near") == _NEAR_WINS
        )
        hitter, way = np.unravel_index(beliefs.argmax(), beliefs.shape)
        last_is_false = SIDES[hitter] != strokes[-1].side
        if winner_side and seen.ending and beliefs.max() > _SURE_REASON * beliefs.sum():
            reason = reason or END_REASONS[way]
        strokes[-1] = replace(strokes[-1], outcome=None if last_is_false else reason)
        if seen.ending and not last_is_false and seen.ending.beliefs[hitter, way] > 0.2:
            strokes[-1] = with_landing(strokes[-1], seen.ending)
    doubts = {
        "a stroke at the end is missed or false": last_is_false and not rally.corrected,
        "a rally may be missing before it": standing.after_gap and scored,
        "the score does not change after it": standing.no_point,
        "score uncertain": scored and standing.score is None,
        "players uncertain": not players,
    }
    a, b = standing.score or (None, None)
    rally = replace(
        rally,
        game=standing.game,
        strokes=len(strokes),
        sequence=" ".join(stroke.type or "?" for stroke in strokes) or None,
        server_side=strokes[0].side if strokes and strokes[0].observed else None,
        server=strokes[0].player if strokes and strokes[0].observed else None,
        near_player=players.get("near"),
        winner_side=winner_side,
        winner=players.get(winner_side or ""),
        winner_source=winner_side and _winner_source(seen, following, winner_side),
        end_reason=reason,
        score_a_before=a if rally.score_a_before is None else rally.score_a_before,
        score_b_before=b if rally.score_b_before is None else rally.score_b_before,
        pressure=standing.pressure,
        review="; ".join(filter(None, [rally.review, *(d for d in doubts if doubts[d])])) or None,
    )
    return replace(seen, rally=rally, strokes=tuple(strokes))


def fill_in(rallies: Sequence[SeenRally], match: Match) -> tuple[list[Rally], list[Stroke]]:
    """Return a video's numbered rows. The names are those of its first match."""
    finished: list[SeenRally] = []
    for own in split_matches(rallies):
        clues = [_clues(*pair) for pair in zip(own, as_at_first(own), strict=True)]
        standings = follow_score(clues, match.points)
        scored = any(standing.score for standing in standings)
        for seen, following, standing in zip(own, [*own[1:], None], standings, strict=True):
            finished.append(_finished(seen, following, standing, match, scored))
        match = Match(points=match.points)
    strokes = [
        replace(stroke, rally=rally, stroke=number)
        for rally, seen in enumerate(finished, 1)
        for number, stroke in enumerate(seen.strokes, 1)
    ]
    return [replace(s.rally, rally=n) for n, s in enumerate(finished, 1)], with_returns(strokes)
