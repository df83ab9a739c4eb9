"""Why a rally, as it was seen, deserves a second look."""

from itertools import pairwise

import numpy as np

from videoproc.play.bounds import MIN_RISE, climbs
from videoproc.play.exchanges import Exchange
from videoproc.records.tracks import PLAY_RATE_HZ

_DOUBTFUL_HIT, _DOUBTFUL_LAST_HIT = 0.5, 0.8


def _rises_again(exchange: Exchange) -> bool:
    """Say whether the shuttle climbs when the last stroke's own flight must be past its top."""
    height = exchange.passage.shuttle[exchange.steps.stop :][: 2 * PLAY_RATE_HZ, 1]
    return bool((climbs(height) > MIN_RISE).any())


def doubts_of(exchange: Exchange) -> str | None:
    contacts, passage, steps = exchange.contacts, exchange.passage, exchange.steps
    doubts = {
        "serve not seen": not exchange.served,
        "another camera hides part of it": not passage.on_screen[steps][:-30].all(),
        "one side hits twice running": any(a.side == b.side for a, b in pairwise(contacts)),
        "an uncertain hit": min(contact.belief for contact in contacts) < _DOUBTFUL_HIT,
        "the last stroke may be a miss": len(contacts) > 1
        and contacts[-1].belief < _DOUBTFUL_LAST_HIT,
        "the shuttle rises after the last stroke": _rises_again(exchange),
        "shuttle seldom seen": np.isfinite(passage.shuttle[steps, 0]).mean() < 0.4,
        "a player seldom seen": exchange.passage.players_seen[steps].mean() < 0.8,
    }
    return "; ".join(doubt for doubt, holds in doubts.items() if holds) or None
