"""Follow the score through ShuttleSet's matches, given clues that are sometimes wrong or missing.

This measures the rules and the reasoning, not any reading of pixels.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from videoproc.play.clues import Clues
from videoproc.play.rules import SYSTEMS
from videoproc.play.score import follow_score
from videoproc.records.play import Board
from videoproc.training.matches import Strokes, read_matches
from videoproc.training.scoring import Share

Truth = tuple[bool, tuple[int, int]]  # A is near, and the score before


def _rallies(match: dict[tuple[str, ...], Strokes]) -> list[tuple[Truth, Clues]]:
    """Return each rally that has a winner, with clues that are all right. A starts near."""
    rallies, games, last_game, after = [], list[tuple[int, int]](), "1", (0, 0)
    for (game, _), strokes in sorted(match.items(), key=lambda item: [*map(int, item[0])]):
        games += [after] if game != last_game else []
        last_game, after = (
            game,
            (int(strokes[-1]["roundscore_A"]), int(strokes[-1]["roundscore_B"])),
        )
        winner, server = strokes[-1]["getpoint_player"], int(strokes[0]["player"] == "B")
        score = (after[0] - (winner == "A"), after[1] - (winner == "B"))
        if winner and min(score) >= 0:
            a_near = (game == "2") == (game == "3" and max(score) >= SYSTEMS[21][0])
            clues = Clues(
                near_won=0.95 if (winner == "A") == a_near else 0.05,
                near_served=0.95 if (server == 0) == a_near else 0.05,
                from_right_court=score[server] % 2 == 0,
                a_near_logit=3.0 if a_near else -3.0,
                board=Board(score, tuple(games)),
            )
            rallies.append(((a_near, score), clues))
    return rallies


def _spoiled(clues: Clues, board: bool, wrong: float, rng: np.random.Generator) -> Clues:
    """Return clues of which each kind is wrong with some chance."""
    won, served, court, kit, misread = rng.random(5) < wrong
    assert clues.board
    points = list(clues.board.points)
    if misread:
        row = rng.integers(2)
        points[row] = int((points[row] + rng.integers(1, 22)) % 22)
    return Clues(
        near_won=1 - clues.near_won if won else clues.near_won,
        near_served=1 - clues.near_served if served else clues.near_served,
        from_right_court=bool(clues.from_right_court != court),
        a_near_logit=-clues.a_near_logit if kit else clues.a_near_logit,
        board=replace(clues.board, points=(points[0], points[1])) if board else None,
    )


def score(data: Path, board: bool, every: int = 1, share: float = 0.05) -> tuple[Share, Share]:
    """Return for how many rallies score and players are given, and how many of those are right."""
    rng, given, right = np.random.default_rng(0), Share(), Share()
    for match in list(read_matches(data).values())[::every]:
        kept = [rally for rally in _rallies(match) if rng.random() >= share]
        standings = follow_score([_spoiled(clues, board, share, rng) for _, clues in kept])
        way = 1 if kept[0][0][0] else -1  # A is whoever is near in the first rally seen
        for ((a_near, points), _), own in zip(kept, standings, strict=True):
            given += Share.of([known := own.a_near is not None and own.score is not None])
            truth = (a_near == (way == 1), points[::way])
            right += Share.of([(own.a_near, own.score) == truth] * known)
    return given, right


def main(data: Path) -> None:
    for board in (True, False):
        given, right = score(data, board)
        print(f"{'With' if board else 'Without'} a scoreboard: given {given}, right {right}")


if __name__ == "__main__":
    typer.run(main)
