"""Which contacts belong together, and which of those runs are rallies."""

from dataclasses import dataclass

import numpy as np

from videoproc.play.hits import MAX_FLIGHT_S, cut_in_late
from videoproc.records.play import Contact, Passage
from videoproc.records.results import SERVES
from videoproc.records.tracks import PLAY_RATE_HZ

_SERVE_PAUSE_S = 1.6
_LONE_SERVE_BELIEF = 0.6
_MISSED_HIT_PAUSE_S = 4.0
_FLYING_SHARE = 0.7
_DOUBLES_SHARE = 0.3
# Of real rallies this long, under one in a hundred has less movement between a player's strokes.
_KNOCK_UP_MOVES, _KNOCK_UP_MOVE_M = 7, 0.85


def serve_belief(contact: Contact) -> float:
    return float(contact.type_beliefs[: len(SERVES)].sum())


@dataclass(frozen=True, slots=True)
class Exchange:
    """Contacts with no pause between them."""

    passage: Passage
    contacts: list[Contact]

    @property
    def served(self) -> bool:
        return serve_belief(self.contacts[0]) > 0.5

    @property
    def doubles(self) -> bool:
        return bool(self.passage.paired[self.steps].mean() > _DOUBLES_SHARE)

    @property
    def steps(self) -> slice:
        """Its part of the passage, from the first contact until the shuttle must be down."""
        span_s = (self.contacts[0].time_s, self.contacts[-1].time_s + 1)
        return slice(*np.searchsorted(self.passage.time_s, span_s))


def _in_serving_places(contact: Contact) -> bool:
    """Say whether the players stand as for a singles serve; unknown places pass."""
    server, receiver = contact.ground_m[[contact.side, 1 - contact.side]]
    depths_m = np.abs(contact.ground_m[:, 1])
    wrong = [
        abs(server[0]) > 1.4,
        abs(server[0] - receiver[0]) < 0.3,
        *(depths_m < 1.2),
        *(depths_m > 5.9),
    ]
    return not any(wrong)


def _is_knock_up(contacts: list[Contact]) -> bool:
    """Players who warm up hit to each other, so each strikes from the same spot again and again."""
    places_m = np.array([contact.ground_m[contact.side] for contact in contacts])
    moves_m = np.linalg.norm(places_m[2:] - places_m[:-2], axis=1)
    moves_m = moves_m[np.isfinite(moves_m)]
    return len(moves_m) >= _KNOCK_UP_MOVES and bool(moves_m.mean() < _KNOCK_UP_MOVE_M)


def _is_rally(exchange: Exchange) -> bool:
    """Knocking the shuttle back takes one or two contacts, and neither is a proper serve."""
    count, first = len(exchange.contacts), exchange.contacts[0]
    if exchange.passage.players_seen[exchange.steps].mean() < 0.3:
        return False
    if exchange.served and (exchange.doubles or _in_serving_places(first)):
        return count > 1 or _opening_belief(first) > _LONE_SERVE_BELIEF
    joined_late = cut_in_late(exchange.passage.on_screen, exchange.steps.start)
    return count >= (2 if joined_late else 3) and not _is_knock_up(exchange.contacts)


def _opening_belief(contact: Contact) -> float:
    return contact.belief * serve_belief(contact)


def _starts_anew(passage: Passage, last: Contact, contact: Contact) -> bool:
    between = slice(*np.searchsorted(passage.time_s, (last.time_s, contact.time_s)))
    # The clock stops during an insert, since strokes made then are not seen.
    pause_s = passage.on_screen[between].sum() / PLAY_RATE_HZ
    if serve_belief(contact) > 0.5:
        return bool(contact.time_s - last.time_s > _SERVE_PAUSE_S)
    # If the shuttle flew all the while, a hit was missed.
    flying = np.isfinite(passage.shuttle[between, 0]).mean() > _FLYING_SHARE
    return bool(pause_s > (_MISSED_HIT_PAUSE_S if flying else MAX_FLIGHT_S))


def find_rallies(passage: Passage, contacts: list[Contact]) -> list[Exchange]:
    """Group a passage's contacts into rallies, leaving out those made between rallies."""
    groups: list[list[Contact]] = []
    for contact in contacts:
        if not groups or _starts_anew(passage, groups[-1][-1], contact):
            groups.append([])
        elif len(groups[-1]) == 1 and _opening_belief(contact) > max(
            0.3, _opening_belief(groups[-1][0])
        ):
            groups[-1].clear()  # the server was only getting ready
        groups[-1].append(contact)
    return [exchange for group in groups if _is_rally(exchange := Exchange(passage, group))]
