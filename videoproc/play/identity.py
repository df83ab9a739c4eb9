"""Who is at which end, as far as their kit tells, and where one match gives way to another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from videoproc.records.play import SeenRally

# Brightness changes with the end and with which way a player faces; shorts are seen less surely.
_WEIGHTS = np.array([[0.4, 1, 1], [0.25, 0.6, 0.6]])
_SAME_KIT, _OTHER_KIT = 10.0, 33.0
_MAX_LOGIT = 3.0
_MEMORY = 0.75
_MATCH_BREAK_S = 300.0
_EARLY_POINTS = 8


def _apart(kit: NDArray, known: NDArray) -> NDArray[np.float64]:
    """Return how unlike the known kits each end looks: (as they were or changed over, sides)."""
    return np.linalg.norm(
        ((np.stack([kit, kit[::-1]]) - known) * _WEIGHTS).reshape(2, 2, -1), axis=2
    )


def as_at_first(rallies: Sequence[SeenRally]) -> list[float]:
    """Return the log odds, for each rally, that the players have the ends they first had."""
    known, logits = None, []
    for seen in rallies:
        logit = 0.0
        if seen.kit is not None:
            known = seen.kit if known is None else known
            same, changed = _apart(seen.kit, known).mean(axis=1)
            logit = np.sign(changed - same) * np.clip(
                (abs(changed - same) - _SAME_KIT) / 3, 0, _MAX_LOGIT
            )
            # Shirts are changed in mid-match, so what is known follows what is seen.
            known = _MEMORY * known + (1 - _MEMORY) * seen.kit[:: -1 if changed < same else 1]
        logits.append(float(logit))
    return logits


def _starts_match(before: SeenRally, seen: SeenRally) -> bool:
    """Say whether both kits are new, and either the score or the clock has jumped as well."""
    if seen.kit is None or before.kit is None:
        return False
    strangers = _apart(seen.kit, before.kit).mean(axis=1).min() > _OTHER_KIT
    jumped = seen.rally.start_s - before.rally.end_s > _MATCH_BREAK_S
    if seen.board and before.board:
        # An edit skips points, but never goes back. A board need not show earlier games.
        was, now = before.board, seen.board
        later = now.games[: len(was.games)] == was.games and (
            len(now.games) > len(was.games) or min(np.subtract(now.points, was.points)) >= 0
        )
        new_game = sum(now.points) <= _EARLY_POINTS < max(was.points) and not jumped
        jumped = not (later or new_game)
    return bool(strangers and jumped)


def split_matches(rallies: Sequence[SeenRally]) -> list[list[SeenRally]]:
    """Return a video's rallies by match."""
    matches: list[list[SeenRally]] = []
    for seen in rallies:
        if not matches or _starts_match(matches[-1][-1], seen):
            matches.append([])
        matches[-1].append(seen)
    return matches
