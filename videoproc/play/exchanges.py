"""Which contacts belong together, and which of those runs are rallies."""

from dataclasses import dataclass

import numpy as np

from videoproc.play.hits import MAX_FLIGHT_S
from videoproc.play.strokes import Contact
from videoproc.records.results import SERVES
from videoproc.records.tracks import PLAY_RATE_HZ, Stretch

# A stroke this soon after the court comes on screen may follow a serve that was not shown.
_LATE_CUT_S = 2.0
_SERVE_PAUSE_S = 1.6
_LONE_SERVE_BELIEF = 0.6


def serve_belief(contact: Contact) -> float:
    return float(contact.type_beliefs[: len(SERVES)].sum())


@dataclass(frozen=True, slots=True)
class Exchange:
    """Contacts with no pause between them."""

    stretch: Stretch
    contacts: list[Contact]

    @property
    def served(self) -> bool:
        return serve_belief(self.contacts[0]) > 0.5

    @property
    def joined_late(self) -> bool:
        """Whether the court came on screen just before the first contact."""
        tracks, first_s = self.stretch.tracks, self.contacts[0].time_s
        before = tracks.on_screen[
            (tracks.time_s > first_s - _LATE_CUT_S) & (tracks.time_s <= first_s)
        ]
        return bool(first_s - tracks.time_s[0] < _LATE_CUT_S or not before.all())

    @property
    def steps(self) -> slice:
        """Its part of the stretch, from the first contact until the shuttle must be down."""
        span_s = (self.contacts[0].time_s, self.contacts[-1].time_s + 1)
        return slice(*np.searchsorted(self.stretch.tracks.time_s, span_s))


def _is_rally(exchange: Exchange) -> bool:
    """Knocking the shuttle back takes one or two contacts, and neither is a serve."""
    count, first = len(exchange.contacts), exchange.contacts[0]
    if exchange.stretch.players_seen[exchange.steps].mean() < 0.3:
        return False
    if exchange.served:
        return count > 1 or first.belief * serve_belief(first) > _LONE_SERVE_BELIEF
    return count >= (2 if exchange.joined_late else 3)


def find_rallies(stretch: Stretch, contacts: list[Contact]) -> list[Exchange]:
    """Group a stretch's contacts into rallies, leaving out those made between rallies."""
    tracks = stretch.tracks
    # The clock stops during an insert, since strokes made then are not seen.
    shown_s = np.interp(
        [c.time_s for c in contacts], tracks.time_s, np.cumsum(tracks.on_screen) / PLAY_RATE_HZ
    )
    groups: list[list[Contact]] = []
    for contact, pause_s in zip(contacts, np.diff(shown_s, prepend=-np.inf), strict=True):
        serve = serve_belief(contact)
        if pause_s > MAX_FLIGHT_S or (serve > 0.5 and pause_s > _SERVE_PAUSE_S):
            groups.append([])
        elif (
            serve > 0.5
            and len(groups[-1]) == 1
            and serve * contact.belief > serve_belief(groups[-1][0]) * groups[-1][0].belief
        ):
            groups[-1].clear()  # the server was only getting ready
        groups[-1].append(contact)
    return [exchange for group in groups if _is_rally(exchange := Exchange(stretch, group))]
