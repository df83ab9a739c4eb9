"""A rally's kit and scoreboard, from the several looks that were taken at each."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from videoproc.play.exchanges import Exchange
from videoproc.play.rules import SYSTEMS
from videoproc.records.play import Board
from videoproc.records.tracks import Looks

# A scoreboard takes longer than this to show a point.
_AFTER_LAST_HIT_S = 1.5


def _during(exchange: Exchange, before_s: float) -> Looks:
    looks, contacts = exchange.passage.looks, exchange.contacts
    span_s = (contacts[0].time_s - before_s, contacts[-1].time_s + _AFTER_LAST_HIT_S)
    return looks[slice(*np.searchsorted(looks.time_s, span_s))]


def kit_of(exchange: Exchange) -> NDArray[np.float32] | None:
    """Return the colours worn at each end."""
    kits = _during(exchange, 1).kit
    kits = kits[np.isfinite(kits).all(axis=(1, 2, 3))]
    return np.median(kits, axis=0) if len(kits) > 1 else None


def as_board(reading: NDArray[np.int8]) -> Board | None:
    """Return a reading in the layout of `NO_BOARD` as a score."""
    (top, bottom), *earlier, marks = reading.tolist()
    games = tuple((a, b) for a, b in earlier[::-1] if max(a, b) >= min(SYSTEMS) and min(a, b) >= 0)
    return Board((top, bottom), games, marks.index(1) if 1 in marks else None) if top >= 0 else None


def board_of(exchange: Exchange) -> Board | None:
    """Return the score that was shown most, or one point on from it if the board was late."""
    boards = [board for own in _during(exchange, 3).board if (board := as_board(own))]
    if not boards:
        return None
    ((usual, _),) = Counter(board.points for board in boards[::-1]).most_common(1)
    if sorted(np.subtract(boards[-1].points, usual)) == [0, 1]:
        usual = boards[-1].points
    return Counter(board for board in boards[::-1] if board.points == usual).most_common(1)[0][0]
